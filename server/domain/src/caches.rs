//! What a reused worktree keeps, and which changes make its `setup` run again.

use api::config::Command;

use crate::risk;

const DIRECTORIES: [&str; 11] = [
    "node_modules",
    "target",
    ".venv",
    "venv",
    ".tox",
    ".nox",
    "vendor",
    ".gradle",
    "obj",
    ".turbo",
    ".mypy_cache",
];
/// Beside manifests and lock files, these tell a package manager what to install.
const INSTALL_SETTINGS: [&str; 9] = [
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    ".nvmrc",
    ".python-version",
    ".ruby-version",
    ".tool-versions",
    "go.work",
    "rust-toolchain.toml",
];

/// The file by which a `target` folder is known to be Cargo's.
pub const CARGO_MARK: &str = ".rustc_info.json";

/// A setup command with one of these words makes something from the source, so every file is its input.
const BUILD_WORDS: [&str; 10] =
    ["build", "compile", "generate", "codegen", "make", "tsc", "package", "assemble", "prepare", "."];

/// Whether `path` is the folder in which Cargo and Maven build. Fetching dependencies does not create it.
pub fn is_build_output(path: &str) -> bool {
    path.rsplit('/').nth(1) == Some("target")
}

/// Whether the folder can work in another worktree. A virtual environment, for one, leads back to its own.
pub fn is_movable(path: &str) -> bool {
    matches!(path.rsplit('/').nth(1), Some("node_modules" | "vendor"))
}

fn reads_source(command: &Command) -> bool {
    let text = command.to_string();
    let words: Vec<_> = text.split([' ', ';', ':', '&', '\'', '"']).collect();
    // An editable install links to the source and copies none of it.
    words.windows(2).any(|pair| BUILD_WORDS.contains(&pair[1]) && !["-e", "--editable"].contains(&pair[0]))
        || ["make", "tsc"].contains(&words[0])
}

/// How many of the first commands only install dependencies, and so need no service.
pub fn leading_installs(setup: &[Command]) -> usize {
    const VERBS: [&str; 9] = ["install", "ci", "i", "sync", "fetch", "download", "restore", "venv", "enable"];
    let is_install = |step: &str| {
        let mut words = step.split_whitespace();
        step.trim_start().starts_with("cd ") || words.any(|word| VERBS.contains(&word))
    };
    let only_installs = |command: &&Command| {
        let text = command.to_string();
        !text.contains("SDLC_PORT_")
            && text.split("&&").flat_map(|part| part.split([';', '\n'])).all(is_install)
    };
    setup.iter().take_while(only_installs).count()
}

/// `path` is as git lists an untracked directory, with a closing `/`.
pub fn is_cache(path: &str) -> bool {
    let name = path.strip_suffix('/').and_then(|dir| dir.rsplit('/').next());
    name.is_some_and(|name| DIRECTORIES.contains(&name) || name.ends_with(".egg-info"))
}

pub fn is_setup_input(path: &str, setup: &[Command]) -> bool {
    let name = crate::paths::file_name(path);
    risk::is_manifest(path)
        || INSTALL_SETTINGS.contains(&name)
        || path.starts_with("patches/")
        || name.ends_with(".prisma")
        || setup.iter().any(reads_source)
        || setup.iter().any(|command| command.to_string().contains(name) || risk::is_run_by(command, path))
}
