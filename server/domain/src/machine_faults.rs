//! Failures that are the machine's and not the change's: a full disk, or no file handles left.

use std::time::Duration;

/// With less than this free, nothing can be relied on to be written.
pub const FULL_BYTES: u64 = 1024 * 1024;
/// With less than this free, a build can fill the disk and free it again as it fails.
const LOW_BYTES: u64 = 1024 * 1024 * 1024;
/// With room on the disk, the words may be a test's own. So they are believed only this often for one task.
const MAX_UNCONFIRMED: u32 = 3;

const SIGNS: [(&str, &str); 6] = [
    ("no space left on device", DISK),
    ("enospc", DISK),
    ("disk is full", DISK),
    ("disk quota exceeded", DISK),
    ("too many open files", "The machine has run out of file handles"),
    ("cannot allocate memory", "The machine has run out of memory"),
];
pub const DISK: &str = "The disk is full";

/// The fault behind a failure with this `output`, if any. `earlier` counts the faults that the same task has met.
pub fn behind(output: &str, free_bytes: u64, earlier: u32) -> Option<&'static str> {
    let output = output.to_lowercase();
    let named = SIGNS.into_iter().find(|(sign, _)| output.contains(sign)).map(|(_, fault)| fault);
    let is_believed = |&fault: &&str| earlier < MAX_UNCONFIRMED || (fault == DISK && free_bytes < LOW_BYTES);
    if free_bytes < FULL_BYTES { Some(DISK) } else { named.filter(is_believed) }
}

/// How long nothing starts, unless space is freed first: 2 s, and four times as long after each further fault.
pub fn pause(earlier: u32) -> Duration {
    Duration::from_secs((2 << (2 * earlier.min(5))).min(600))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_alone_are_believed_for_a_while_and_a_full_disk_always() {
        let output = "write: No space left on device";
        assert_eq!([2, 3].map(|earlier| behind(output, u64::MAX, earlier)), [Some(DISK), None]);
        assert_eq!(behind(output, LOW_BYTES / 2, 50), Some(DISK));
        assert_eq!([0, LOW_BYTES / 2].map(|free| behind("expected 2, got 3", free, 0)), [Some(DISK), None]);
    }
}
