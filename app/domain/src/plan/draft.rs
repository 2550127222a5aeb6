//! A plan as another tool wrote it, faults included.

use serde_json::{Map, Value};

use super::{MOST_EDGES, MOST_STEPS, Warnings, too_large, too_many_edges};
use crate::{Result, text};

/// A file's text, without a byte order mark and with Unix line ends.
pub(super) struct Document<'a> {
    /// Empty for pasted text.
    pub name: &'a str,
    pub text: String,
}

impl Document<'_> {
    /// A line or JSON path, with the file's name if it has one.
    pub(super) fn place(&self, within: impl std::fmt::Display) -> String {
        if self.name.is_empty() { within.to_string() } else { format!("{}, {within}", self.name) }
    }

    pub(super) fn line(&self, number: usize) -> String {
        self.place(format_args!("line {number}"))
    }

    pub(super) fn label(&self) -> &str {
        if self.name.is_empty() { "The text" } else { self.name }
    }

    pub(super) fn folder(&self) -> &str {
        self.name.rsplit_once(['/', '\\']).map_or("", |(folder, _)| folder)
    }

    pub(super) fn file_name(&self) -> &str {
        self.name.rsplit_once(['/', '\\']).map_or(self.name, |(_, name)| name)
    }
}

#[derive(Default)]
pub(super) struct Draft {
    pub title: String,
    pub overview: String,
    pub notes: Map<String, Value>,
    pub entries: Vec<Entry>,
    pub warnings: Warnings,
    links: usize,
}

/// One task. It names others by their ids, which may not exist.
#[derive(Default)]
pub(super) struct Entry {
    pub place: String,
    pub id: String,
    pub title: String,
    /// The parts of the objective below the title. Empty ones are skipped.
    pub details: Vec<String>,
    pub acceptance: Vec<String>,
    pub status: Status,
    pub depends_on: Vec<String>,
    pub parent: Option<String>,
    pub turn: Option<Turn>,
}

/// Where a task stands in a format that implies an order. Tasks of one group may run in parallel.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub group: usize,
    /// False for a task whose stated prerequisites are the whole truth.
    pub waits: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Status {
    #[default]
    Open,
    Finished,
    Cancelled,
}

impl Status {
    /// Goes by the first word, since people write `Done (see the notes)`.
    pub(super) fn read(written: &str, place: &str, warnings: &mut Warnings) -> Self {
        let status = written.to_lowercase().replace(['\'', '’'], "");
        match status.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default() {
            "done" | "complete" | "completed" | "closed" | "finished" | "implemented" => Self::Finished,
            "cancelled" | "canceled" | "wont" | "wontfix" | "wontdo" | "dropped" | "abandoned"
            | "superseded" | "obsolete" | "skipped" => Self::Cancelled,
            "" | "open" | "pending" | "todo" | "to" | "not" | "new" | "draft" | "planned" | "backlog"
            | "ready" | "in" | "active" | "review" | "blocked" | "deferred" | "failed" => Self::Open,
            _ => {
                let written = text::title(written);
                warnings.at(
                    place,
                    format_args!("the status `{written}` is not known, so the task counts as open."),
                );
                Self::Open
            }
        }
    }
}

impl Draft {
    pub(super) fn titled(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Refuses as soon as the plan is too large, without reading the rest.
    pub(super) fn add(&mut self, entry: Entry) -> Result<()> {
        self.links += entry.depends_on.len();
        if entry.id.is_empty() {
            self.warnings.at(&entry.place, "this task has no id, and was left out.");
        } else if self.entries.len() == MOST_STEPS {
            return Err(too_large());
        } else if self.links > MOST_EDGES {
            return Err(too_many_edges());
        } else {
            self.entries.push(entry);
        }
        Ok(())
    }
}

/// A part of an objective under its label, or nothing if it is empty.
pub(super) fn labelled(label: &str, text: &str) -> String {
    if text.trim().is_empty() { String::new() } else { format!("{label}: {}", text.trim()) }
}
