//! The pictures that an agent or a gate leaves in a run's folder.

use std::path::Path;

use anyhow::Result;

use crate::run_files::{ATTACHMENTS, NESTED_REPOSITORIES};

const MAX_SCREENSHOTS: usize = 50;
const MAX_DEPTH: usize = 3;

/// Their paths in `dir`. Links are not followed, since they could lead to what the sandbox hides.
pub fn screenshots_in(dir: &Path) -> Vec<String> {
    let is_ours = |entry: &walkdir::DirEntry| {
        let own = [ATTACHMENTS, NESTED_REPOSITORIES, domain::too_many_files::KEPT_IN];
        entry.depth() == 1 && own.iter().any(|name| entry.file_name() == *name)
    };
    let walk = walkdir::WalkDir::new(dir).follow_root_links(false).max_depth(MAX_DEPTH).sort_by_file_name();
    let picture = |entry: walkdir::DirEntry| {
        let name = entry.path().strip_prefix(dir).ok()?.to_str()?;
        let is_small = entry.metadata().ok()?.len() <= api::MAX_FILE_BYTES as u64;
        (entry.file_type().is_file() && is_small && api::picture_type(name).is_some())
            .then(|| name.to_owned())
    };
    walk.into_iter()
        .filter_entry(|entry| !is_ours(entry))
        .flatten()
        .filter_map(picture)
        .take(MAX_SCREENSHOTS)
        .collect()
}

/// A name with no folder, which is safe in a URL.
pub(crate) fn flat_name(path: &str) -> String {
    path.replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_")
        .trim_start_matches('-')
        .to_owned()
}

/// Gates may not write the run's folder, which holds their logs. So their pictures are copied there.
pub(crate) fn copy(from: &Path, to: &Path, label: &str) -> Result<()> {
    for name in screenshots_in(from) {
        let mut copy = tempfile::NamedTempFile::new_in(to)?;
        std::io::copy(&mut std::fs::File::open(from.join(&name))?, &mut copy)?;
        copy.persist(to.join(flat_name(&format!("{label}-{name}"))))?;
    }
    Ok(())
}
