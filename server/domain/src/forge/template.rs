//! A repository's template for pull requests.

use api::text;

const MAX_BYTES: usize = 16 * 1024;
/// In lower case, and in the order in which the forges look for them.
const PLACES: [&str; 6] = [
    ".forgejo/pull_request_template.md",
    ".gitea/pull_request_template.md",
    ".gitlab/merge_request_templates/default.md",
    ".github/pull_request_template.md",
    "pull_request_template.md",
    "docs/pull_request_template.md",
];
const SUMMARY_HEADINGS: [&str; 5] = ["summary", "descri", "what", "overview", "changes"];

pub fn find(paths: &[String]) -> Option<&String> {
    PLACES.iter().find_map(|place| paths.iter().find(|path| path.eq_ignore_ascii_case(place)))
}

/// Puts `goal` under the heading that asks for a summary, or else after the template. No box is ticked.
pub(super) fn fill(template: &str, goal: &str) -> String {
    let template = text::cut(template.trim_start_matches('\u{feff}').trim(), MAX_BYTES);
    let mut lines = Vec::from_iter(template.lines());
    // Gitea's templates may begin with settings, which are no part of the text.
    if lines.first() == Some(&"---")
        && let Some(end) = lines[1..].iter().position(|line| *line == "---")
    {
        lines.drain(..end + 2);
    }
    let mut is_in_comment = false;
    let asks_for_summary = |line: &&str| {
        is_in_comment = (is_in_comment || line.contains("<!--")) && !line.contains("-->");
        let heading = line.trim_start_matches(['#', ' ']).to_lowercase();
        !is_in_comment
            && line.starts_with('#')
            && SUMMARY_HEADINGS.iter().any(|word| heading.starts_with(word))
    };
    match lines.iter().position(asks_for_summary) {
        Some(heading) => drop(lines.splice(heading + 1..heading + 1, ["", goal])),
        None => lines.extend(["", "## Goal", "", goal]),
    }
    lines.join("\n").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_goal_goes_under_the_summary_heading_or_after_the_template() {
        let saved = "\u{feff}---\r\nname: Mine\r\n---\r\n<!--\r\n# What not to do\r\n-->\r\n## Description\r\n- [ ] Tested\r\n";
        assert_eq!(fill(saved, "G"), "<!--\n# What not to do\n-->\n## Description\n\nG\n- [ ] Tested");
        assert_eq!(fill("- [ ] Tested", "G"), "- [ ] Tested\n\n## Goal\n\nG");
        assert_eq!(fill("", "G"), "## Goal\n\nG");
    }
}
