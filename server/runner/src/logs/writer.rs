//! Writes a log up to a limit. Beyond it only the end is kept, since that is where a failure shows.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use api::{EntryKind, LogEntry};
use rustix::fs::{Mode, OFlags};

use super::excerpt::TAIL_BYTES;
use super::live::LiveOutput;
use super::transcript::{TRANSCRIPT, transcript_lines};

const MAX_LOG_BYTES: usize = 128 * 1024 * 1024;
const KEPT_END_BYTES: usize = 256 * 1024;
const CUT_NOTICE: &str =
    "This log passed 128 MiB. What follows is only its end, which is added when the output stops.";

pub struct Writer {
    file: File,
    is_transcript: bool,
    bytes_left: usize,
    is_cut: bool,
    /// The latest writes, and their size.
    end: (VecDeque<String>, usize),
    live: Option<LiveOutput>,
}

impl Writer {
    /// Never writes through a link, which an agent may have put in its run's folder.
    pub fn create(path: &Path) -> Result<Self> {
        std::fs::remove_file(path).ok();
        let file = File::create_new(path).with_context(|| format!("Cannot write {}", path.display()))?;
        Self::from_file(file, path)
    }

    /// Appends to a transcript, which an earlier server may have begun.
    pub fn go_on(path: &Path) -> Result<Self> {
        let flags = OFlags::WRONLY | OFlags::APPEND | OFlags::CREATE | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let file = rustix::fs::open(path, flags, Mode::from_raw_mode(0o666));
        Self::from_file(file.with_context(|| format!("Cannot write {}", path.display()))?.into(), path)
    }

    fn from_file(file: File, path: &Path) -> Result<Self> {
        let bytes_left = MAX_LOG_BYTES.saturating_sub(file.metadata()?.len() as usize);
        Ok(Self {
            file,
            is_transcript: path.ends_with(TRANSCRIPT),
            bytes_left,
            is_cut: false,
            end: Default::default(),
            live: None,
        })
    }

    /// From now on, also copies the output to `live`, as that of `step`.
    pub fn show(&mut self, live: Option<&LiveOutput>, step: String) {
        self.live = live.cloned();
        self.live.iter().for_each(|live| live.set_step(Some(step.clone())));
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        self.live.iter().for_each(|live| live.write(text));
        if !self.is_cut && text.len() > self.bytes_left {
            let marker = match self.is_transcript {
                true => transcript_lines(LogEntry::new(EntryKind::Note, CUT_NOTICE))?,
                false => format!("\n[{CUT_NOTICE}]\n"),
            };
            self.file.write_all(marker.as_bytes())?;
            (self.is_cut, self.end) = (true, Default::default());
        }
        if !self.is_cut {
            self.file.write_all(text.as_bytes()).context("Cannot write a log")?;
            self.bytes_left -= text.len();
        }
        let (pieces, size) = &mut self.end;
        pieces.push_back(text.to_owned());
        *size += text.len();
        while let Some(oldest) = pieces.pop_front_if(|oldest| *size - oldest.len() > KEPT_END_BYTES) {
            *size -= oldest.len();
        }
        Ok(())
    }

    pub fn tail(&self) -> String {
        let mut end: String = self.end.0.iter().map(String::as_str).collect();
        end.split_off(end.floor_char_boundary(end.len().saturating_sub(TAIL_BYTES)))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        for piece in self.end.0.iter().filter(|_| self.is_cut) {
            self.file.write_all(piece.as_bytes()).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_that_is_too_long_keeps_its_start_and_its_end_and_says_so() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("gate-1.log");
        let mut log = Writer::create(&path).unwrap();
        log.bytes_left = 20;
        (0..100_000).for_each(|line| log.write(&format!("line {line}\n")).unwrap());
        assert!(log.tail().ends_with("line 99999\n"));
        drop(log);
        let text = std::fs::read_to_string(path).unwrap();
        assert!(text.starts_with(&format!("line 0\nline 1\n\n[{CUT_NOTICE}]\nline 7")), "{}", &text[..200]);
        assert!(text.ends_with("line 99999\n") && text.len() < KEPT_END_BYTES + 200);
    }
}
