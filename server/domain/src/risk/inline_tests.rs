//! The tests that a Rust source file holds in a `#[cfg(test)]` module.

use super::changed_file::{ChangedFile, Line, Mark};

/// Takes the test module out of `file`. Returns it as a file of its own, if the change touches it.
pub(super) fn split_off(file: &mut ChangedFile) -> Option<ChangedFile> {
    if !file.path().ends_with(".rs") || !file.is_read() {
        return None;
    }
    let is_start = |[attribute, item]: &[Line; 2]| {
        let item = item.text.trim_end();
        attribute.text.trim_end() == "#[cfg(test)]" && item.starts_with("mod ") && item.ends_with('{')
    };
    let start = file.lines.array_windows().position(is_start)?;
    let is_deleted = file.lines[start].mark == Mark::Removed;
    let is_end = |line: &Line| line.text.starts_with('}') && (is_deleted || line.mark != Mark::Removed);
    let end = start + file.lines[start..].iter().position(is_end)?;
    let mut tests =
        ChangedFile { change: file.change.clone(), lines: file.lines.drain(start..=end).collect() };
    for part in [&mut tests, file] {
        (part.change.added, part.change.removed) =
            (part.added().count() as u64, part.removed().count() as u64);
    }
    (tests.change.added + tests.change.removed > 0).then_some(tests)
}
