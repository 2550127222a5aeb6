//! Transcripts and gate logs are files, and are only ever read by range.

mod live;
mod writer;

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::Result;
use domain::api::{EntryKind, LogEntry, LogPage, LogQuery};
use rustix::fs::{Mode, OFlags};

pub(crate) use live::LiveOutput;
pub(crate) use writer::Writer;

use crate::render;

pub(crate) const TRANSCRIPT: &str = "transcript.jsonl";
const TAIL: usize = 8 * 1024;
const LONGEST_REPORT: usize = 32 * 1024;
const DEFAULT_PAGE: u64 = 64 * 1024;
const LARGEST_PAGE: u64 = 1024 * 1024;
/// With JSON's worst escaping, a transcript line of this much text is shorter than `LONGEST_LINE`.
const LONGEST_ENTRY: usize = 16 * 1024;
const LONGEST_LINE: u64 = 128 * 1024;

/// The lines of `transcript.jsonl` for one entry. A long text is split, so that each line fits in a page.
pub(crate) fn transcript_lines(mut entry: LogEntry) -> Result<String> {
    entry.at = Some(crate::now());
    if let Some(tool) = &mut entry.tool {
        tool.title = domain::text::title(&tool.title);
    }
    let mut lines = String::new();
    loop {
        let rest = entry.text.split_off(entry.text.floor_char_boundary(LONGEST_ENTRY));
        lines.extend([serde_json::to_string(&entry)?, "\n".to_owned()]);
        if rest.is_empty() {
            return Ok(lines);
        }
        entry.text = rest;
    }
}

pub(crate) fn page(path: &Path, query: &LogQuery, live: bool) -> Result<LogPage> {
    // A run has no log until it has said something.
    let Ok(file) = open(path) else {
        return Ok(LogPage { entries: Vec::new(), start: 0, end: 0, size: 0, live });
    };
    let size = file.metadata()?.len();
    let limit = query.limit.unwrap_or(DEFAULT_PAGE).clamp(1, LARGEST_PAGE);
    let (start, end) = match query.before.or((query.tail == Some(true)).then_some(size)) {
        Some(end) => (end.min(size).saturating_sub(limit), end.min(size)),
        None => {
            query.offset.map_or((0, limit.min(size)), |at| (at.min(size), at.saturating_add(limit).min(size)))
        }
    };
    let is_transcript = path.ends_with(TRANSCRIPT);
    let start = line_start(&file, start)?.unwrap_or(start);
    let end = match line_end(&file, end, size)? {
        Some(end) => end,
        // The last line of a transcript may be half written.
        None if is_transcript => line_start(&file, end)?.unwrap_or(end),
        None => end,
    };

    let text = String::from_utf8_lossy(&read(&file, start, end)?).into_owned();
    let mut entries = match is_transcript {
        true => fold(text.lines().filter_map(|line| serde_json::from_str(line).ok())),
        false => Vec::from_iter((!text.is_empty()).then(|| LogEntry::new(EntryKind::Output, text))),
    };
    for entry in entries.iter_mut().filter(|_| query.html == Some(true)) {
        entry.html = Some(match entry.kind {
            EntryKind::Message | EntryKind::Thought => render::markdown_html(&entry.text),
            EntryKind::Tool | EntryKind::Output | EntryKind::Note => render::ansi_html(&entry.text),
        });
    }
    Ok(LogPage { entries, start, end, size, live })
}

/// An agent may write in its run's folder, so a link there is not followed and a pipe is not waited on.
fn open(path: &Path) -> Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

fn read(file: &File, start: u64, end: u64) -> Result<Vec<u8>> {
    let mut bytes = vec![0; end.saturating_sub(start) as usize];
    file.read_exact_at(&mut bytes, start)?;
    Ok(bytes)
}

/// Where the line that holds byte `at` starts, unless that is very far back.
fn line_start(file: &File, at: u64) -> Result<Option<u64>> {
    let from = at.saturating_sub(LONGEST_LINE);
    let newline = read(file, from, at)?.iter().rposition(|&byte| byte == b'\n');
    Ok(newline.map(|index| from + index as u64 + 1).or((from == 0).then_some(0)))
}

/// The first end of a line at or after `at`, unless that is very far on.
fn line_end(file: &File, at: u64, size: u64) -> Result<Option<u64>> {
    let Some(from) = at.checked_sub(1) else { return Ok(Some(0)) };
    let newline = read(file, from, size.min(from + LONGEST_LINE))?.iter().position(|&byte| byte == b'\n');
    Ok(newline.map(|index| from + index as u64 + 1))
}

/// Joins streamed pieces, and keeps the latest state of each tool call in the place of its first.
fn fold(pieces: impl Iterator<Item = LogEntry>) -> Vec<LogEntry> {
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

/// The agent's last message. One that is a plain command has only what it printed.
pub(crate) fn final_message(run_dir: &Path) -> Result<Option<String>> {
    let Ok(file) = open(&run_dir.join(TRANSCRIPT)) else { return Ok(None) };
    let size = file.metadata()?.len();
    let end = String::from_utf8_lossy(&read(&file, size.saturating_sub(LARGEST_PAGE), size)?).into_owned();
    let entries = fold(end.lines().filter_map(|line| serde_json::from_str(line).ok()));
    let last = |kind| entries.iter().rfind(|entry| entry.kind == kind && !entry.text.trim().is_empty());
    Ok(last(EntryKind::Message).or(last(EntryKind::Output)).map(|entry| {
        let text = entry.text.trim();
        match text.floor_char_boundary(text.len().saturating_sub(LONGEST_REPORT)) {
            0 => text.to_owned(),
            start => format!("(The start is cut off here. The transcript has it.)\n\n{}", &text[start..]),
        }
    }))
}

pub(crate) fn tail(log: &Path) -> Result<String> {
    let file = open(log)?;
    let size = file.metadata()?.len();
    Ok(String::from_utf8_lossy(&read(&file, size.saturating_sub(TAIL as u64), size)?).into_owned())
}

/// The end of some output, as evidence for a person and for the next attempt.
/// The worktree's path is taken out: it is gone by the time that anyone reads this, and differs on each run.
pub(crate) fn excerpt(output: &str, worktree: &Path) -> String {
    const MOST_LINES: usize = 80;
    let plain = strip_ansi_escapes::strip_str(output.replace('\t', "    "))
        .replace(&*worktree.to_string_lossy(), ".");
    let lines: Vec<_> = plain.trim_end().lines().collect();
    lines[lines.len().saturating_sub(MOST_LINES)..].join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_in_either_direction_give_back_every_character_once() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join(TRANSCRIPT);
        let said: Vec<_> = (0..40).map(|n| "日本\u{1}".repeat(n * n * 4)).collect();
        let lines = said.iter().map(|text| transcript_lines(LogEntry::new(EntryKind::Output, text)).unwrap());
        std::fs::write(&path, lines.collect::<String>() + r#"{"kind":"output","text":"half writ"#).unwrap();
        let query = LogQuery { limit: Some(5000), ..LogQuery::of("T1-1".parse().unwrap(), None) };
        let text = |page: &LogPage| page.entries.iter().map(|entry| &*entry.text).collect::<String>();

        let mut last = page(&path, &LogQuery { tail: Some(true), ..query.clone() }, false).unwrap();
        let (whole_lines, mut backwards) = (last.end, text(&last));
        while last.start > 0 {
            last = page(&path, &LogQuery { before: Some(last.start), ..query.clone() }, false).unwrap();
            backwards.insert_str(0, &text(&last));
        }
        let (mut offset, mut forwards) = (0, String::new());
        while offset < whole_lines {
            let next = page(&path, &LogQuery { offset: Some(offset), ..query.clone() }, false).unwrap();
            forwards.push_str(&text(&next));
            offset = next.end;
        }
        assert!(forwards == said.concat() && backwards == said.concat());
    }
}
