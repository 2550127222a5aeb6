//! Changes, and the risk class that each gets.

use api::config::Config;
use api::{FileChange, FileStatus, Risk};

use super::*;
use crate::testing;

pub(crate) fn file(path: &str, added: &[&str], removed: &[&str]) -> ChangedFile {
    let lines = |lines: &[&str]| lines.iter().map(|&line| line.to_owned()).collect();
    let change = FileChange {
        path: path.to_owned(),
        old_path: None,
        status: FileStatus::Modified,
        added: added.len() as u64,
        removed: removed.len() as u64,
        binary: false,
    };
    ChangedFile { change, added: lines(added), removed: lines(removed), whole_text: None }
}

fn touched(path: &str) -> ChangedFile {
    file(path, &["x"], &[])
}

fn rewritten(path: &str, before: &str, after: &str) -> ChangedFile {
    ChangedFile { whole_text: Some((before.into(), after.into())), ..touched(path) }
}

fn risk(files: &[ChangedFile]) -> Risk {
    let config = "gates: [{ name: a, command: npm test && ./bin/check }, { name: b, command: [make, lint] }]";
    assess(files, &testing::config(config), None).risk
}

#[test]
fn one_file_is_classed_by_its_path() {
    for (path, expected) in [
        ("README.md", Risk::R1),
        ("tests/sum.rs", Risk::R1),
        ("src/author.js", Risk::R2),
        ("src/latest.js", Risk::R2),
        ("db/migrations/001.sql", Risk::R3),
        ("web/yarn.lock", Risk::R3),
        ("requirements-dev.txt", Risk::R3),
        ("src/auth/session.js", Risk::R4),
        ("src/PaymentForm.tsx", Risk::R4),
        (".github/workflows/ci.yml", Risk::R4),
        (".sdlc/config.yml", Risk::R4),
        ("bin/check", Risk::R4),
        ("Makefile", Risk::R4),
    ] {
        assert_eq!(risk(&[touched(path)]), expected, "{path}");
    }
}

#[test]
fn source_with_a_test_change_is_r1_and_inline_rust_tests_count() {
    assert_eq!(risk(&[touched("src/sum.js"), touched("src/sum.test.js")]), Risk::R1);
    assert_eq!(risk(&[touched("src/sum.js"), touched("docs/spec.md")]), Risk::R2);
    assert_eq!(risk(&[rewritten("src/lib.rs", "a #[cfg(test)] t", "b #[cfg(test)] t u")]), Risk::R1);
    assert_eq!(risk(&[rewritten("src/lib.rs", "a #[cfg(test)] t", "b #[cfg(test)] t")]), Risk::R2);
}

#[test]
fn deleting_or_skipping_tests_is_r3() {
    assert_eq!(risk(&[file("src/lib.rs", &[], &["    #[test]"])]), Risk::R3);
    assert_eq!(risk(&[file("test_a.py", &["@pytest.mark.skip"], &[])]), Risk::R3);
    assert_eq!(risk(&[file("a.test.js", &["test('new name', f)"], &["test('old name', f)"])]), Risk::R1);
    let mut moved = touched("attic/a.js");
    moved.change.old_path = Some("test/a.js".into());
    assert_eq!(risk(&[moved]), Risk::R3);
}

#[test]
fn a_manifest_is_r4_only_when_its_scripts_change() {
    let before = r#"{"scripts": {"test": "jest"}}"#;
    for (after, expected) in [
        (r#"{"scripts": {"test": "true"}}"#, Risk::R4),
        (r#"{"scripts": {"test": "jest", "pretest": "rm test/*"}}"#, Risk::R4),
        (r#"{"scripts": {"test": "jest"}, "dependencies": {"a": "1"}}"#, Risk::R3),
    ] {
        assert_eq!(risk(&[rewritten("package.json", before, after)]), expected, "{after}");
    }
}

#[test]
fn size_limits_are_exclusive() {
    for (lines, expected) in [(100, Risk::R1), (101, Risk::R2), (400, Risk::R2), (401, Risk::R3)] {
        assert_eq!(risk(&[file("a.md", &vec!["x"; lines], &[])]), expected, "{lines} lines");
    }
    for (files, expected) in [(5, Risk::R1), (6, Risk::R2), (15, Risk::R2), (16, Risk::R3)] {
        assert_eq!(risk(&vec![touched("a.md"); files]), expected, "{files} files");
    }
}

#[test]
fn declared_risk_is_a_floor_and_the_highest_reason_comes_first() {
    let assessed = assess(&[touched("a.js")], &Config::default(), Some(Risk::R3));
    assert_eq!(assessed.risk, Risk::R3);
    assert_eq!(assessed.reasons, ["Declared R3", "Changes source with no test change: a.js"]);
    assert_eq!(assess(&[touched("auth.js")], &Config::default(), Some(Risk::R1)).risk, Risk::R4);
}

#[test]
fn own_sensitive_paths_replace_the_default_but_never_free_the_config() {
    let config = testing::config("risk: { sensitivePaths: [billing] }");
    let risk = |path| assess(&[touched(path)], &config, None).risk;
    assert_eq!(
        [risk("billing/a.md"), risk("auth/a.md"), risk(".sdlc/config.yml")],
        [Risk::R4, Risk::R1, Risk::R4]
    );
}
