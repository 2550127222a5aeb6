//! Supplies a package manager that the config's commands name and this machine lacks.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use api::config::Config;

const SCRIPT: &str = include_str!("package_managers.sh");

/// Each package manager that can be supplied, and the program that fetches it.
const FETCHABLE: [(&str, &str); 10] = [
    ("pnpm", "npx"),
    ("yarn", "npx"),
    ("bun", "npx"),
    ("uv", "python3"),
    ("poetry", "python3"),
    ("pdm", "python3"),
    ("pipenv", "python3"),
    ("hatch", "python3"),
    ("tox", "python3"),
    ("nox", "python3"),
];

pub(crate) fn named_in(config: &Config) -> Vec<String> {
    let commands = Vec::from_iter(config.commands().map(ToString::to_string));
    let is_named = |name: &&str| {
        commands.iter().any(|it| it.split([' ', '\n', ';', '&', '|', '(']).any(|word| word == *name))
    };
    FETCHABLE.iter().map(|(name, _)| *name).filter(is_named).map(str::to_owned).collect()
}

/// Returns the folder to add to `PATH`, if any of `wanted` is missing.
pub(crate) fn supply(wanted: &[String], temp: &Path) -> Result<Option<PathBuf>> {
    let is_installed = |program: &str| which::which(program).is_ok();
    let is_missing = |(name, fetcher): &&(&str, &str)| {
        wanted.iter().any(|it| it == name) && !is_installed(name) && is_installed(fetcher)
    };
    let bin = temp.join("sdlc-bin");
    for (name, _) in FETCHABLE.iter().filter(is_missing) {
        fs::create_dir_all(&bin)?;
        fs::write(bin.join(name), SCRIPT)?;
        fs::set_permissions(bin.join(name), fs::Permissions::from_mode(0o755))?;
    }
    Ok(bin.exists().then_some(bin))
}
