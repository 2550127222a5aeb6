//! An agent's request, and whether the config lets it pass without a person.

use api::config::{Config, Gate, Permissions};
use serde::{Deserialize, Serialize};

use super::commands;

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
        (Permissions::Auto, Wants::Command(command)) => commands::is_harmless(command, gates),
        (Permissions::Ask, _) | (Permissions::Auto, Wants::SomethingElse) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ask_asks_even_about_the_worktree() {
        assert!(!is_allowed(&Wants::WorktreeFiles, Permissions::Ask, &[]));
        assert!(is_allowed(&Wants::SomethingElse, Permissions::Allow, &[]));
    }
}
