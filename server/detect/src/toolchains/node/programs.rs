//! What the programs in a script do: test, edit files, watch or drive a browser.

use super::manager::Manager;
use super::scripts::Trace;
use crate::shell::{self, Step, quote};

const TEST_RUNNERS: [&str; 13] = [
    "vitest",
    "jest",
    "mocha",
    "_mocha",
    "ava",
    "tap",
    "tape",
    "uvu",
    "jasmine",
    "borp",
    "bun test",
    "react-scripts test",
    "vp test",
];
const BROWSER_RUNNERS: [&str; 10] = [
    "playwright",
    "cypress",
    "karma",
    "wdio",
    "nightwatch",
    "testcafe",
    "web-test-runner",
    "wtr",
    "test-storybook",
    "ember test",
];
const CHECKERS: [&str; 10] =
    ["eslint", "oxlint", "biome", "prettier", "oxfmt", "standard", "xo", "tsc", "vue-tsc", "stylelint"];
const EDITING_FLAGS: [&str; 7] =
    ["--fix", "--write", "--unsafe", "--apply", "--apply-unsafe", "--fix-dangerously", "--updateSnapshot"];
const CHECKING_FLAGS: [&str; 4] = ["--check", "-c", "--list-different", "-l"];
/// Programs whose whole job is to rewrite tracked files.
const EDITORS: [&str; 3] = ["automd", "doctoc", "lint-staged"];

pub(super) fn is_test_runner(step: &Step) -> bool {
    (TEST_RUNNERS.iter().any(|start| step.runs(start)) || step.has("--test")) && !step.has("bench")
}

pub(super) fn is_checker(step: &Step) -> bool {
    CHECKERS.contains(&step.program())
}

fn is_formatter(step: &Step) -> bool {
    step.runs("prettier") || step.runs("oxfmt")
}

/// Biome's `check` and `ci` cover the format too.
pub(super) fn checks_format(step: &Step) -> bool {
    let is_biome = ["biome format", "biome check", "biome ci"].iter().any(|start| step.runs(start));
    is_biome || (is_formatter(step) && step.has_any(&CHECKING_FLAGS) && !edits(step))
}

/// The command that fixes what a format check finds.
pub(super) fn formatter(check: &Step) -> Step {
    let arguments = shell::without(&check.arguments(), &CHECKING_FLAGS, &[]);
    let words = match check.program() {
        "biome" => [vec!["biome", "format", "--write"], shell::without(&arguments[1..], &["-*"], &[])],
        "oxfmt" => [vec!["oxfmt"], arguments],
        program => [vec![program, "--write"], arguments],
    };
    check.with_words(&words.concat())
}

pub(super) fn edits(step: &Step) -> bool {
    step.has_any(&EDITING_FLAGS)
        || EDITORS.contains(&step.program())
        || (step.runs("prettier") && step.has("-w"))
        || (step.runs("oxfmt") && !step.has_any(&["--check", "--list-different"]))
}

pub(super) fn watches(step: &Step) -> bool {
    let flags = ["--watch", "--watchAll"];
    let by_flag = step.has_any(&flags) && step.values(&flags) != ["false"];
    by_flag || step.runs("vitest watch") || step.runs("nodemon") || (step.runs("tsc") && step.has("-w"))
}

pub(super) fn drives_browser(step: &Step) -> bool {
    let names_one = step.words.iter().any(|word| word.starts_with("--browser") && !word.ends_with("false"));
    BROWSER_RUNNERS.iter().any(|start| step.runs(start)) || names_one
}

impl Trace {
    pub fn any(&self, is: impl Fn(&Step) -> bool) -> bool {
        self.programs.iter().any(is)
    }

    /// The one member in which all the programs run.
    pub fn member(&self) -> Option<String> {
        let folder = &self.programs.first()?.folder;
        (!folder.is_empty() && self.programs.iter().all(|step| step.folder == *folder))
            .then(|| folder.clone())
    }

    /// npm's placeholder only echoes and exits.
    pub fn does_something(&self) -> bool {
        self.any(|step| !["echo", "exit", "true", "false", ":"].contains(&step.program()))
    }

    /// The programs as one command that edits nothing, if they can be run outside their scripts.
    pub fn without_edits(&self, manager: Manager) -> Option<String> {
        let kept =
            self.programs.iter().filter(|step| !EDITORS.contains(&step.program()) && !step.runs("echo"));
        let commands = kept.map(|step| {
            let mut words = shell::without(&step.arguments(), &EDITING_FLAGS, &[]);
            if edits(step) && is_formatter(step) {
                words.retain(|word| *word != "-w");
                words.push("--check");
            }
            words.insert(0, &step.words[0]);
            // These task runners would call the original scripts again, edits included.
            let runs_scripts = ["turbo", "lerna", "nx"].contains(&step.program());
            (step.is_plain && !runs_scripts).then(|| direct(manager, &step.with_words(&words)))
        });
        Some(commands.collect::<Option<Vec<_>>>()?.join(" && ")).filter(|command| !command.is_empty())
    }
}

/// Runs a program from the workspace's root as its script would.
pub(super) fn direct(manager: Manager, step: &Step) -> String {
    let is_system = ["rm", "cp", "mkdir", "mv", "sh", "bash", "bun"].contains(&step.program());
    let command = if is_system { step.text() } else { manager.exec(&step.text()) };
    let variables: String =
        step.env.iter().map(|(name, value)| format!("{name}={} ", shell::word(value))).collect();
    match step.folder.as_str() {
        "" => format!("{variables}{command}"),
        folder => format!("(cd {} && {variables}{command})", quote(folder)),
    }
}
