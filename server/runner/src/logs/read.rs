//! Reads transcripts and logs. They can be large, so only a range of bytes is read at a time.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::Result;
use api::{EntryKind, LogEntry, LogPage, LogQuery};
use rustix::fs::{Mode, OFlags};

use super::excerpt::TAIL_BYTES;
use super::transcript::{TRANSCRIPT, fold};

const MAX_REPORT_BYTES: usize = 32 * 1024;
const DEFAULT_PAGE_BYTES: u64 = 64 * 1024;
const MAX_PAGE_BYTES: u64 = 1024 * 1024;
const MAX_PLAIN_BYTES: u64 = 16 * 1024 * 1024;
const MAX_LINE_BYTES: u64 = 128 * 1024;

pub fn page(path: &Path, query: &LogQuery, live: bool) -> Result<LogPage> {
    // A run has no log until its first output.
    let Ok(file) = open(path) else {
        return Ok(LogPage { entries: Vec::new(), start: 0, end: 0, size: 0, live });
    };
    let size = file.metadata()?.len();
    let limit = query.limit.unwrap_or(DEFAULT_PAGE_BYTES).clamp(1, MAX_PAGE_BYTES);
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
    let entries = match is_transcript {
        true => fold(text.lines().filter_map(|line| serde_json::from_str(line).ok())),
        false => Vec::from_iter((!text.is_empty()).then(|| LogEntry::new(EntryKind::Output, text))),
    };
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

/// The start of the line that holds byte `at`, if it is within `MAX_LINE_BYTES`.
fn line_start(file: &File, at: u64) -> Result<Option<u64>> {
    let from = at.saturating_sub(MAX_LINE_BYTES);
    let newline = read(file, from, at)?.iter().rposition(|&byte| byte == b'\n');
    Ok(newline.map(|index| from + index as u64 + 1).or((from == 0).then_some(0)))
}

/// The first line end at or after `at`, if it is within `MAX_LINE_BYTES`.
fn line_end(file: &File, at: u64, size: u64) -> Result<Option<u64>> {
    let Some(from) = at.checked_sub(1) else { return Ok(Some(0)) };
    let newline = read(file, from, size.min(from + MAX_LINE_BYTES))?.iter().position(|&byte| byte == b'\n');
    Ok(newline.map(|index| from + index as u64 + 1))
}

/// The agent's last message, or the output of an agent that is a plain command.
pub fn final_message(run_dir: &Path) -> Result<Option<String>> {
    let Ok(file) = open(&run_dir.join(TRANSCRIPT)) else { return Ok(None) };
    let size = file.metadata()?.len();
    let end = String::from_utf8_lossy(&read(&file, size.saturating_sub(MAX_PAGE_BYTES), size)?).into_owned();
    let entries = fold(end.lines().filter_map(|line| serde_json::from_str(line).ok()));
    let last = |kind| entries.iter().rfind(|entry| entry.kind == kind && !entry.text.trim().is_empty());
    Ok(last(EntryKind::Message).or(last(EntryKind::Output)).map(|entry| {
        let text = entry.text.trim();
        match text.floor_char_boundary(text.len().saturating_sub(MAX_REPORT_BYTES)) {
            0 => text.to_owned(),
            start => format!("(The start is cut off here. The transcript has it.)\n\n{}", &text[start..]),
        }
    }))
}

/// A log without its colours. One that is larger than an agent could read loses its end.
pub fn plain_text(log: &Path) -> Result<String> {
    let file = open(log)?;
    let bytes = read(&file, 0, file.metadata()?.len().min(MAX_PLAIN_BYTES))?;
    Ok(without_colours(&String::from_utf8_lossy(&bytes)))
}

pub fn without_colours(text: &str) -> String {
    strip_ansi_escapes::strip_str(text.replace('\t', "    "))
}

pub fn tail(log: &Path) -> Result<String> {
    let file = open(log)?;
    let size = file.metadata()?.len();
    Ok(String::from_utf8_lossy(&read(&file, size.saturating_sub(TAIL_BYTES as u64), size)?).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logs::transcript_lines;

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
