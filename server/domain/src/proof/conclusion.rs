//! A run's record of both checks, and the sentence that people read.

use api::{NewTests, OldTests, Proof, text};

use super::plan::Answer;
use crate::paths::file_name;
use crate::risk::Change;

/// Whether one of these failed tests is plainly the change's own, so that the failure was no flake of another.
pub fn blames_new_tests(failed: &[String], change: &Change) -> bool {
    let (new_tests, files) = (change.new_tests(), change.test_paths());
    let is_new = |failed: &String| {
        new_tests.iter().any(|(_, name)| failed.ends_with(name))
            || files.iter().any(|path| is_whole_file(failed, path))
    };
    failed.iter().any(is_new)
}

/// A file that cannot even be loaded is reported as one failure, under its path or its Python module.
fn is_whole_file(failed: &str, path: &str) -> bool {
    let module = failed.rsplit_once('.').map(|(_, module)| module);
    file_name(failed) == file_name(path)
        || (module.is_some() && module == file_name(path).strip_suffix(".py"))
}

/// Replaces each file that failed as a whole with the new tests in it.
fn by_test(failed: Vec<String>, change: &Change) -> Vec<String> {
    let new_tests = change.new_tests();
    let tests_in = |failed: String| {
        let inside = new_tests.iter().filter(|(file, _)| is_whole_file(&failed, file));
        let inside = Vec::from_iter(inside.map(|(_, name)| (*name).to_owned()));
        if inside.is_empty() { vec![failed] } else { inside }
    };
    failed.into_iter().flat_map(tests_in).collect()
}

pub fn conclude(change: &Change, old: Answer, new: Answer) -> Proof {
    let new = match new {
        Answer::Failed { tests, log } => Answer::Failed { tests: by_test(tests, change), log },
        other => other,
    };
    let summary = sentence(&old, &new, change.new_tests().len());
    let (old_tests, broken_tests, old_log) = match old {
        Answer::Passed { log } => (OldTests::Hold, Vec::new(), log),
        Answer::Failed { tests, log } => (OldTests::Fail, tests, log),
        Answer::NotMade(reason) if reason.is_skip() => (OldTests::Skipped, Vec::new(), None),
        Answer::NotMade(_) => (OldTests::Unknown, Vec::new(), None),
    };
    let (new_tests, proving_tests, new_log) = match new {
        Answer::Passed { log } => (NewTests::PassWithout, Vec::new(), log),
        Answer::Failed { tests, log } => (NewTests::FailWithout, tests, log),
        Answer::NotMade(reason) if reason.is_skip() => (NewTests::Skipped, Vec::new(), None),
        Answer::NotMade(_) => (NewTests::Unknown, Vec::new(), None),
    };
    Proof { old_tests, new_tests, summary, broken_tests, proving_tests, old_log, new_log }
}

/// `added` is how many tests the diff adds, as far as they can be recognised.
fn sentence(old: &Answer, new: &Answer, added: usize) -> String {
    let about_new = match new {
        Answer::NotMade(reason) if old == new => {
            return format!("No proof was made, since {}.", reason.describe());
        }
        Answer::NotMade(reason) => format!("Its new tests could not be checked, since {}", reason.describe()),
        Answer::Passed { .. } => "Its new tests also pass without this change".to_owned(),
        Answer::Failed { tests, .. } => {
            let (failed, verb) = (tests.len(), if tests.len() == 1 { "fails" } else { "fail" });
            let which = match failed {
                0 => "Its new tests".to_owned(),
                _ if failed < added => format!("{failed} of its {added} new tests"),
                _ if failed == added || added == 0 => format!("Its {}", text::count(failed, "new test")),
                _ => format!("{failed} of its tests"),
            };
            format!("{which} {verb} without this change")
        }
    };
    let about_old = match old {
        Answer::Passed { .. } => "the existing tests pass unedited".to_owned(),
        Answer::Failed { tests, .. } => match tests.len() {
            0 => "the existing tests fail unless they are edited".to_owned(),
            1 => "1 existing test fails unless it is edited".to_owned(),
            count => format!("{count} existing tests fail unless they are edited"),
        },
        Answer::NotMade(reason) => {
            format!("the existing tests could not be checked, since {}", reason.describe())
        }
    };
    let is_letdown = matches!(new, Answer::Failed { .. }) && !matches!(old, Answer::Passed { .. });
    format!("{about_new}, {} {about_old}.", if is_letdown { "but" } else { "and" })
}
