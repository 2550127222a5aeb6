//! Comments on lines that are being typed.

use api::Comment;
use leptos::prelude::*;

use crate::drafts::{Drafts, MessageDraft};

#[derive(Clone, PartialEq, Hash)]
pub(super) struct Line {
    pub path: String,
    pub number: u32,
    /// `number` counts in the file as it was before the change.
    pub removed: bool,
}

/// The comments that are begun and not saved. They belong to the task and not to one run, so they outlast a new run.
#[derive(Clone, Copy)]
pub(crate) struct TypedComments {
    /// What their drafts' keys start with.
    prefix: StoredValue<String>,
    pub(super) lines: Memo<Vec<Line>>,
}

impl TypedComments {
    /// `subject` is the task, or the run of one of its candidates.
    pub fn on(subject: &str) -> Self {
        let (drafts, prefix) = (Drafts::current(), StoredValue::new(format!("comment {subject} ")));
        let line = |(rest, _): (String, String)| {
            let (number, path) = rest.split_once(' ')?;
            let number: i64 = number.parse().ok()?;
            Some(Line { path: path.to_owned(), number: number.unsigned_abs() as u32, removed: number < 0 })
        };
        Self {
            prefix,
            lines: Memo::new(move |_| {
                drafts.under(&prefix.read_value()).into_iter().filter_map(line).collect()
            }),
        }
    }

    pub(super) fn key(self, Line { path, number, removed }: &Line) -> String {
        format!("{}{}{number} {path}", self.prefix.read_value(), if *removed { "-" } else { "" })
    }

    pub(super) fn draft(self, line: &Line) -> MessageDraft {
        MessageDraft::new(&self.key(line))
    }
}

impl Line {
    pub fn comment(&self, typed: MessageDraft) -> Comment {
        let (path, attachments) = (Some(self.path.clone()), typed.attachments());
        Comment {
            path,
            line: Some(self.number),
            removed: self.removed,
            attachments,
            ..Comment::general(typed.text.get())
        }
    }
}
