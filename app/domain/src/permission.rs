//! Which of an agent's permission requests need a person.

use serde::{Deserialize, Serialize};

use crate::config::{Config, Gate, Permissions};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub title: String,
    /// The command or the edit, for the person who decides.
    pub detail: String,
    pub wants: Wants,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Wants {
    /// To read or change files that are all in its worktree.
    WorktreeFiles,
    Command(String),
    /// To call one of the engine's MCP tools, each of which checks for itself what a run may do.
    OwnTool,
    SomethingElse,
}

impl Request {
    /// What "always" would allow: the exact command, or the tool with what it is aimed at.
    pub fn rule(&self) -> String {
        let target = self.detail.lines().next().filter(|line| *line != "{");
        match &self.wants {
            Wants::Command(command) => command.trim().to_owned(),
            Wants::WorktreeFiles => "(files in the worktree)".to_owned(),
            _ if self.detail.starts_with("$ ") => format!("({}) {}", self.title, self.detail),
            _ => format!("({}) {}", self.title, target.unwrap_or_default()).trim_end().to_owned(),
        }
    }

    pub fn needs_person(&self, config: &Config, is_sandboxed: bool) -> bool {
        let policy = match config.execution.permissions {
            Permissions::Auto if is_sandboxed => Permissions::Allow,
            policy => policy,
        };
        !is_allowed(&self.wants, policy, &config.gates)
            && !config.execution.always_allow.contains(&self.rule())
    }
}

pub fn is_allowed(wants: &Wants, policy: Permissions, gates: &[Gate]) -> bool {
    match (policy, wants) {
        (Permissions::Allow, _) | (_, Wants::OwnTool) | (Permissions::Auto, Wants::WorktreeFiles) => true,
        (Permissions::Auto, Wants::Command(command)) => {
            gates.iter().any(|gate| gate.command.to_string() == command.trim()) || is_read_only_git(command)
        }
        (Permissions::Ask, _) | (Permissions::Auto, Wants::SomethingElse) => false,
    }
}

/// Only plain words pass, so no shell syntax can add a second command.
fn is_read_only_git(command: &str) -> bool {
    const READS: [&str; 7] = ["status", "diff", "log", "show", "blame", "ls-files", "rev-parse"];
    const OPTIONS: [&str; 10] =
        ["--", "-s", "-p", "-n", "--short", "--stat", "--oneline", "--cached", "--name-only", "--porcelain"];
    let is_harmless = |word: &str| match word.strip_prefix('-') {
        Some(rest) => OPTIONS.contains(&word) || rest.parse::<u32>().is_ok(),
        // `git diff` reads any file on the machine when it is given a path outside the repository.
        None => {
            word.chars().all(|c| c.is_alphanumeric() || "_-./~^:".contains(c))
                && !word.starts_with(['/', '~'])
                && word.split('/').all(|part| part != "..")
        }
    };
    let mut words = command.trim().split(' ').filter(|word| !word.is_empty());
    words.next() == Some("git")
        && words.next().is_some_and(|verb| READS.contains(&verb))
        && words.all(is_harmless)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auto_allows_the_gates_and_read_only_git_and_no_more() {
        let gates = [Gate::new("test".into(), "npm test".into())];
        let allowed = |command: &str| is_allowed(&Wants::Command(command.into()), Permissions::Auto, &gates);
        for command in
            ["npm test", "git status --short", "git log -5 --oneline", "git diff HEAD~1 -- src/a.rs"]
        {
            assert!(allowed(command), "{command}");
        }
        for command in [
            "npm test && rm x",
            "git push",
            "git status; rm x",
            "git status\nrm x",
            "git diff --output=x",
            "git diff /etc/hosts a",
            "git log $(id)",
        ] {
            assert!(!allowed(command), "{command}");
        }
    }

    #[test]
    fn ask_asks_even_about_the_worktree() {
        assert!(!is_allowed(&Wants::WorktreeFiles, Permissions::Ask, &[]));
        assert!(is_allowed(&Wants::SomethingElse, Permissions::Allow, &[]));
    }
}
