//! The names of failed tests, from JUnit XML, from TAP, and from what the usual runners print.

use crate::word_list::is_listed;

/// Further names would only lengthen the run's record.
pub const MAX_NAMES: usize = 200;

/// What comes before and after a failed test's name, for Cargo, Go, unittest and pytest.
const PLAIN_FORMS: [(&str, &str); 6] = [
    ("test ", " ... FAILED"),
    ("--- FAIL: ", " ("),
    ("FAIL: ", " ("),
    ("ERROR: ", " ("),
    ("FAILED ", " - "),
    ("ERROR ", " - "),
];

/// What pytest-cov, coverage.py, Jest, Vitest, c8, nyc and Node print when too little of the code has run.
const LOW_COVERAGE: [&str; 5] = [
    "Required test coverage of",
    "is less than fail-under",
    "coverage threshold for",
    "does not meet global threshold",
    "does not meet threshold",
];
const FAILURE_WORDS: &str = "fail failed failing failure failures error errors";

/// Whether a gate that failed complains of too little coverage, and of no test. Old tests never cover new code.
pub fn lacks_only_coverage(output: &str) -> bool {
    let is_count = |word: &str| word.parse::<u32>().is_ok_and(|count| count > 0);
    let counts_failures = |&[a, b]: &[&str; 2]| {
        (is_count(a) && is_listed(FAILURE_WORDS, b)) || (is_listed(FAILURE_WORDS, a) && is_count(b))
    };
    let has_failures = output.lines().any(|line| {
        Vec::from_iter(line.split(|c: char| " ,=()".contains(c))).array_windows().any(counts_failures)
    });
    LOW_COVERAGE.iter().any(|message| output.contains(message)) && !has_failures
}

/// Empty for any other XML.
pub fn failed_in_junit(xml: &str) -> Vec<String> {
    let Ok(report) = roxmltree::Document::parse(xml) else { return Vec::new() };
    let cases = report.descendants().filter(|node| node.has_tag_name("testcase"));
    let failed =
        cases.filter(|case| case.children().any(|it| it.has_tag_name("failure") || it.has_tag_name("error")));
    failed.filter_map(|case| case.attribute("name")).map(str::to_owned).collect()
}

/// `output` is a gate's, without colours.
pub fn failed_in_output(output: &str) -> Vec<String> {
    let xml = output.find("<testsuite").zip(output.rfind("</testsuite"));
    let xml = xml.and_then(|(start, end)| output.get(start..=end + output[end..].find('>')?));
    let found =
        [xml.map(failed_in_junit).unwrap_or_default(), failed_in_tap(output), failed_in_plain_text(output)];
    found.into_iter().find(|names| !names.is_empty()).unwrap_or_default()
}

fn failed_in_tap(output: &str) -> Vec<String> {
    let (mut names, mut last_depth) = (Vec::new(), 0);
    for line in output.lines() {
        let Some(rest) = line.trim_start().strip_prefix("not ok") else { continue };
        let name = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ').trim_start_matches("- ");
        let (name, directive) = name.split_once(" # ").unwrap_or((name, ""));
        if ["TODO", "SKIP"].iter().any(|word| directive.to_uppercase().starts_with(word)) {
            continue;
        }
        // A group fails after its tests, and is indented less.
        let depth = line.len() - line.trim_start().len();
        if std::mem::replace(&mut last_depth, depth) <= depth && !name.trim().is_empty() {
            names.push(name.trim().replace("\\#", "#"));
        }
    }
    names
}

fn failed_in_plain_text(output: &str) -> Vec<String> {
    // Node's own reporter lists them at its end.
    if let Some((_, failures)) = output.split_once("✖ failing tests:") {
        let names = failures.lines().filter_map(|line| line.strip_prefix("✖ ")?.rsplit_once(" ("));
        return names.map(|(name, _)| name.to_owned()).collect();
    }
    let name_in = |line: &str| {
        let line = line.trim_end();
        let name = PLAIN_FORMS.iter().find_map(|&(before, after)| {
            let rest = line.strip_prefix(before)?;
            // Pytest names the file, and leaves the cause out if the line is full.
            let is_pytest = after == " - ";
            let name = rest.split_once(after).map(|(name, _)| name).or(is_pytest.then_some(rest))?;
            (if is_pytest { name.contains(".py") } else { !name.contains(' ') }).then_some(name)
        })?;
        Some(name.split_once(".py::").map_or(name, |(_, test)| test).to_owned())
    };
    output.lines().filter_map(name_in).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tap_names_tests_and_leaves_out_their_groups_and_expected_failures() {
        let tap = "ok 1 - adds\n    not ok 1 - rounds \\#2\n    ok 2 - signs\nnot ok 2 - money\n\
                   not ok 3 - later # TODO\nnot ok 4 divides\n";
        for output in [tap.to_owned(), tap.replace('\n', "\r\n")] {
            assert_eq!(failed_in_output(&output), ["rounds #2", "divides"]);
        }
    }

    #[test]
    fn junit_is_read_from_a_file_or_from_among_other_output() {
        let xml = r#"<testsuites><testsuite><testcase name="a"/><testcase name="b &amp; c"><failure/></testcase>
            <testcase name="d"><error/></testcase><testcase name="e"><skipped/></testcase></testsuite></testsuites>"#;
        assert_eq!(failed_in_junit(&format!("\u{feff}<?xml version=\"1.0\"?>\r\n{xml}")), ["b & c", "d"]);
        assert_eq!(failed_in_output(&format!("> npm test\n{xml}\nnpm error")), ["b & c", "d"]);
    }

    #[test]
    fn too_little_coverage_is_told_from_a_failed_test() {
        let coverage = "FAIL Required test coverage of 90.0% not reached. Total coverage: 88.00%\n";
        assert!(lacks_only_coverage(&format!("{coverage}== 9 passed in 0.1s ==\n# fail 0\n")));
        for summary in ["== 1 failed, 8 passed ==", "  2 failing", "# fail 1", "FAILED (errors=1)"] {
            assert!(!lacks_only_coverage(&format!("{coverage}{summary}\n")), "{summary}");
        }
        assert!(!lacks_only_coverage("Segmentation fault\n"));
    }

    #[test]
    fn the_usual_runners_are_understood_and_other_complaints_are_not_tests() {
        let output = "test sums ... ok\ntest parts::rounds ... FAILED\n--- FAIL: TestSplit (0.00s)\n\
                      FAIL: test_tax (shop.T.test_tax)\nFAILED tests/test_a.py::test_b - assert 1\n\
                      ERROR tests/test_c.py\nERROR: could not connect (refused)\nFAILED (failures=1)\n";
        assert_eq!(
            failed_in_output(output),
            ["parts::rounds", "TestSplit", "test_tax", "test_b", "tests/test_c.py"]
        );
    }
}
