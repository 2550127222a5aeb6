//! Writes a file atomically.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

/// A reader sees the old content or the new, never a part. A new file is private, and an existing one keeps its
/// mode.
pub fn write_whole(path: &Path, content: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
    let write = || -> Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().context("the path has no parent")?)?;
        file.write_all(content.as_ref())?;
        if let Ok(old) = fs::metadata(path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("Cannot write {}", path.display()))
}
