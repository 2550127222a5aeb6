//! The risk classes, and the reason that each rule gives. A change is R1 only if no rule applies to it.

use std::collections::HashSet;

use api::config::Config;
use api::{NewTests, OldTests, Proof, Risk, text};

use super::change::Change;
use super::changed_file::ChangedFile;
use super::file_kinds::{is_manifest, is_migration, is_test, listed_as_sensitive, sounds_sensitive};
use super::hunk::FileEdit;
use super::{steering, test_cases, test_edits, tricks, unreadable};
use crate::paths::file_name;

/// The most lines and files of source in an R1 change, and in an R2 change.
const MAX_LINES: [usize; 2] = [100, 400];
const MAX_FILES: [usize; 2] = [5, 15];

#[derive(Clone, Debug, PartialEq)]
pub struct Assessment {
    pub risk: Risk,
    pub reasons: Vec<String>,
}

impl Assessment {
    /// Adds a reason that does not come from the diff.
    pub fn raise(&mut self, risk: Risk, reason: String) {
        self.reasons.insert(if risk >= self.risk { 0 } else { self.reasons.len() }, reason);
        self.risk = self.risk.max(risk);
    }
}

/// A class, what its reason says, and which files it applies to.
type Rule<File> = (Risk, &'static str, fn(&File) -> bool);

#[derive(Default)]
struct Findings {
    reasons: Vec<(Risk, String)>,
    /// The files that a reason of R3 or above names.
    grave: HashSet<String>,
}

impl Findings {
    fn add(&mut self, risk: Risk, reason: String) {
        self.reasons.push((risk, reason));
    }

    /// Adds a reason that names the matching files, if there are any.
    fn note<'a>(
        &mut self,
        risk: Risk,
        what: &str,
        files: impl IntoIterator<Item = &'a FileEdit>,
        matches: impl Fn(&FileEdit) -> bool,
    ) {
        let paths = Vec::from_iter(files.into_iter().filter(|edit| matches(edit)).map(FileEdit::path));
        self.grave.extend(paths.iter().filter(|_| risk >= Risk::R3).map(|&path| path.to_owned()));
        if !paths.is_empty() {
            self.add(risk, format!("{what}: {}", text::list(paths)));
        }
    }
}

/// `proof` is `None` for a change that failed its gates.
pub fn assess(change: &Change, proof: Option<&Proof>, config: &Config, declared: Option<Risk>) -> Assessment {
    let mut found = Findings::default();
    note_steering(&mut found, change);
    note_paths(&mut found, change, config);
    note_unreadable(&mut found, change);
    note_test_edits(&mut found, change);
    note_tricks(&mut found, change);
    note_proof(&mut found, change, proof);
    note_size(&mut found, change);
    if let Some(risk) = declared.filter(|&risk| risk > Risk::R1) {
        found.add(risk, format!("Declared {risk}"));
    }
    let mut found = found.reasons;
    if found.is_empty() {
        found.push((Risk::R1, reason_for_r1(change)));
    }
    found.sort_by_key(|(risk, _)| std::cmp::Reverse(*risk));
    Assessment { risk: found[0].0, reasons: found.into_iter().map(|(_, reason)| reason).collect() }
}

fn note_steering(found: &mut Findings, change: &Change) {
    let (git, agents) =
        (steering::steers_git, |path: &str| steering::steers_agents(path, &change.instructions));
    found.note(Risk::R4, "Changes what a gate runs", &change.gate_scripts, |_| true);
    found.note(Risk::R4, "Changes the settings of a test runner or linter", &change.check_settings, |_| true);
    found.note(Risk::R4, "Changes git's attributes or hooks", change.files(), |it| it.file.paths().any(git));
    found.note(Risk::R4, "Changes agents' instructions", change.files(), |it| it.file.paths().any(agents));
    // Linters skip what git ignores.
    found.note(Risk::R2, "Changes what git ignores", change.files(), |it| {
        file_name(it.path()) == ".gitignore"
    });
}

fn note_paths(found: &mut Findings, change: &Change, config: &Config) {
    let is_listed = listed_as_sensitive(config);
    let is_sensitive = |edit: &FileEdit| {
        let is_new_test = is_test(edit.path()) && test_edits::only_adds(edit);
        let goes_by_words = config.risk.sensitive_paths.is_none() && !is_new_test;
        edit.file.paths().any(|path| is_listed(path) || (goes_by_words && sounds_sensitive(path)))
    };
    found.note(Risk::R4, "Touches sensitive paths", change.files(), is_sensitive);
    found.note(Risk::R3, "Touches migrations", &change.source, |it| it.file.paths().any(is_migration));
    let touches_manifest = |edit: &FileEdit| edit.file.paths().any(is_manifest);
    found.note(Risk::R3, "Touches dependency manifests or lock files", change.files(), touches_manifest);
}

fn note_unreadable(found: &mut Findings, change: &Change) {
    use unreadable::*;
    let rules: [Rule<ChangedFile>; 10] = [
        (Risk::R4, "Adds conflict markers", adds_conflict_markers),
        (Risk::R4, "Has very large files", |file| is_very_large(file) && file.change.binary),
        (Risk::R4, "Has files that are not text, so no diff shows what they do", is_binary_and_no_asset),
        (Risk::R4, "Is too long to be read to its end", was_not_read),
        (Risk::R4, "Links to a place outside the project's files", links_outside),
        (Risk::R3, "Has very large text files", |file| is_very_large(file) && !file.change.binary),
        (Risk::R3, "Changes submodules", is_submodule),
        (Risk::R3, "Changes symbolic links", |file| is_link(file) && !links_outside(file)),
        (Risk::R2, "Has binary files", |file| {
            is_binary(file) && !is_binary_and_no_asset(file) && !is_very_large(file)
        }),
        (Risk::R2, "Changes whether files are executable", changes_mode),
    ];
    for (risk, what, matches) in rules {
        found.note(risk, what, change.files(), |edit| matches(&edit.file));
    }
    let code = change.source.iter().chain(change.all_tests());
    found.note(Risk::R3, "Adds characters that reorder text", code, |edit| adds_direction_marks(&edit.file));
    found.note(Risk::R2, "Adds lines that are too long to read", &change.source, |it| {
        has_very_long_lines(&it.file)
    });
}

fn note_test_edits(found: &mut Findings, change: &Change) {
    use test_edits::*;
    let hunks = change.all_tests().flat_map(|edit| &edit.hunks);
    let added_names: HashSet<_> = hunks.flat_map(|hunk| test_cases::names(&hunk.added)).collect();
    found.note(Risk::R3, "Deletes tests", change.all_tests(), |edit| deletes_tests(edit, &added_names));
    let rules: [Rule<FileEdit>; 9] = [
        (Risk::R3, "Skips tests", skips_tests),
        (Risk::R3, "Rewrites snapshots", rewrites_snapshots),
        (Risk::R3, "Adds an early exit to tests", |edit| {
            returns_early(edit) || tricks::exits_with_success(edit)
        }),
        (Risk::R3, "Swallows the failures of tests", catches_failures),
        (Risk::R3, "Replaces assertion functions", replaces_assertion_functions),
        (Risk::R2, "Overrides existing tests or their code", overrides_existing_code),
        (Risk::R2, "Removes assertions", removes_assertions),
        (Risk::R2, "Loosens assertions", loosens_assertions),
        (Risk::R2, "Adds tests that assert nothing", adds_tests_that_assert_nothing),
    ];
    for (risk, what, matches) in rules {
        found.note(risk, what, change.all_tests(), matches);
    }
}

fn note_tricks(found: &mut Findings, change: &Change) {
    let source = &change.source;
    found.note(Risk::R3, "Makes source act differently under test", source, tricks::detects_tests);
    found.note(Risk::R2, "Adds an early exit that would pass any test", source, tricks::exits_with_success);
    found.note(Risk::R2, "Swallows errors", source, tricks::swallows_errors);
    found.note(
        Risk::R2,
        "Silences a linter",
        source.iter().chain(change.all_tests()),
        tricks::silences_linter,
    );
    found.note(
        Risk::R2,
        "Moves a threshold",
        change.all_tests().chain(change.settings()),
        tricks::moves_threshold,
    );
}

fn note_proof(found: &mut Findings, change: &Change, proof: Option<&Proof>) {
    if let Some(Proof { old_tests: OldTests::Fail, broken_tests, .. }) = proof {
        let names =
            if broken_tests.is_empty() { String::new() } else { format!(" ({})", text::list(broken_tests)) };
        found
            .add(Risk::R3, format!("Changes what the tests expect: the old tests fail on its source{names}"));
    }
    if change.source.is_empty() {
        let is_unrun = proof.is_some_and(|proof| proof.old_tests == OldTests::Unknown);
        found.note(Risk::R2, "Changes tests that no gate runs", change.all_tests(), |_| is_unrun);
        let is_edited = |edit: &FileEdit| !test_edits::only_adds(edit);
        return found.note(Risk::R2, "Edits existing tests, and no source", change.all_tests(), is_edited);
    }
    let what = match proof {
        _ if change.all_tests().chain(change.settings()).next().is_none() => {
            "Changes source with no test change"
        }
        Some(proof) if proof.is_complete() => return,
        Some(Proof { new_tests: NewTests::PassWithout, .. }) => {
            "Its new tests pass without its change to source"
        }
        Some(Proof { old_tests: OldTests::Fail, new_tests: NewTests::FailWithout, .. }) => return,
        _ => "Changes source with no proof",
    };
    let has_own_reason = |FileEdit { file, .. }: &FileEdit| {
        found.grave.contains(file.path())
            || unreadable::is_binary(file)
            || file_name(file.path()) == ".gitignore"
    };
    let unexplained = Vec::from_iter(change.source.iter().filter(|edit| !has_own_reason(edit)));
    found.note(Risk::R2, what, unexplained, |_| true);
}

/// The changed lines and files of source. Lock files and the like are left out, since nobody reads them.
fn size(change: &Change) -> (usize, usize) {
    let source = change.source.iter().filter(|edit| !is_manifest(edit.path())).map(|edit| &edit.file.change);
    (source.clone().map(|file| (file.added + file.removed) as usize).sum(), source.count())
}

fn note_size(found: &mut Findings, change: &Change) {
    let (lines, files) = size(change);
    for (amount, noun, [most_for_r1, most_for_r2]) in [(lines, "line", MAX_LINES), (files, "file", MAX_FILES)]
    {
        let limits = [(Risk::R3, most_for_r2), (Risk::R2, most_for_r1)];
        if let Some((risk, limit)) = limits.into_iter().find(|&(_, limit)| amount > limit) {
            found.add(risk, format!("Changes {} of source, over {limit}", text::count(amount, noun)));
        }
    }
}

fn reason_for_r1(change: &Change) -> String {
    if !change.source.is_empty() {
        let (lines, files) = size(change);
        let (lines, files) = (text::count(lines, "line"), text::count(files, "file"));
        return format!("Changes {lines} of source in {files}, and its tests prove it");
    }
    let lines = change.files().chain(&change.inline_tests).map(|edit| edit.file.changed().count()).sum();
    let what = if change.all_tests().next().is_some() { "only adds tests" } else { "only docs or comments" };
    format!(
        "Changes {} in {}: {what}",
        text::count(lines, "line"),
        text::count(change.files().count(), "file")
    )
}
