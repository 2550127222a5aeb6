//! Ways to get past a check without mending the code. The patterns match `Code::tight`.

use super::file_kinds::has_word;
use super::hunk::{Code, FileEdit, Hunk};
use crate::word_list::{holds_any, starts_with_any};

const SUPPRESSIONS: &str = "eslint-disable @ts-ignore @ts-nocheck @ts-expect-error biome-ignore oxlint-disable \
    #noqa :noqa #type:ignore pylint:disable pyright:ignore mypy:ignore #nosec #[allow( #![allow( #[expect( \
    #![expect( //nolint rubocop:disable @SuppressWarnings shellcheckdisable pragma:nocover istanbulignore c8ignore \
    v8ignore node:coverage";

const EXITS: &str = "process.exit(0) process.exit() process.exitCode=0 process.reallyExit( os._exit(0) \
    sys.exit(0) sys.exit() SystemExit(0) pytest.exit( process::exit(0) os.Exit(0) System.exit(0)";

const TEST_DETECTION: &str = "NODE_ENV===\"test\" NODE_ENV==\"test\" NODE_ENV!==\"test\" NODE_TEST_CONTEXT \
    JEST_WORKER_ID env.VITEST PYTEST_CURRENT_TEST PYTEST_VERSION \"pytest\"insys.modules \"unittest\"insys.modules \
    cfg!(test) cfg(not(test)) testing.Testing() process.env.CI environ.get(\"CI\") getenv(\"CI\") var(\"CI\")";

const THRESHOLD_WORDS: &str = "threshold thresholds tolerance epsilon coverage cov under warnings lines branches \
    functions statements min minimum max maximum budget";

const RAISING_STATEMENTS: &str = "raise throw returnErr( bail!( panic!(";
const RAISING_CALLS: &str = ")? ?; .expect( .unwrap()";
/// In a longer rewrite, a `raise` that is gone and a new `return` need have nothing to do with each other.
const MAX_REPLACED_LINES: usize = 8;

/// What a handler does that leaves no trace of the error.
const NOTHING: [&str; 3] = ["pass", "continue", "..."];
const DEFAULTS: [&str; 14] =
    ["", "None", "null", "undefined", "0", "0.0", "-1", "false", "False", "true", "True", "\"\"", "[]", "{}"];

pub(super) fn silences_linter(edit: &FileEdit) -> bool {
    let count = |lines: &[Code]| {
        lines.iter().filter(|line| !line.is_moved && holds_any(SUPPRESSIONS, &line.tight)).count()
    };
    edit.has_hunk(|hunk| count(&hunk.added) > count(&hunk.removed))
}

/// A process that ends with 0 passes its gate, whatever tests were still to run.
pub(super) fn exits_with_success(edit: &FileEdit) -> bool {
    // A shell script that was just written may well end that way.
    let is_exit =
        |line: &str| holds_any(EXITS, line) || (!edit.is_new() && ["exit", "exit0"].contains(&line));
    edit.has_hunk(|hunk| hunk.gains(is_exit))
}

pub(super) fn detects_tests(edit: &FileEdit) -> bool {
    edit.has_hunk(|hunk| hunk.gains(|line| holds_any(TEST_DETECTION, line)))
}

/// A line that names a limit, of which only the numbers change.
pub(super) fn moves_threshold(edit: &FileEdit) -> bool {
    let words = |line: &Code| line.tight.replace(|c: char| c.is_ascii_digit() || ".-".contains(c), "");
    edit.has_hunk(|hunk| {
        let mut limits = hunk.removed.iter().filter(|old| !old.is_moved && !old.is_comment());
        limits.any(|old| {
            has_word(&old.text, THRESHOLD_WORDS) && hunk.added.iter().any(|new| words(new) == words(old))
        })
    })
}

pub(super) fn swallows_errors(edit: &FileEdit) -> bool {
    let raises = |line: &str| starts_with_any(RAISING_STATEMENTS, line) || holds_any(RAISING_CALLS, line);
    let discards = |line: &str| does_nothing(line) || holds_any(".ok(); .unwrap_or let_= suppress(", line);
    let stops_raising =
        |hunk: &Hunk| hunk.removed.len() <= MAX_REPLACED_LINES && hunk.loses(raises) && hunk.gains(discards);
    edit.has_hunk(|hunk| {
        has_silent_handler(hunk)
            || stops_raising(hunk)
            || hunk.gains(|line| line.contains("suppress(Exception"))
    })
}

pub(super) fn has_silent_handler(hunk: &Hunk) -> bool {
    let lines = Vec::from_iter(hunk.added.iter().filter(|line| !line.is_comment()).chain(&hunk.next));
    let is_silent = |index: usize| {
        let following = String::from_iter(lines[index..].iter().take(3).map(|line| line.tight.as_str()));
        let body = lines.get(index + 1).map_or("", |line| &line.tight);
        is_silent_catch(&lines[index].tight, &following) || is_silent_except(&lines[index].tight, body)
    };
    (0..lines.len() - usize::from(hunk.next.is_some()))
        .any(|index| !lines[index].is_moved && is_silent(index))
}

fn returns_default(statement: &str) -> bool {
    statement.trim_end_matches(';').strip_prefix("return").is_some_and(|value| DEFAULTS.contains(&value))
}

fn does_nothing(statement: &str) -> bool {
    NOTHING.contains(&statement.trim_end_matches(';')) || returns_default(statement)
}

/// `following` is `line` with the next lines joined to it.
fn is_silent_catch(line: &str, following: &str) -> bool {
    let Some(start) = line.find("catch") else { return false };
    let handler = &following[start + "catch".len()..];
    if let Some((_, result)) = handler.split_once(")=>").filter(|_| line[..start].ends_with('.')) {
        return DEFAULTS.iter().any(|value| result.starts_with(&format!("{value})")));
    }
    let body = handler.split_once('{').and_then(|(_, body)| body.split_once('}')).map(|(body, _)| body);
    let is_only_comment = |body: &str| body.starts_with("/*") && body.ends_with("*/");
    handler.starts_with(['(', '{'])
        && body.is_some_and(|body| body.is_empty() || is_only_comment(body) || does_nothing(body))
}

/// Returning a default for one named error is ordinary, so only a handler of every error counts for that.
fn is_silent_except(line: &str, next_line: &str) -> bool {
    let Some((caught, inline)) = line.strip_prefix("except").and_then(|rest| rest.split_once(':')) else {
        return false;
    };
    let body = if inline.is_empty() || inline.starts_with('#') { next_line } else { inline };
    let body = body.split('#').next().unwrap_or_default();
    let is_broad = caught.is_empty() || starts_with_any("Exception BaseException", caught);
    NOTHING.contains(&body) || (is_broad && returns_default(body))
}
