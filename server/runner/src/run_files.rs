//! Makes a run's folder safe to read once its agent has ended.

use std::path::Path;

use anyhow::Result;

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
