//! What a heading or a list item says about itself: `[x] T001 [P] Title`, `[ ]* 2.2 Title`, `Task 1: Title`.

use super::ids::{Id, IdKind};
use crate::draft::Status;
use crate::markdown;

const EMPHASIS: [char; 4] = ['*', '_', '`', '~'];
const PARALLEL_MARKS: [&str; 2] = ["[P]", "(P)"];

pub(super) struct Label<'a> {
    pub id: Option<Id<'a>>,
    pub title: String,
    pub status: Status,
    pub has_checkbox: bool,
    pub is_parallel: bool,
    pub is_optional: bool,
    /// The commit that some tools write after a task as they tick it.
    pub commit: &'a str,
}

impl<'a> Label<'a> {
    /// `line` is what follows the bullet or the `#`.
    pub(super) fn parse(line: &'a str) -> Self {
        let checkbox = markdown::checkbox(line);
        let text = checkbox.map_or(line, |(_, text)| text);
        let optional = text.strip_prefix("* ").or(text.strip_prefix("\\* ")).filter(|_| checkbox.is_some());
        let text = optional.unwrap_or(text).trim_start();
        let (id, after) = split_id(text).map_or((None, text), |(id, after)| (Some(id), after));

        let is_ticked = checkbox.is_some_and(|(mark, _)| markdown::is_tick(mark));
        let without_done = strip_done(after);
        let is_struck = [text, after.trim_start_matches(['.', ':', ' '])]
            .iter()
            .any(|text| text.trim_start_matches('*').starts_with("~~"));
        let status =
            if is_ticked || (checkbox.is_none() && (has_done_symbol(text, id) || without_done.is_some())) {
                Status::Finished
            } else if is_struck {
                Status::Cancelled
            } else {
                Status::Open
            };
        let (title, commit) = if id.is_some_and(|id| id.kind == IdKind::SpecKit) {
            (spec_kit_title(after), "")
        } else {
            // What is added when a task is finished stays out of the title, by which a later import knows it.
            let rest = without_done.filter(|_| status == Status::Finished).unwrap_or(after);
            let (rest, commit) = split_commit(rest).filter(|_| is_ticked).unwrap_or((rest, ""));
            (title(rest, id.is_some()), commit)
        };
        Self {
            id,
            title,
            status,
            has_checkbox: checkbox.is_some(),
            is_parallel: PARALLEL_MARKS.iter().any(|mark| text.contains(mark)),
            is_optional: optional.is_some(),
            commit,
        }
    }

    pub(super) fn has_id(&self, kinds: &[IdKind]) -> bool {
        self.id.is_some_and(|id| kinds.contains(&id.kind))
    }

    /// Whether it is numbered like `2.1`.
    pub(super) fn has_dotted_number(&self) -> bool {
        self.has_id(&[IdKind::Number]) && self.id.and_then(Id::outer_number).is_some()
    }
}

/// A number or a key is an id only if it is set apart, unlike in `3 retries` and `UTF-8 names`.
fn split_id(text: &str) -> Option<(Id<'_>, &str)> {
    let is_ornament =
        |c: char| EMPHASIS.contains(&c) || c.is_whitespace() || !(c.is_ascii() || c.is_alphanumeric());
    let start = text.trim_start_matches(is_ornament);
    let start = start.strip_prefix("[P]").unwrap_or(start).trim_start_matches(is_ornament);
    let (id, after) = Id::split(start.trim_start_matches('['))?;
    let is_set_apart = match id.kind {
        IdKind::Number => {
            let rest = after.trim_start_matches(['.', ')', ':']);
            (rest.len() < after.len() || id.written.contains('.')) && rest.starts_with([' ', '\t', '*'])
        }
        IdKind::Key => {
            let is_padded = id.written.trim_start_matches(|c: char| !c.is_ascii_digit()).starts_with('0');
            is_padded
                || [":", ". ", "**", "] ", " - ", " – ", " — "].iter().any(|mark| after.starts_with(mark))
        }
        _ => true,
    };
    is_set_apart.then_some((id, after))
}

/// Whether a ✅ marks the task as done, and is not part of a title such as `Show a ✅ icon`.
fn has_done_symbol(text: &str, id: Option<Id>) -> bool {
    let Some((before, after)) = text.split_once('✅') else { return false };
    let before = id.and_then(|id| before.split_once(id.written)).map_or(before, |(_, title)| title);
    let is_inside = before.contains(char::is_alphabetic)
        && after.trim_start().starts_with(char::is_alphabetic)
        && Status::parse(after) != Some(Status::Finished);
    !is_inside || id.is_some_and(|id| id.kind == IdKind::SpecKit)
}

/// The text before a closing `(done)` or `- COMPLETE`.
fn strip_done(text: &str) -> Option<&str> {
    let text = text.trim_end_matches(|c: char| !c.is_alphanumeric());
    let before = text.trim_end_matches(char::is_alphabetic);
    let is_done =
        ["done", "complete", "completed"].iter().any(|word| text[before.len()..].eq_ignore_ascii_case(word));
    let before = before.trim_end_matches([' ', '*']).strip_suffix(['(', '[', '-', '–', '—', '✅'])?;
    (is_done && before.ends_with([' ', '*'])).then_some(before)
}

fn split_commit(text: &str) -> Option<(&str, &str)> {
    let (before, last) = text.rsplit_once(' ')?;
    let commit = last.trim_matches(['[', ']', '(', ')', '`']);
    let is_commit = commit.len() == 7
        && commit.chars().all(|c| c.is_ascii_hexdigit())
        && commit.contains(char::is_numeric)
        && commit.contains(char::is_alphabetic);
    is_commit.then_some((before, commit))
}

fn title(text: &str, follows_id: bool) -> String {
    let text = without_bold(text).replace("~~", "");
    let mut rest = text.as_str();
    if follows_id {
        rest = rest.trim_start_matches([']', ')', ':', '.', '：', '`']).trim_start();
        rest = without_dash(rest);
    }
    for mark in PARALLEL_MARKS.into_iter().chain(["Task:", "Sub-task:", "Subtask:"]) {
        rest = rest.trim_start().strip_prefix(mark).unwrap_or(rest);
    }
    rest.trim_matches(|c: char| c.is_whitespace() || c == '✅').to_owned()
}

/// Keeps the `**` of code and of a path such as `src/**/*.rs`.
fn without_bold(text: &str) -> String {
    let (mut plain, mut is_code) = (String::new(), false);
    let mut parts = text.split("**").peekable();
    while let Some(part) = parts.next() {
        plain.push_str(part);
        is_code ^= part.matches('`').count() % 2 == 1;
        if parts.peek().is_some_and(|next| is_code || part.ends_with('/') || next.starts_with('/')) {
            plain.push_str("**");
        }
    }
    plain
}

/// `after` is what follows the id.
fn spec_kit_title(after: &str) -> String {
    let mut rest = after.trim_start_matches(['*', '_', '`', '~', ']', ':', '.']).trim_start();
    // Drop labels such as `[P1]` and `[US2]`, but keep a link.
    while let Some((label, next)) =
        rest.trim_start_matches('*').strip_prefix('[').and_then(|rest| rest.split_once(']'))
        && label.len() <= 24
        && !next.starts_with('(')
    {
        rest = next.trim_start_matches(['*', ':']).trim_start();
    }
    let rest = without_dash(rest).trim();
    // Bold that opened before the id may close in the title.
    if rest.matches("**").count() % 2 == 1 { rest.replacen("**", "", 1) } else { rest.to_owned() }
}

fn without_dash(text: &str) -> &str {
    text.strip_prefix(['-', '–', '—', ':']).filter(|rest| rest.starts_with(' ')).unwrap_or(text)
}
