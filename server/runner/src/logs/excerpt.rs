//! The end of a command's output, as the evidence of a failure.

use std::path::Path;

/// How much of the end of a log is read for an excerpt.
pub(crate) const TAIL_BYTES: usize = 8 * 1024;

/// The last lines of `output`, for a person and for the next attempt. The worktree's path is removed, since it
/// differs on each run and is gone by the time that anyone reads this.
pub fn excerpt(output: &str, worktree: &Path) -> String {
    const MAX_LINES: usize = 80;
    let plain = strip_ansi_escapes::strip_str(output.replace('\t', "    "))
        .replace(&*worktree.to_string_lossy(), ".");
    let lines: Vec<_> = plain.trim_end().lines().collect();
    lines[lines.len().saturating_sub(MAX_LINES)..].join("\n")
}
