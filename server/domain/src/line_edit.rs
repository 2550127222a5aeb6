//! Applies a reviewer's edit of one line to a file's bytes.

use api::{Error, LineEdit, Result};

/// The new lines get the line ending of the old one, and no other byte changes.
pub fn apply(content: &[u8], LineEdit { path, line, old, new, .. }: &LineEdit) -> Result<Vec<u8>> {
    let mut lines = Vec::from_iter(content.split_inclusive(|&byte| byte == b'\n'));
    let index = (*line as usize).wrapping_sub(1);
    let whole = lines.get(index).and_then(|bytes| std::str::from_utf8(bytes).ok());
    let Some(whole) = whole.filter(|whole| bare(whole) == bare(old)) else {
        return Err(Error::refused(format!(
            "Line {line} of {path} is not the text that was shown, or is not UTF-8. Take the task over to edit it."
        )));
    };
    if bare(whole) == new {
        return Err(Error::bad_request("The line is the same as before. Change it, or discard the edit."));
    }
    let (start, rest) = whole.split_at(whole.len() - whole.trim_start_matches('\u{feff}').len());
    let ending = &rest[bare(whole).len()..];
    let between =
        if ending == "\r\n" || lines[0].ends_with(b"\r\n") && ending.is_empty() { "\r\n" } else { "\n" };
    let replacement = match Vec::from_iter(new.trim_start_matches('\u{feff}').lines()) {
        new if new.is_empty() => start.to_owned(),
        new => format!("{start}{}{ending}", new.join(between)),
    };
    lines[index] = replacement.as_bytes();
    Ok(lines.concat())
}

fn bare(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n'])
}

#[cfg(test)]
mod tests {
    use api::{CommitId, TaskId};

    use super::*;

    fn edited(content: &[u8], line: u32, old: &str, new: &str) -> Result<Vec<u8>> {
        let [reviewer, path, old, new] = ["Grace", "a.txt", old, new].map(str::to_owned);
        apply(
            content,
            &LineEdit { task_id: TaskId(1), commit: CommitId(String::new()), reviewer, path, line, old, new },
        )
    }

    #[test]
    fn the_file_keeps_its_endings_its_mark_and_its_other_bytes() {
        assert_eq!(edited(b"a\r\nb\r\n\xe9", 2, "b", "c\nd").unwrap(), b"a\r\nc\r\nd\r\n\xe9");
        assert_eq!(edited("\u{feff}a\nb".as_bytes(), 1, "a", "c").unwrap(), "\u{feff}c\nb".as_bytes());
        assert_eq!(edited(b"a\nb", 2, "b", "c").unwrap(), b"a\nc");
        assert_eq!(edited(b"a\nb\n", 1, "a", "").unwrap(), b"b\n");
    }

    #[test]
    fn a_line_that_was_not_shown_is_refused() {
        for (line, old) in [(0, "a"), (1, "b"), (2, "\u{fffd}"), (3, "")] {
            assert!(edited(b"a\n\xe9\n", line, old, "c").is_err(), "{line}");
        }
    }
}
