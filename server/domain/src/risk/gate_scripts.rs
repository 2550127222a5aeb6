//! Whether a change edits what a gate runs.

use api::config::Config;

use super::changed_file::ChangedFile;
use super::file_kinds::is_docs;
use crate::paths::{extension, file_name};
use crate::word_list::is_listed;

/// A word in a gate's command, and a file that this program reads its commands from.
const RUNNER_FILES: &[(&str, &str)] = &[
    ("make", "Makefile"),
    ("make", "makefile"),
    ("make", "GNUmakefile"),
    ("just", "justfile"),
    ("just", "Justfile"),
    ("rake", "Rakefile"),
    ("tox", "tox.ini"),
    ("pytest", "pytest.ini"),
];

const NODE_RUNNERS: &str = "npm pnpm yarn bun turbo";
/// A task file also names the product's own source, as in `node src/index.js`. So only these count as its scripts.
const SCRIPT_FOLDERS: &str = "script scripts tools ci build";

/// Whether `command` runs the file at `path`.
pub(crate) fn is_run_by(command: &api::config::Command, path: &str) -> bool {
    let argv = command.argv();
    names_script(&argv.iter().flat_map(|word| shell_words(word)).collect::<Vec<_>>(), path)
}

/// The files at the root, such as the Makefile, from which the config's commands take theirs.
pub(super) fn task_files(config: &Config) -> Vec<&'static str> {
    let commands = Vec::from_iter(config.commands().map(ToString::to_string));
    let programs = Vec::from_iter(commands.iter().flat_map(|command| shell_words(command)).map(file_name));
    let of_runners =
        RUNNER_FILES.iter().filter(|(runner, _)| programs.contains(runner)).map(|(_, file)| *file);
    let uses_node = programs.iter().any(|program| is_listed(NODE_RUNNERS, program));
    of_runners.chain(uses_node.then_some("package.json")).collect()
}

pub(super) fn is_in_scripts(path: &str) -> bool {
    path.split_once('/').is_some_and(|(top, _)| is_listed(SCRIPT_FOLDERS, top))
}

pub(super) fn may_be_script(path: &str) -> bool {
    is_in_scripts(path) || is_listed("sh bash mk", &extension(path))
}

/// The words of a script or a Makefile, as paths from the root.
pub(super) fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    shell_words(text).map(|word| word.trim_start_matches(['@', '-']).trim_start_matches("./"))
}

pub(super) fn is_changed_by(file: &ChangedFile, config: &Config, task_files: &str) -> bool {
    let is_in_task_file = |path: &str| may_be_script(path) && paths_in(task_files).any(|word| word == path);
    let is_in_command = |command: &api::config::Command| {
        let argv = command.argv();
        let words: Vec<_> =
            argv.iter().map(String::as_str).chain(argv.iter().flat_map(|a| shell_words(a))).collect();
        file.paths().any(|path| names_script(&words, path)) || changes_script_run_by(file, &words)
    };
    file.paths().any(is_in_task_file) || config.commands().any(is_in_command)
}

/// Scripts can call each other, so changing or removing any of them counts, as does adding a `pre` or `post` hook.
fn changes_script_run_by(file: &ChangedFile, words: &[&str]) -> bool {
    let runners = match file_name(file.path()) {
        "package.json" => NODE_RUNNERS,
        "composer.json" => "composer",
        _ => return false,
    };
    let [before, after] = [file.before(), file.after()].map(|text| {
        let manifest: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
        manifest["scripts"].as_object().cloned().unwrap_or_default()
    });
    let is_hook = |name: &String| name.starts_with("pre") || name.starts_with("post");
    let is_run = |name: &String| is_hook(name) || words.contains(&name.as_str());
    words.iter().any(|word| is_listed(runners, word))
        && (before.iter().any(|(name, script)| after.get(name) != Some(script))
            || after.keys().any(|name| is_run(name) && !before.contains_key(name)))
}

fn shell_words(script: &str) -> impl Iterator<Item = &str> {
    script.split(|c: char| c.is_whitespace() || ";&|()<>'\"=".contains(c)).filter(|word| !word.is_empty())
}

fn names_script(words: &[&str], path: &str) -> bool {
    // After `cd dir`, a command names a script by the end of its path.
    let names = |word: &str| path == word || (words.contains(&"cd") && path.ends_with(&format!("/{word}")));
    words.iter().any(|word| {
        let is_its_file = |(runner, file): &(&str, &str)| *runner == file_name(word) && names(file);
        (names(word.trim_start_matches("./")) && !is_docs(path)) || RUNNER_FILES.iter().any(is_its_file)
    })
}
