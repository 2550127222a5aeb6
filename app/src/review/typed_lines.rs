//! The lines of a diff at which a comment or an edit is being typed.

use api::{DiffRow, RunId};
use leptos::prelude::*;

use crate::browser;
use crate::drafts::Drafts;

#[derive(Clone, PartialEq, Hash)]
pub(super) struct Line {
    /// The run whose diff showed it. In a later run, its number may belong to another line.
    pub run: RunId,
    pub path: String,
    pub number: u32,
    /// `number` counts in the file as it was before the change.
    pub removed: bool,
    pub text: String,
}

impl Line {
    pub fn of(row: &DiffRow, run: RunId, path: String) -> Option<Self> {
        Some(Self {
            run,
            path,
            number: row.new.or(row.old)?,
            removed: row.new.is_none(),
            text: row.text.clone(),
        })
    }

    fn place(&self) -> String {
        format!("{}{} {}", if self.removed { "-" } else { "" }, self.number, self.path)
    }

    fn from_key(key: &str) -> Option<Self> {
        let (place, text) = key.rsplit_once('\n')?;
        let (run, place) = place.split_once(' ')?;
        let (number, path) = place.split_once(' ')?;
        Some(Self {
            run: run.parse().ok()?,
            path: path.to_owned(),
            number: number.trim_start_matches('-').parse().ok()?,
            removed: number.starts_with('-'),
            text: text.to_owned(),
        })
    }

    fn reads_like(&self, other: &Self) -> bool {
        (self.number, self.removed, &self.path, &self.text)
            == (other.number, other.removed, &other.path, &other.text)
    }
}

/// They belong to the task and not to one run, so they outlast a new run.
#[derive(Clone, Copy)]
pub(crate) struct TypedLines {
    drafts: Drafts,
    /// What their drafts' keys start with.
    prefix: StoredValue<String>,
    pub(super) lines: Memo<Vec<Line>>,
}

impl TypedLines {
    pub fn under(prefix: String) -> Self {
        let (drafts, prefix) = (Drafts::current(), StoredValue::new(prefix));
        let lines = Memo::new(move |_| {
            drafts.under(&prefix.read_value()).iter().filter_map(|(key, _)| Line::from_key(key)).collect()
        });
        Self { drafts, prefix, lines }
    }

    pub(super) fn key(self, line: &Line) -> String {
        format!("{}{} {}\n{}", self.prefix.read_value(), line.run, line.place(), line.text)
    }

    pub(super) fn text(self, line: &Line) -> String {
        self.drafts.get(&self.key(line)).unwrap_or_default()
    }

    pub(super) fn box_id(self, line: &Line) -> String {
        (self.prefix.get_value() + &line.place()).replace(' ', "_")
    }

    /// What was begun at the `shown` line, in its run or in an earlier one that had the same text there.
    pub(super) fn at(self, shown: &Line) -> Option<Line> {
        self.lines.read().iter().find(|begun| begun.reads_like(shown)).cloned()
    }

    pub(super) fn begin(self, line: &Line, text: &str) {
        if self.at(line).is_none() {
            self.drafts.update(&self.key(line), |_| Some(text.to_owned()));
        }
        browser::focus(self.box_id(line));
    }

    pub(super) fn discard(self, line: &Line) {
        self.drafts.update(&self.key(line), |_| None);
    }
}
