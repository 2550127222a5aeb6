//! Transcripts and gate logs, a range of bytes at a time.

use serde::{Deserialize, Serialize};

use crate::{RunId, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct LogQuery {
    pub run: RunId,
    /// A gate's name, or the name of a log in the run's folder. Without it, the transcript.
    pub file: Option<String>,
    /// Read from this byte: 0, or the `end` of an earlier page.
    pub offset: Option<u64>,
    /// Read the page that ends at this byte: the `start` of an earlier page.
    pub before: Option<u64>,
    /// Read the last page.
    pub tail: Option<bool>,
    /// Bytes per page: 64 KiB unless given, and at most 1 MiB.
    pub limit: Option<u64>,
    /// Add sanitised `html` to each entry.
    pub html: Option<bool>,
}

impl LogQuery {
    pub fn of(run: RunId, file: Option<String>) -> Self {
        Self { run, file, offset: None, before: None, tail: None, limit: None, html: None }
    }
}

string_enums! {
    pub enum EntryKind {
        /// The agent's words, in Markdown.
        Message = "message",
        Thought = "thought",
        Tool = "tool",
        /// What a process printed.
        Output = "output",
        /// A remark by the engine.
        Note = "note",
    }
}

camel_case_types! {
    pub struct LogPage {
        pub entries: Vec<LogEntry>,
        pub start: u64,
        pub end: u64,
        pub size: u64,
        /// The run is still going, so the file may grow.
        pub live: bool,
    }

    /// One line of `transcript.jsonl`.
    pub struct LogEntry {
        pub kind: EntryKind,
        pub text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub at: Option<Timestamp>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub tool: Option<ToolCall>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub html: Option<String>,
    }

    pub struct ToolCall {
        pub id: String,
        pub title: String,
        /// pending, in_progress, completed or failed.
        pub status: String,
    }
}

impl LogEntry {
    pub fn new(kind: EntryKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), at: None, tool: None, html: None }
    }
}
