//! Lock files, which their package manager can write again from the merged manifest.

use api::config::Gate;
use api::text::shell_word;

use crate::paths::{file_name, parent};

/// Each lock file, its manifest, and the command that brings it up to date and upgrades nothing else.
const LOCK_FILES: [(&str, &str, &str); 8] = [
    (
        "package-lock.json",
        "package.json",
        "npm install --package-lock-only --ignore-scripts --no-audit --no-fund",
    ),
    ("pnpm-lock.yaml", "package.json", "pnpm install --lockfile-only --ignore-scripts --no-frozen-lockfile"),
    ("yarn.lock", "package.json", "YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install"),
    ("Cargo.lock", "Cargo.toml", "cargo update --workspace"),
    ("uv.lock", "pyproject.toml", "uv lock"),
    ("poetry.lock", "pyproject.toml", "poetry lock"),
    ("go.sum", "go.mod", "go mod tidy"),
    ("Gemfile.lock", "Gemfile", "bundle lock"),
];

fn entry(path: &str) -> Option<(&'static str, &'static str, &'static str)> {
    LOCK_FILES.into_iter().find(|(name, ..)| *name == file_name(path))
}

pub fn can_regenerate(conflicts: &[String]) -> bool {
    !conflicts.is_empty() && conflicts.iter().all(|path| entry(path).is_some())
}

/// The command that writes `path` again, in the form of a gate. `changed` are the paths of the change. One that edits
/// no manifest has no such command, since all of it is in the lock file and would be lost.
pub fn regeneration(path: &str, changed: &[String]) -> Option<Gate> {
    let (name, manifest, command) = entry(path)?;
    let folder = shell_word(&format!("./{}", parent(path)));
    let gate = Gate { retries: 0, ..Gate::new(name.to_owned(), format!("cd {folder} && {command}")) };
    changed.iter().any(|other| file_name(other) == manifest).then_some(gate)
}
