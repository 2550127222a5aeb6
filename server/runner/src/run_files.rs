//! A run's folder once its agent has ended: making it safe to read, and the record of what its commit left out.

use std::path::Path;

use anyhow::Result;
use api::LeftOut;

const LEFT_OUT: &str = "left-out.json";
pub(crate) const ATTACHMENTS: &str = "attachments";
pub(crate) const NESTED_REPOSITORIES: &str = "nested-repositories";

/// Removes everything that is not a regular file or a folder. An agent can write in its run's folder, and the
/// engine must never follow a link that it left there.
pub fn remove_links(dir: &Path) -> Result<()> {
    for entry in std::fs::read_dir(dir).into_iter().flatten() {
        let entry = entry?;
        match entry.file_type()? {
            kind if kind.is_dir() && entry.file_name() != ".git" => remove_links(&entry.path())?,
            kind if kind.is_dir() || kind.is_file() => {}
            _ => std::fs::remove_file(entry.path())?,
        }
    }
    Ok(())
}

/// The run's row gets this list from the executor's report. The file is for a run that a crash left with none.
pub(crate) fn write_left_out(dir: &Path, left_out: &[LeftOut]) -> Result<()> {
    if left_out.is_empty() {
        std::fs::remove_file(dir.join(LEFT_OUT)).ok();
        return Ok(());
    }
    crate::atomic_write::write_whole(&dir.join(LEFT_OUT), &serde_json::to_string(left_out)?)
}

pub fn read_left_out(dir: &Path) -> Vec<LeftOut> {
    std::fs::read(dir.join(LEFT_OUT))
        .ok()
        .and_then(|json| serde_json::from_slice(&json).ok())
        .unwrap_or_default()
}
