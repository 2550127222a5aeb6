//! A plan as another tool wrote it, before its faults are repaired.

use api::{PlanFile, Result, text};
use domain::plan::{MAX_EDGES, Warnings, too_many_edges};
use serde_json::{Map, Value};

use crate::limits::MAX_STEPS;

/// A file's text, without a byte order mark and with Unix line ends.
pub(crate) struct Document<'a> {
    /// Empty for pasted text.
    pub name: &'a str,
    pub text: String,
}

impl Document<'_> {
    /// A line or JSON path, with the file's name if it has one.
    pub(crate) fn location(&self, within: impl std::fmt::Display) -> String {
        if self.name.is_empty() { within.to_string() } else { format!("{}, {within}", self.name) }
    }

    pub(crate) fn line(&self, number: usize) -> String {
        self.location(format_args!("line {number}"))
    }

    pub(crate) fn lines(&self, numbers: &[usize]) -> String {
        match numbers {
            [only] => self.line(*only),
            _ => self.location(format_args!("lines {}", text::list(numbers))),
        }
    }

    pub(crate) fn label(&self) -> &str {
        if self.name.is_empty() { "The text" } else { self.name }
    }

    pub(crate) fn folder(&self) -> &str {
        self.name.rsplit_once(['/', '\\']).map_or("", |(folder, _)| folder)
    }

    pub(crate) fn file_name(&self) -> &str {
        self.name.rsplit_once(['/', '\\']).map_or(self.name, |(_, name)| name)
    }
}

#[derive(Default)]
pub(crate) struct Draft {
    /// If it is empty, the plan is named after its first task.
    pub title: String,
    pub overview: String,
    pub acceptance: Vec<String>,
    pub notes: Map<String, Value>,
    pub entries: Vec<Entry>,
    pub warnings: Warnings,
    /// See [`domain::plan::Plan::has_stock_steps`].
    pub has_stock_steps: bool,
    /// Whether a task was left out for having no id.
    pub lacks_ids: bool,
    links: usize,
}

/// One task. It names others by their ids, which may not exist.
#[derive(Default)]
pub(crate) struct Entry {
    pub location: String,
    pub id: String,
    pub title: String,
    /// The parts of the objective below the title. Empty ones are skipped.
    pub details: Vec<String>,
    pub acceptance: Vec<String>,
    pub status: Status,
    pub depends_on: Vec<String>,
    pub parent: Option<String>,
    pub position: Option<Position>,
}

/// A task's position in a format that implies an order. Tasks of one group may run in parallel.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub group: usize,
    /// Whether it waits for the group before. False if it states all its prerequisites itself.
    pub waits: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Status {
    #[default]
    Open,
    Finished,
    Cancelled,
}

impl Status {
    /// Reads only the first word, since people write `Done (see the notes)`.
    pub(crate) fn parse(written: &str) -> Option<Self> {
        let status = written.to_lowercase().replace(['\'', '’'], "");
        match status.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default() {
            "done" | "complete" | "completed" | "closed" | "finished" | "implemented" | "resolved"
            | "fixed" => Some(Self::Finished),
            "cancelled" | "canceled" | "wont" | "wontfix" | "wontdo" | "dropped" | "abandoned"
            | "superseded" | "obsolete" | "skipped" | "duplicate" | "declined" => Some(Self::Cancelled),
            "" | "open" | "pending" | "todo" | "to" | "not" | "new" | "draft" | "planned" | "backlog"
            | "ready" | "in" | "active" | "review" | "blocked" | "deferred" | "failed" | "triage"
            | "reopened" | "selected" => Some(Self::Open),
            // Jira's own statuses in Spanish.
            "finalizada" => Some(Self::Finished),
            "por" | "tareas" | "en" => Some(Self::Open),
            _ => None,
        }
    }

    pub(crate) fn read(written: &str, location: &str, warnings: &mut Warnings) -> Self {
        Self::parse(written).unwrap_or_else(|| {
            let written = text::title(written);
            warnings.at(
                location,
                format_args!("the status `{written}` is not known, so the task counts as open."),
            );
            Self::Open
        })
    }
}

impl Draft {
    pub(crate) fn titled(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Refuses as soon as the plan is too large, without reading the rest.
    pub(crate) fn add(&mut self, entry: Entry) -> Result<()> {
        self.links += entry.depends_on.len();
        if entry.id.is_empty() {
            self.lacks_ids = true;
            self.warnings.at(&entry.location, "this task has no id, and was left out.");
        } else if self.entries.len() == MAX_STEPS {
            return Err(PlanFile::too_large());
        } else if self.links > MAX_EDGES {
            return Err(too_many_edges());
        } else {
            self.entries.push(entry);
        }
        Ok(())
    }
}

/// A part of an objective under its label, or nothing if it is empty.
pub(crate) fn labelled(label: &str, text: &str) -> String {
    if text.trim().is_empty() { String::new() } else { format!("{label}: {}", text.trim()) }
}
