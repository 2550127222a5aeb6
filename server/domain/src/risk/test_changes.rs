//! Whether a change edits, deletes or skips tests.

use api::{FileChange, FileStatus};

use super::changed_file::ChangedFile;
use super::file_kinds::is_test;

const TEST_OPENINGS: &[&str] = &[
    "#[test]",
    "#[tokio::test",
    "def test_",
    "async def test_",
    "func Test",
    "it(",
    "test(",
    "it '",
    "it \"",
    "@Test",
    "[Fact",
    "[Test",
    "public function test",
];

const SKIP_MARKS: &[&str] = &[
    "#[ignore",
    "it.skip",
    "test.skip",
    "describe.skip",
    ".only(",
    "skip: true",
    "mark.skip",
    "mark.xfail",
    "pytest.skip(",
    "@unittest.skip",
    "t.Skip",
    "@Disabled",
    "@Ignore",
    "markTestSkipped",
    "Skip = ",
];

impl ChangedFile {
    fn holds_tests(&self) -> bool {
        self.paths().any(is_test) || self.change.path.ends_with(".rs")
    }

    pub(super) fn changes_tests(&self) -> bool {
        fn inline_tests(text: &str) -> Option<&str> {
            Some(text.split_once("#[cfg(test)]")?.1)
        }
        is_test(&self.change.path)
            || self.holds_tests() && count_tests(&self.added) > 0
            || self
                .whole_text
                .as_ref()
                .is_some_and(|(before, after)| inline_tests(before) != inline_tests(after))
    }

    pub(super) fn deletes_tests(&self) -> bool {
        let FileChange { path, old_path, status, .. } = &self.change;
        (*status == FileStatus::Deleted && is_test(path))
            || (old_path.as_deref().is_some_and(is_test) && !is_test(path))
            || (self.holds_tests() && count_tests(&self.removed) > count_tests(&self.added))
    }

    pub(super) fn skips_tests(&self) -> bool {
        let is_skip = |line: &&String| {
            SKIP_MARKS.iter().any(|mark| line.contains(mark))
                || ["xit(", "xit ", "xdescribe("].iter().any(|mark| line.trim_start().starts_with(mark))
        };
        self.holds_tests()
            && self.added.iter().filter(is_skip).count() > self.removed.iter().filter(is_skip).count()
    }
}

fn count_tests(lines: &[String]) -> usize {
    lines
        .iter()
        .filter(|line| TEST_OPENINGS.iter().any(|opening| line.trim_start().starts_with(opening)))
        .count()
}
