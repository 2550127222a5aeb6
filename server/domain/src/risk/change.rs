//! A change, with its files sorted by the part that they play.

use std::collections::{BTreeSet, HashSet};

use api::FileMode;
use api::config::Config;

use super::base_files::BaseFiles;
use super::changed_file::ChangedFile;
use super::file_kinds::{has_word, is_docs, is_named_as_test, is_test};
use super::hunk::{Code, FileEdit, mark_moved_lines};
use super::{comments, gate_scripts, inline_tests, steering, test_cases, test_edits, tricks};
use crate::paths::file_name;

/// Words in the path of a test file that other tests may load, and so may change what those do.
const HELPER_WORDS: &str =
    "init main mod index setup helper helpers support util utils common shared mocks lib";

#[derive(Default)]
pub struct Change {
    pub(super) source: Vec<FileEdit>,
    pub(super) tests: Vec<FileEdit>,
    /// The test modules of source files. The rest of each file is listed by itself.
    pub(super) inline_tests: Vec<FileEdit>,
    /// The settings of test runners and linters.
    pub(super) check_settings: Vec<FileEdit>,
    /// The scripts that gates run.
    pub(super) gate_scripts: Vec<FileEdit>,
    /// Docs, and source of which only comments change.
    pub(super) prose: Vec<FileEdit>,
    /// The base's instructions for agents.
    pub(super) instructions: String,
}

impl Change {
    pub fn sort(files: Vec<ChangedFile>, config: &Config, base: BaseFiles) -> Self {
        let configured = config.instructions.iter().map(|path| format!("{path}\n"));
        let mut change =
            Self { instructions: configured.chain([base.instructions]).collect(), ..Self::default() };
        for mut file in files {
            let is_text = !file.change.has_mode(FileMode::Link) && !file.change.has_mode(FileMode::Submodule);
            // A gate may name its files of tests, as in `pytest tests/test_cart.py`.
            let holds_tests = is_test(file.path())
                && file.lines.iter().any(|line| test_cases::opens_test(&Code::of(line).tight));
            let part = if !holds_tests && gate_scripts::is_changed_by(&file, config, &base.task_files) {
                &mut change.gate_scripts
            } else if steering::changes_check_settings(&file) {
                &mut change.check_settings
            } else if is_test(file.change.old_path.as_deref().unwrap_or(file.path())) {
                &mut change.tests
            } else if is_text && file.paths().all(is_docs) {
                &mut change.prose
            } else {
                change.inline_tests.extend(inline_tests::split_off(&mut file).map(FileEdit::of));
                if is_text && comments::changes_only_comments(&file) {
                    &mut change.prose
                } else {
                    &mut change.source
                }
            };
            part.push(FileEdit::of(file));
        }
        // A line that moves from a test into source, or back, is lost to the one and new to the other.
        let tests = change.tests.iter_mut().chain(&mut change.inline_tests);
        mark_moved_lines(tests.flat_map(|edit| &mut edit.hunks).collect());
        mark_moved_lines(change.source.iter_mut().flat_map(|edit| &mut edit.hunks).collect());
        change
    }

    /// Each file once.
    pub(super) fn files(&self) -> impl Iterator<Item = &FileEdit> {
        self.source.iter().chain(&self.tests).chain(self.settings()).chain(&self.prose)
    }

    pub(super) fn all_tests(&self) -> impl Iterator<Item = &FileEdit> {
        self.tests.iter().chain(&self.inline_tests)
    }

    pub(super) fn settings(&self) -> impl Iterator<Item = &FileEdit> {
        self.check_settings.iter().chain(&self.gate_scripts)
    }

    pub fn paths(&self) -> BTreeSet<String> {
        paths_of(self.files())
    }

    pub fn source_paths(&self) -> BTreeSet<String> {
        paths_of(self.source.iter())
    }

    /// The files of tests and of their settings.
    pub fn test_paths(&self) -> BTreeSet<String> {
        paths_of(self.tests.iter().chain(self.settings()))
    }

    pub(crate) fn has_inline_tests(&self) -> bool {
        !self.inline_tests.is_empty()
    }

    pub(crate) fn only_adds_inline_tests(&self) -> bool {
        self.inline_tests.iter().all(test_edits::only_adds)
    }

    /// Whether the gates have run every existing test as it was: no other test loads the new files of tests.
    pub(crate) fn leaves_old_tests_alone(&self) -> bool {
        let is_apart = |edit: &FileEdit| {
            let is_plain_name = !has_word(edit.path(), HELPER_WORDS) || is_named_as_test(edit.path());
            let reaches_out = tricks::exits_with_success(edit)
                || test_edits::skips_tests(edit)
                || test_edits::replaces_assertion_functions(edit)
                || edit.has_hunk(|hunk| hunk.new_code().any(test_edits::may_patch_shared_state))
                || edit.file.added().any(|line| line.trim() == "exit 0");
            edit.is_new() && edit.file.is_read() && is_plain_name && !reaches_out
        };
        self.settings().next().is_none() && self.tests.iter().all(is_apart)
    }

    /// Each test that it adds to a file of tests, as that file's name and the test's.
    pub(crate) fn new_tests(&self) -> Vec<(&str, &str)> {
        let hunks = || self.tests.iter().flat_map(|edit| edit.hunks.iter().map(move |hunk| (edit, hunk)));
        let old: HashSet<_> = hunks().flat_map(|(_, hunk)| test_cases::names(&hunk.removed)).collect();
        let added = hunks().flat_map(|(edit, hunk)| {
            test_cases::names(&hunk.added).into_iter().map(|name| (file_name(edit.path()), name))
        });
        added.filter(|(_, name)| !old.contains(name)).collect()
    }
}

fn paths_of<'a>(edits: impl Iterator<Item = &'a FileEdit>) -> BTreeSet<String> {
    edits.flat_map(|edit| edit.file.paths()).map(str::to_owned).collect()
}
