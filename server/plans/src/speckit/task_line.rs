//! The line that opens a task: `- [ ] T001 [P] [US1] Title`, or `### T001: Title`.

use super::ids;
use crate::draft::Status;
use crate::markdown;

const EMPHASIS: [char; 6] = ['*', '_', '`', '~', ' ', '\t'];

pub(super) struct TaskLine<'a> {
    pub id: &'a str,
    pub title: String,
    pub status: Status,
    pub is_parallel: bool,
    /// False only for a heading.
    pub has_checkbox: bool,
}

impl<'a> TaskLine<'a> {
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let heading = markdown::heading(line).map(|(_, title)| title);
        let line = heading.unwrap_or(line.trim());
        let checkbox = markdown::checkbox(markdown::list_item(line).unwrap_or(line));
        let text = checkbox.map(|(_, text)| text).or(heading)?;
        let start = text.trim_start_matches(EMPHASIS);
        let start = start.strip_prefix("[P]").unwrap_or(start).trim_start_matches(EMPHASIS);
        let (id, after) = ids::split(start.trim_start_matches('['))?;

        let status = if checkbox.map_or(text.contains('✅'), |(mark, _)| is_tick(mark)) {
            Status::Finished
        } else if text.trim_start_matches('*').starts_with("~~") {
            Status::Cancelled
        } else {
            Status::Open
        };
        let (is_parallel, has_checkbox) = (text.contains("[P]"), checkbox.is_some());
        Some(Self { id, title: title(after), status, is_parallel, has_checkbox })
    }
}

pub(super) fn is_tick(mark: &str) -> bool {
    mark.starts_with(['x', 'X', '✓', '✔', '✅'])
}

/// `after` is what follows the id.
fn title(after: &str) -> String {
    let mut rest = after.trim_start_matches(['*', '_', '`', '~', ']', ':', '.']).trim_start();
    // Drop labels such as `[P1]` and `[US2]`, but keep a link.
    while let Some((label, next)) =
        rest.trim_start_matches('*').strip_prefix('[').and_then(|rest| rest.split_once(']'))
        && label.len() <= 24
        && !next.starts_with('(')
    {
        rest = next.trim_start_matches(['*', ':']).trim_start();
    }
    let rest =
        rest.strip_prefix(['-', '–', '—', ':']).filter(|rest| rest.starts_with(' ')).unwrap_or(rest).trim();
    // Bold that opened before the id may close in the title.
    if rest.matches("**").count() % 2 == 1 { rest.replacen("**", "", 1) } else { rest.to_owned() }
}
