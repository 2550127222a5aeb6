//! Recognises the lines that open a test or assert something. The patterns match `Code::tight`.

use super::hunk::Code;
use crate::word_list::{holds_any, starts_with_any};

/// The test's name follows in quotes.
const QUOTED_OPENINGS: &str = "it( test( xit( xtest( it\" specify( @test\" t.test( awaitt.test( Deno.test( \
    it.skip( it.only( it.todo( it.each it.skipIf( it.concurrent( test.skip(\" test.only( test.todo( test.each \
    test.skipIf( test.concurrent( test.failing(";
/// The test is a function, which is named on this line.
const FUNCTION_OPENINGS: &str = "deftest asyncdeftest funcTest publicfunctiontest";
/// The test is the next function.
const ATTRIBUTES: &str = "#[test] #[tokio::test #[rstest @Test @ParameterizedTest [Fact [Theory [Test";

const ASSERTIONS: &str = "assert Assert expect should raises( warns( .must_ .wont_ verify check t.is( t.true( t.deepEqual( t.Error \
    t.Fatal require. fail( panic!(";
/// Assertions that pin one result, as opposed to any result that is true, defined or in a range.
const EXACT_ASSERTIONS: &str = "_eq!( qual( quals( qualTo( .eql( .toBe( t.is( == Snapshot( toThrow throws( \
    rejects( raises( Raises matches!(";
const ALWAYS_TRUE: &str =
    "assert(true assert!(true .ok(true expect(true) assertTrue(True assertTrue(true orTrue ||true";
const WITH_MARGIN: &str = "approx( AlmostEqual( toBeCloseTo( expect.any";

pub(super) fn opens_test(line: &str) -> bool {
    [QUOTED_OPENINGS, FUNCTION_OPENINGS, ATTRIBUTES].iter().any(|openings| starts_with_any(openings, line))
}

pub(super) fn asserts(line: &str) -> bool {
    holds_any(ASSERTIONS, line) && !opens_test(line) && !is_import(line)
}

pub(super) fn asserts_exactly(line: &str) -> bool {
    asserts(line) && holds_any(EXACT_ASSERTIONS, line)
}

pub(super) fn asserts_weakly(line: &str) -> bool {
    asserts(line) && (is_always_true(line) || holds_any(WITH_MARGIN, line))
}

pub(super) fn is_always_true(line: &str) -> bool {
    line == "assertTrue" || holds_any(ALWAYS_TRUE, line)
}

pub(super) fn is_import(line: &str) -> bool {
    let is_python = line.starts_with("from") && line.contains("import");
    let is_rust = line.starts_with("use") && line.contains("::") && !line.contains('(');
    line.starts_with("import") || line.contains("=require(") || is_python || is_rust
}

/// The names of the tests that these lines open. A test whose name cannot be read is named by its first line.
pub(super) fn names(lines: &[Code]) -> Vec<&str> {
    let name_at = |index: usize| {
        let Code { text, tight, .. } = &lines[index];
        let name = if starts_with_any(QUOTED_OPENINGS, tight) {
            lines[index..].iter().take(2).find_map(|line| first_string(&line.text))
        } else {
            let is_signature =
                |line: &&Code| line.tight.contains('(') && !starts_with_any("# @ [ /", &line.tight);
            lines[index..].iter().find(is_signature).and_then(|line| function_name(&line.text))
        };
        name.unwrap_or(text)
    };
    (0..lines.len()).filter(|&index| opens_test(&lines[index].tight)).map(name_at).collect()
}

fn first_string(line: &str) -> Option<&str> {
    let (quote, rest) = line[line.find(['"', '\'', '`'])?..].split_at(1);
    Some(rest.split_once(quote)?.0)
}

fn function_name(signature: &str) -> Option<&str> {
    signature.split_once('(')?.0.split_whitespace().last()
}
