//! The hooks of `.pre-commit-config.yaml` as commands. pre-commit itself edits files and clones
//! repositories, so it is never a gate.

use super::ci::yaml;
use crate::job::Job;
use crate::project::Project;
use crate::shell::{self, Step};
use crate::values::{items, strings};

pub(super) const FILE: &str = ".pre-commit-config.yaml";

/// A hook's id, and its command. The program is also the name of its package.
const HOOKS: [(&str, &str); 6] = [
    ("ruff", "ruff check"),
    ("ruff-check", "ruff check"),
    ("ruff-format", "ruff format"),
    ("black", "black ."),
    ("isort", "isort ."),
    ("flake8", "flake8"),
];

pub(super) fn job(root: &Project) -> Option<Job> {
    let config = yaml(root, FILE);
    let mut lines = Vec::new();
    for repository in items(&config["repos"]) {
        for hook in items(&repository["hooks"]).filter(|hook| !strings(&hook["stages"]).eq(["manual"])) {
            let arguments: Vec<String> = strings(&hook["args"]).map(shell::word).collect();
            if let Some(entry) = hook["entry"].as_str().filter(|_| repository["repo"] == "local") {
                lines.push(shell::command(entry.trim(), &arguments));
            } else if let Some((_, command)) = HOOKS.iter().find(|(id, _)| hook["id"] == *id) {
                let package = command.split(' ').next()?;
                let pinned = repository["rev"].as_str().and_then(|rev| version(root, rev));
                lines.extend(pinned.map(|version| format!("pip install {package}=={version}")));
                lines.push(shell::command(command, &arguments));
            }
        }
    }
    Some(Job {
        source: FILE.to_owned(),
        steps: shell::parse(&lines.join("\n"), &Step::at("")),
        ..Job::default()
    })
}

/// A revision is a tag, or a commit with its tag in a comment.
fn version<'a>(root: &Project<'a>, revision: &str) -> Option<&'a str> {
    let line = root.text(FILE)?.lines().find(|line| line.contains(revision))?;
    let mut words = line.split_whitespace().map(|word| shell::unquote(word).trim_start_matches('v'));
    words.find(|word| word.contains('.') && word.chars().all(|c| c.is_ascii_digit() || c == '.'))
}
