//! The format of `transcript.jsonl`: one entry, or one streamed piece of an entry, per line.

use anyhow::Result;
use api::{EntryKind, LogEntry};

pub const TRANSCRIPT: &str = "transcript.jsonl";
/// Even with JSON's worst escaping, a line with this much text stays under the reader's `MAX_LINE_BYTES`.
const MAX_ENTRY_BYTES: usize = 16 * 1024;

/// The lines of `transcript.jsonl` for one entry. A long text is split, so that each line fits in a page.
pub fn transcript_lines(mut entry: LogEntry) -> Result<String> {
    entry.at = Some(crate::now());
    if let Some(tool) = &mut entry.tool {
        tool.title = api::text::title(&tool.title);
    }
    let mut lines = String::new();
    loop {
        let rest = entry.text.split_off(entry.text.floor_char_boundary(MAX_ENTRY_BYTES));
        lines.extend([serde_json::to_string(&entry)?, "\n".to_owned()]);
        if rest.is_empty() {
            return Ok(lines);
        }
        entry.text = rest;
    }
}

/// Joins streamed pieces, and keeps the latest state of each tool call in the place of its first.
pub(crate) fn fold(pieces: impl Iterator<Item = LogEntry>) -> Vec<LogEntry> {
    let mut entries: Vec<LogEntry> = Vec::new();
    for piece in pieces {
        let id = |entry: &LogEntry| entry.tool.as_ref().map(|tool| tool.id.clone());
        let is_streamed = !matches!(piece.kind, EntryKind::Tool | EntryKind::Note);
        if let Some(call) =
            id(&piece).and_then(|call| entries.iter_mut().rfind(|e| id(e).as_ref() == Some(&call)))
        {
            *call = piece;
        } else if let Some(last) = entries.last_mut().filter(|last| is_streamed && last.kind == piece.kind) {
            last.text.push_str(&piece.text);
        } else {
            entries.push(piece);
        }
    }
    entries
}
