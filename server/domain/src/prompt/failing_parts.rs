//! Picks the lines of a long log that tell of a failure. They are often far above its end.

use std::collections::BTreeSet;

const SIGNS: &str = "fail|error|not ok|panic|assert|exception|traceback|expected|✖|✗|●";
/// A test that passes may have one of those signs in its name.
const PASSING: &str = "ok |✓|✔|pass|--- pass|=== run|# subtest";
const LINES_ABOVE: usize = 2;
const LINES_BELOW: usize = 12;
const MAX_LINE_BYTES: usize = 300;
const MAX_BYTES: usize = 12 * 1024;

fn tells_of_failure(line: &str) -> bool {
    let line = line.trim().to_lowercase();
    let has_passed = PASSING.split('|').any(|sign| line.starts_with(sign))
        || line.ends_with(" ok")
        || line.contains(" passed ");
    !has_passed && SIGNS.split('|').any(|sign| line.contains(sign))
}

/// The last `shown_lines` lines are left out, since the prompt has them already. `None` if nothing else stands out.
pub fn failing_parts(log: &str, shown_lines: usize) -> Option<String> {
    let mut lines = Vec::from_iter(log.trim_end().lines());
    lines.truncate(lines.len().saturating_sub(shown_lines));
    let signs = (0..lines.len()).filter(|&index| tells_of_failure(lines[index]));
    let around = |index: usize| index.saturating_sub(LINES_ABOVE)..(index + LINES_BELOW + 1).min(lines.len());
    let (mut parts, mut last) = (String::new(), None);
    for index in BTreeSet::from_iter(signs.take(MAX_BYTES).flat_map(around)) {
        if last.replace(index) != index.checked_sub(1) || parts.is_empty() {
            parts += &format!("[from line {}]\n", index + 1);
        }
        parts.extend([&lines[index][..lines[index].floor_char_boundary(MAX_LINE_BYTES)], "\n"]);
        if parts.len() > MAX_BYTES {
            break;
        }
    }
    Some(parts).filter(|parts| !parts.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_far_above_the_end_is_found_among_passing_tests_of_errors() {
        let passing = "ok 1 - reports an error\ntest fails_on_empty ... ok\n".repeat(500);
        let log = format!("{passing}not ok 7 - adds\n  got: 3\n{passing}1 failed\n");
        let parts = failing_parts(&log, 80).unwrap();
        assert!(
            parts.starts_with("[from line 999]\n") && parts.contains("not ok 7 - adds\n  got: 3\n"),
            "{parts}"
        );
        assert_eq!(parts.lines().count(), 16);
        assert_eq!(failing_parts("not ok 1\n", 80), None);
    }
}
