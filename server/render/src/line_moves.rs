//! Follows a line from one version of a file to another.

use similar::{Algorithm, DiffTag};

/// The number that the line has in `new`. `None` if it was changed or removed.
pub fn follow_line(old: &str, new: &str, line: u32) -> Option<u32> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines()));
    let index = (line as usize).checked_sub(1)?;
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(1);
    let operations = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline));
    let kept = operations.iter().find(|it| it.tag() == DiffTag::Equal && it.old_range().contains(&index))?;
    Some((kept.new_range().start + index - kept.old_range().start) as u32 + 1)
}
