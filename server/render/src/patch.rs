//! Reads git's unified diff of one file into numbered lines.

use api::RowKind;

use super::escape::show_hidden;

const MAX_LINE_CHARS: usize = 2_000;

pub(super) struct Line<'a> {
    /// Never a gap.
    pub kind: RowKind,
    pub old: Option<u32>,
    pub new: Option<u32>,
    /// Without the marker column and the line ending.
    pub content: &'a str,
    pub ending: Ending,
    /// The content is only the start of the line.
    pub cut: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Lf,
    CrLf,
    /// The file ends without a newline.
    Missing,
    /// The patch stops inside this line.
    Unknown,
}

impl Line<'_> {
    /// The content as it is shown. Highlights and word marks are byte ranges of this.
    pub fn text(&self) -> String {
        show_hidden(self.content)
    }
}

/// Empty, binary and mode-only patches have no lines. A type change has two sections, and gives all the old
/// lines and then all the new.
pub(super) fn parse(patch: &str, truncated: bool) -> Vec<Line<'_>> {
    let mut lines: Vec<Line> = Vec::new();
    // The next old and new line numbers, or `None` outside a hunk, where `--- a` is a header and not a removed
    // line.
    let mut numbers = None;
    for raw in patch.split_inclusive('\n') {
        let kind = match raw.bytes().next() {
            // Under `diff.suppressBlankEmpty`, git writes an empty context line without its space.
            Some(b' ' | b'\n') => RowKind::Context,
            Some(b'+') => RowKind::Added,
            Some(b'-') => RowKind::Removed,
            Some(b'\\') => {
                if let Some(last) = lines.last_mut() {
                    last.ending = Ending::Missing;
                }
                continue;
            }
            _ => {
                numbers = hunk_start(raw);
                continue;
            }
        };
        let Some((old, new)) = &mut numbers else { continue };

        let (whole, ending) = split_ending(&raw[1..]);
        let ending = if truncated && !raw.ends_with('\n') { Ending::Unknown } else { ending };
        let content = first_chars(whole, MAX_LINE_CHARS);
        lines.push(Line {
            kind,
            old: (kind != RowKind::Added).then(|| take_number(old)),
            new: (kind != RowKind::Removed).then(|| take_number(new)),
            content,
            ending,
            cut: content.len() < whole.len() || ending == Ending::Unknown,
        });
    }
    lines
}

/// The two starting lines of `@@ -3,7 +3,8 @@`.
fn hunk_start(header: &str) -> Option<(u32, u32)> {
    let (old, new) = header.strip_prefix("@@ -")?.split_once(" +")?;
    let start = |range: &str| range.split([',', ' ']).next()?.parse().ok();
    Some((start(old)?, start(new)?))
}

fn take_number(next: &mut u32) -> u32 {
    std::mem::replace(next, next.saturating_add(1))
}

fn split_ending(line: &str) -> (&str, Ending) {
    match line.strip_suffix("\r\n") {
        Some(content) => (content, Ending::CrLf),
        None => (line.strip_suffix('\n').unwrap_or(line), Ending::Lf),
    }
}

fn first_chars(text: &str, count: usize) -> &str {
    if text.len() <= count {
        return text;
    }
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}
