//! Chooses the folder for worktrees. Many tools skip a path that has a dot folder, or break on a space, and the
//! default data directory has one or the other.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use domain::digest;

use crate::atomic_write::write_whole;

/// A file in the data directory that lists each outside folder that has held its worktrees, one per line.
const USED_DIRS_FILE: &str = "worktree-dirs";

pub fn is_plain(path: &Path) -> bool {
    let is_plain = |part: Component| {
        let name = part.as_os_str().to_string_lossy();
        !name.starts_with('.') && name.chars().all(|c| c.is_alphanumeric() || "/._-+@".contains(c))
    };
    path.components().all(is_plain)
}

/// Each data directory gets its own folder, since two of them may have workspaces with the same name.
fn folder_name(data: &Path) -> String {
    digest(data.as_os_str().as_encoded_bytes())[..8].to_owned()
}

/// The folder that holds a folder for each workspace. `chosen` is the user's setting.
pub fn choose(data: &Path, chosen: Option<&Path>) -> Result<PathBuf> {
    let user = rustix::process::getuid().as_raw();
    let in_home =
        std::env::home_dir().and_then(|home| home.canonicalize().ok()).map(|it| it.join("sdlc-worktrees"));
    let parent = match (chosen, in_home.filter(|dir| is_plain(dir))) {
        (Some(chosen), _) => std::path::absolute(chosen)?,
        _ if is_plain(data) => return Ok(data.join("worktrees")),
        (None, Some(in_home)) => in_home,
        (None, None) => PathBuf::from(format!("/var/tmp/sdlc-worktrees-{user}")),
    };
    let make = || -> Result<PathBuf> {
        let own = parent.join(folder_name(data));
        DirBuilder::new().recursive(true).mode(0o700).create(&own)?;
        let guarded = if chosen.is_some() { &own } else { &parent };
        ensure!(guarded.symlink_metadata()?.uid() == user, "it belongs to another user");
        Ok(own.canonicalize()?)
    };
    let root = make().with_context(|| {
        format!("Cannot use {} for worktrees. Name another with --worktree-dir", parent.display())
    })?;
    let mut used = recorded(data);
    if !used.contains(&root) {
        used.push(root.clone());
        write_whole(
            &data.join(USED_DIRS_FILE),
            &String::from_iter(used.iter().map(|dir| format!("{}\n", dir.display()))),
        )?;
    }
    Ok(root)
}

/// The listed folders of this data directory. If it is a copy, the list also has the original's, which are
/// skipped.
fn recorded(data: &Path) -> Vec<PathBuf> {
    let text = fs::read_to_string(data.join(USED_DIRS_FILE)).unwrap_or_default();
    let own = folder_name(data);
    text.lines().map(PathBuf::from).filter(|dir| dir.ends_with(&own)).collect()
}

/// The folders that have held worktrees before `current` did.
pub fn former(data: &Path, current: &Path) -> Vec<PathBuf> {
    recorded(data).into_iter().chain([data.join("worktrees")]).filter(|dir| dir != current).collect()
}
