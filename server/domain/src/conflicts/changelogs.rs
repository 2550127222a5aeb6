//! Two changes that each add entries at the same place in a changelog. Both entries are kept.

use crate::paths::{extension, file_name};
use crate::word_list::is_listed;

const NAMES: &str =
    "changelog changes history news releases release-notes release_notes releasenotes whatsnew";
const EXTENSIONS: &str = "md markdown mdx rst txt adoc rdoc org";

/// Longer than the rules that underline headings, which look like git's usual markers.
pub const MARKER_SIZE: usize = 157;

pub fn is_changelog(path: &str) -> bool {
    let (name, extension) = (file_name(path).to_lowercase(), extension(path));
    let stem = name.split('.').next().unwrap_or_default();
    is_listed(NAMES, stem) && (stem == name || is_listed(EXTENSIONS, &extension))
}

/// A blank line, a Markdown heading, or the rule under a heading. What follows it may be part of an entry.
fn ends_heading(line: &[u8]) -> bool {
    line.starts_with(b"#") || line.trim_ascii().iter().all(|byte| b"=-~^".contains(byte))
}

/// `marked` is a merge in the diff3 style. `None` if either side of a conflict edits or removes a line.
pub fn keep_both(marked: &[u8]) -> Option<Vec<u8>> {
    let is_marker = |line: &[u8], sign: u8| line.starts_with(&[sign; MARKER_SIZE]);
    let mut lines = marked.split_inclusive(|&byte| byte == b'\n');
    let mut merged = Vec::new();
    while let Some(line) = lines.next() {
        if !is_marker(line, b'<') {
            merged.push(line);
            continue;
        }
        let [ours, base, theirs] = [b'|', b'=', b'>']
            .map(|end| Vec::from_iter(lines.by_ref().take_while(|line| !is_marker(line, end))));
        if !base.is_empty() {
            return None;
        }
        // Both sides may have opened the same section, such as "Unreleased".
        let equal = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
        let shared = ours[..equal].iter().rposition(|line| ends_heading(line)).map_or(0, |last| last + 1);
        let is_blank = |line: Option<&&[u8]>| line.is_some_and(|line| line.trim_ascii().is_empty());
        let has_one_ending = shared > 0 && is_blank(ours.last()) && is_blank(theirs.last());
        merged.extend(&ours[..ours.len() - usize::from(has_one_ending)]);
        merged.extend(&theirs[shared..]);
    }
    Some(merged.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merge(ours: &str, base: &str, theirs: &str) -> Option<String> {
        let [open, old, middle, close] = ["<", "|", "=", ">"].map(|sign| sign.repeat(MARKER_SIZE));
        let marked =
            format!("Changes\n=======\n{open} a\n{ours}{old} b\n{base}{middle}\n{theirs}{close} c\nOld\n");
        keep_both(marked.as_bytes()).map(|text| String::from_utf8(text).unwrap())
    }

    #[test]
    fn both_entries_stay_under_one_heading_and_an_edit_is_left_to_an_agent() {
        assert_eq!(merge("- a\n", "", "- b\n").unwrap(), "Changes\n=======\n- a\n- b\nOld\n");
        let section = |entries: &str| format!("Next\n=======\n\n{entries}\n");
        assert_eq!(
            merge(&section("- a\n"), "", &section("- b\n")).unwrap(),
            format!("Changes\n=======\n{}Old\n", section("- a\n- b\n"))
        );
        let entry = |place: &str| format!("- Fix a crash\n  in {place}\n");
        let both = merge(&format!("### Fixed\n{}", entry("a")), "", &format!("### Fixed\n{}", entry("b")));
        assert_eq!(both.unwrap(), format!("Changes\n=======\n### Fixed\n{}{}Old\n", entry("a"), entry("b")));
        assert_eq!(merge("## 2.0\n", "## Next\n", "## 1.9\n"), None);
    }

    #[test]
    fn source_with_such_a_name_is_no_changelog() {
        assert!(["CHANGELOG.md", "docs/changes.rst", "History.md", "NEWS"].into_iter().all(is_changelog));
        assert!(!["src/history.rs", "changes.json", "README.md"].into_iter().any(is_changelog));
    }
}
