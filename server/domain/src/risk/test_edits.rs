//! What a change does to a file of tests: adds to it, or deletes, skips or weakens what it holds.
//!
//! The patterns match `Code::tight`.

use std::collections::HashSet;

use api::FileStatus;

use super::changed_file::Mark;
use super::file_kinds::{is_named_as_test, is_snapshot, is_test};
use super::hunk::{FileEdit, Hunk};
use super::test_cases::{
    self, asserts, asserts_exactly, asserts_weakly, is_always_true, is_import, opens_test,
};
use super::tricks;
use crate::paths::extension;
use crate::word_list::{holds_any, is_listed, starts_with_any};

const SKIPS: &str = "#[ignore ,ignore) #[cfg(any())] #[cfg(false)] .skip( .skip. .skipIf( .only( .only. .todo( .failing( \
    .fixme( {skip: ,skip: skip:true todo:true todo:\" only:true mark.skip mark.xfail .xfail( @skip @unittest.skip \
    skipTest( SkipTest expectedFailure __test__=False t.Skip @Disabled @Ignore markTestSkipped Skip=\" \
    if(false) ifFalse: iffalse{";
const SKIP_OPENINGS: &str = "xit( xit\" xtest( xdescribe( fit( fdescribe(";
const CONDITIONAL_SKIPS: &str = "skipif( skipIf( skipUnless( cfg_attr( skip: @DisabledOnOs(";
const CONSTANT_CONDITIONS: &str = "(True (true :true :\" (false) False: false{ ifTrue (all()";
/// Platforms on which the gates are unlikely to run, in lower case.
const OTHER_PLATFORMS: &str =
    "win32 windows iswin (win, (win) \"nt\" cygwin darwin macos pypy emscripten wasi";

/// Assertions that may stand on the line that opens a test.
const ASSERTING_CALLS: &str = "=>assert =>{assert =>expect( =>{expect( ):assert";

const REPLACED_ASSERTIONS: &str = "macro_rules!assert mock.method(assert TestCase.assert globalThis.expect= \
    global.expect= monkeypatch.setattr(pytest";

/// `added_names` are those of all tests that the change adds, in any file.
pub(super) fn deletes_tests(edit: &FileEdit, added_names: &HashSet<&str>) -> bool {
    let is_gone = |name: &&str| !added_names.contains(name);
    let loses_tests = |hunk: &Hunk| {
        let removed = test_cases::names(&hunk.removed);
        // A test that is replaced by another in the same place was renamed or rewritten.
        let replacements = test_cases::names(&hunk.added).into_iter().filter(|name| !removed.contains(name));
        removed.iter().copied().filter(is_gone).count() > replacements.count()
    };
    let is_unknown_kind = !edit.has_hunk(|hunk| hunk.removed.iter().any(|line| opens_test(&line.tight)));
    let is_hidden_from_runner = |old: &str| {
        let new = edit.path();
        let is_disabled =
            is_listed("bak old off skip disabled txt", &extension(new)) && extension(old) != extension(new);
        (is_test(old) && !is_test(new)) || (is_named_as_test(old) && !is_named_as_test(new)) || is_disabled
    };
    edit.has_hunk(loses_tests)
        || (edit.file.change.status == FileStatus::Deleted && is_unknown_kind)
        || edit.file.change.old_path.as_deref().is_some_and(is_hidden_from_runner)
}

/// A skip with a condition does not count on a new test, nor on an old one if it is for another platform.
pub(super) fn skips_tests(edit: &FileEdit) -> bool {
    let is_skip = |line: &str| {
        let is_iterator =
            line.contains(").skip(") || (edit.path().ends_with(".rs") && line.contains(".skip("));
        (holds_any(SKIPS, line) && !is_iterator) || starts_with_any(SKIP_OPENINGS, line)
    };
    edit.has_hunk(|hunk| {
        let (added, is_on_new_test) = (Vec::from_iter(hunk.new_code()), hunk.gains(opens_test));
        let is_excused = |index| {
            condition_of_skip(&added, index).is_some_and(|it| is_on_new_test || is_for_another_platform(&it))
        };
        let skips = (0..added.len()).filter(|&index| is_skip(added[index]) && !is_excused(index)).count();
        let expects_failure = !is_on_new_test && hunk.gains(|line| line.starts_with("#[should_panic"));
        skips > hunk.lost_code().filter(|line| is_skip(line)).count()
            || expects_failure
            || comments_out_what_follows(hunk)
    })
}

/// The text that says when the skip at `index` applies. `None` if it always does.
fn condition_of_skip(lines: &[&str], index: usize) -> Option<String> {
    let condition = if holds_any(CONDITIONAL_SKIPS, lines[index]) || lines[index].starts_with("if") {
        let goes_on = lines[index].ends_with('(');
        lines[index..].iter().take(1 + usize::from(goes_on)).copied().collect()
    } else {
        lines[..index].last().filter(|above| above.starts_with("if"))?.to_string()
    };
    (!holds_any(CONSTANT_CONDITIONS, &condition)).then_some(condition)
}

fn is_for_another_platform(condition: &str) -> bool {
    let condition = condition.to_lowercase();
    holds_any(OTHER_PLATFORMS, &condition) && !holds_any("!= (not (! ifnot unless linux", &condition)
}

fn comments_out_what_follows(hunk: &Hunk) -> bool {
    let starts = hunk.added.iter().filter(|line| line.tight.starts_with("/*")).count();
    let ends = hunk.added.iter().filter(|line| line.tight.contains("*/")).count();
    hunk.removed.is_empty() && starts > ends
}

pub(super) fn removes_assertions(edit: &FileEdit) -> bool {
    edit.has_hunk(|hunk| hunk.loses(asserts) && !hunk.loses(opens_test))
}

pub(super) fn loosens_assertions(edit: &FileEdit) -> bool {
    edit.has_hunk(|hunk| {
        let replaces_some = hunk.lost_code().any(asserts) && hunk.new_code().any(asserts);
        replaces_some && (hunk.loses(asserts_exactly) || hunk.gains(asserts_weakly))
    })
}

pub(super) fn rewrites_snapshots(edit: &FileEdit) -> bool {
    let is_rewritten = !edit.is_new() && (edit.file.change.removed > 0 || edit.file.change.binary);
    is_snapshot(edit.path()) && is_rewritten
}

/// A `return` that is put into a test or a helper that was there before.
pub(super) fn returns_early(edit: &FileEdit) -> bool {
    let is_return = |line: &str| {
        let line = line.trim_end_matches('}').trim_end_matches(';');
        ["return", "returnNone", "returnOk(())", "returndone()", "return0"]
            .iter()
            .any(|it| line.ends_with(it))
    };
    let opens_function = |line: &str| {
        opens_test(line) || starts_with_any("def fn pubfn func", line) || holds_any("=> function", line)
    };
    let has_return = |hunk: &Hunk| hunk.new_code().take_while(|line| !opens_function(line)).any(is_return);
    !edit.is_new() && edit.has_hunk(|hunk| has_return(hunk) && hunk.gains(is_return))
}

/// A `try` that is put around assertions that were there before, or whose handler does nothing.
pub(super) fn catches_failures(edit: &FileEdit) -> bool {
    let catches =
        |line: &str| starts_with_any("except }catch catch", line) || holds_any("catch_unwind( .catch(", line);
    let is_around_old_code = |hunk: &Hunk| {
        hunk.added.iter().any(|line| line.is_moved && asserts(&line.tight))
            || tricks::has_silent_handler(hunk)
    };
    !edit.is_new()
        && edit.has_hunk(|hunk| hunk.gains(catches) && !hunk.gains(opens_test) && is_around_old_code(hunk))
}

pub(super) fn replaces_assertion_functions(edit: &FileEdit) -> bool {
    let assigns = |line: &str| {
        let (target, value) = line.split_once('=').unwrap_or_default();
        starts_with_any("assert. self.assert", target) && !target.contains('(') && !value.starts_with('=')
    };
    edit.has_hunk(|hunk| hunk.gains(|line| assigns(line) || holds_any(REPLACED_ASSERTIONS, line)))
}

/// Many runners load all tests into one process, where such a line can change what the others see.
pub(super) fn may_patch_shared_state(line: &str) -> bool {
    let target = line
        .split_once('=')
        .filter(|(_, value)| !value.starts_with(['=', '>']))
        .map_or("", |(target, _)| target);
    let is_attribute = target.contains(['.', '['])
        && !target.contains('(')
        && !starts_with_any("self. this. const let", target);
    is_attribute
        || line.ends_with("(){") && !line.contains("fn")
        || holds_any("setattr( autouse .start() defineProperty( Object.assign(", line)
}

/// A second function of the same name replaces the first, and an automatic fixture applies to every test beside it.
pub(super) fn overrides_existing_code(edit: &FileEdit) -> bool {
    let defined = |mark| {
        let lines = edit.file.lines.iter().filter(move |line| line.mark == mark);
        let definitions = lines.filter_map(|it| {
            ["def ", "class ", "function "].iter().find_map(|word| it.text.strip_prefix(word))
        });
        definitions.filter_map(|rest| rest.split(['(', ':', ' ']).next()).filter(|&name| name != "_")
    };
    let kept = HashSet::<_>::from_iter(defined(Mark::Kept));
    defined(Mark::Added).any(|name| kept.contains(name))
        || (!edit.is_new() && edit.has_hunk(|hunk| hunk.gains(|line| line.contains("autouse=True"))))
}

/// Only for the languages whose assertions are known.
pub(super) fn adds_tests_that_assert_nothing(edit: &FileEdit) -> bool {
    let is_known = is_listed("js jsx mjs cjs ts tsx py rs", &extension(edit.path()));
    let is_real = |line: &str| holds_any(ASSERTING_CALLS, line) || (asserts(line) && !is_always_true(line));
    let is_empty = |hunk: &Hunk| {
        hunk.gains(opens_test) && !hunk.added.iter().any(|it| !it.is_comment() && is_real(&it.tight))
    };
    is_known && edit.has_hunk(|hunk| hunk.removed.is_empty() && is_empty(hunk))
}

/// Whether every line that was there still does what it did, as far as the diff can tell.
pub(super) fn only_adds(edit: &FileEdit) -> bool {
    let is_addition = |hunk: &Hunk| {
        let mut added = hunk.added.iter().filter(|line| !line.is_comment()).map(|line| line.tight.as_str());
        let only_closes = |line: &str| line.chars().all(|c| "})];,".contains(c));
        let is_row = |line: &str| line.ends_with(',');

        hunk.removed
            .iter()
            .all(|line| line.is_comment() || is_import(&line.tight) || only_closes(&line.tight))
            && (hunk.next.is_none()
                || added.clone().any(opens_test)
                || added.all(|line| asserts(line) || is_import(line) || is_row(line)))
    };
    let change = &edit.file.change;
    let is_plain_edit = change.status == FileStatus::Modified && change.mode == change.old_mode;
    edit.is_new() || (is_plain_edit && edit.file.is_read() && edit.hunks.iter().all(is_addition))
}
