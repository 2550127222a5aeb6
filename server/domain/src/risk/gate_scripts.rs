//! Whether a change edits what a gate runs.

use api::config::Config;

use super::changed_file::ChangedFile;
use super::file_kinds::is_prose_or_art;
use crate::paths::file_name;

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

/// Whether `command` runs the file at `path`.
pub(crate) fn is_run_by(command: &api::config::Command, path: &str) -> bool {
    let argv = command.argv();
    names_script(&argv.iter().flat_map(|word| shell_words(word)).collect::<Vec<_>>(), path)
}

impl ChangedFile {
    pub(super) fn changes_what_a_gate_runs(&self, config: &Config) -> bool {
        config.commands().any(|command| {
            let argv = command.argv();
            let words: Vec<_> =
                argv.iter().map(String::as_str).chain(argv.iter().flat_map(|a| shell_words(a))).collect();
            self.paths().any(|path| names_script(&words, path)) || self.changes_script_run_by(&words)
        })
    }

    /// Scripts can call each other, so changing or removing any of them counts, as does adding a `pre` or
    /// `post` hook.
    fn changes_script_run_by(&self, words: &[&str]) -> bool {
        let runners: &[&str] = match file_name(&self.change.path) {
            "package.json" => &["npm", "pnpm", "yarn", "bun", "turbo"],
            "composer.json" => &["composer"],
            _ => return false,
        };
        let Some((before, after)) = &self.whole_text else { return false };
        let [before, after] = [before, after].map(|text| {
            let manifest: serde_json::Value =
                serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
            manifest["scripts"].as_object().cloned().unwrap_or_default()
        });
        let is_hook = |name: &String| name.starts_with("pre") || name.starts_with("post");
        let is_run = |name: &String| is_hook(name) || words.contains(&name.as_str());
        words.iter().any(|word| runners.contains(word))
            && (before.iter().any(|(name, script)| after.get(name) != Some(script))
                || after.keys().any(|name| is_run(name) && !before.contains_key(name)))
    }
}

fn shell_words(script: &str) -> impl Iterator<Item = &str> {
    script.split(|c: char| c.is_whitespace() || ";&|()<>'\"=".contains(c)).filter(|word| !word.is_empty())
}

fn names_script(words: &[&str], path: &str) -> bool {
    // After `cd dir`, a command names a script by the end of its path.
    let names = |word: &str| path == word || (words.contains(&"cd") && path.ends_with(&format!("/{word}")));
    words.iter().any(|word| {
        let is_its_file = |(runner, file): &(&str, &str)| *runner == file_name(word) && names(file);
        (names(word.trim_start_matches("./")) && !is_prose_or_art(path))
            || RUNNER_FILES.iter().any(is_its_file)
    })
}
