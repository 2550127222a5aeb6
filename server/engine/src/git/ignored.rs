//! The files that an agent wrote where git ignores them.

use std::collections::VecDeque;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use domain::left_out;

use super::listing::paths;
use super::{Git, Repo, Worktree};

/// More new files than this in ignored folders are a build's.
const MOST_EXAMINED: usize = 5_000;
const LARGEST_FILE: u64 = 1024 * 1024;

const IGNORED: [&str; 4] = ["ls-files", "-z", "--ignored", "--exclude-standard"];

/// Git also lists each folder that holds nothing but what is ignored, just before that.
fn innermost(listed: Vec<PathBuf>) -> impl Iterator<Item = PathBuf> {
    let mut listed = listed.into_iter().peekable();
    std::iter::from_fn(move || {
        loop {
            let path = listed.next()?;
            if listed.peek().is_none_or(|next| !next.starts_with(&path)) {
                return Some(path);
            }
        }
    })
}

async fn list_ignored(git: Git) -> Result<Vec<PathBuf>> {
    let listing = git.args(IGNORED).args(["--others", "--directory"]).bytes().await?;
    Ok(innermost(paths(&listing)).collect())
}

impl Repo {
    /// What git ignores in the user's checkout. A folder is one entry, with a closing `/`.
    pub async fn ignored(&self) -> Result<Vec<String>> {
        Ok(list_ignored(self.git()).await?.iter().map(|path| path.display().to_string()).collect())
    }
}

impl Worktree {
    /// Stages the ignored files that the agent added with `git add --force`. Returns the others that it wrote
    /// after `time`, as far as they look like its own work.
    pub async fn sort_ignored_files(&self, time: SystemTime) -> Result<Vec<String>> {
        let ignored = list_ignored(self.indexed()).await?;
        if ignored.is_empty() {
            return Ok(Vec::new());
        }
        // Only its index is read, with the user's settings. It may be missing or broken.
        let theirs =
            self.with_index(&self.git_dir.join("index")).args(IGNORED).args(["--cached"]).bytes().await;
        let mut forced = paths(&theirs.unwrap_or_default());
        forced.retain(|path| ignored.iter().any(|entry| path.starts_with(entry)) && self.is_plain_file(path));
        add_files(self.indexed(), &forced).await?;

        let mut written = self.written_by_hand(ignored, time).await?;
        written.retain(|path| !forced.iter().any(|it| it == Path::new(path)));
        Ok(written)
    }

    /// The text files at or under `paths` that were written after `time`, less those that are plainly a tool's.
    pub async fn written_by_hand(&self, paths: Vec<PathBuf>, time: SystemTime) -> Result<Vec<String>> {
        let is_text =
            |path: &PathBuf| std::fs::read(self.dir.join(path)).is_ok_and(|bytes| !bytes.contains(&0));
        let written = self.written_since(paths, time).into_iter().filter(is_text);
        let written = Vec::from_iter(written.filter_map(|path| path.into_os_string().into_string().ok()));
        if written.is_empty() {
            return Ok(written);
        }
        let tracked = self.indexed().args(["ls-files", "-z"]).text().await?;
        Ok(left_out::handwritten(written, &Vec::from_iter(tracked.split_terminator('\0'))))
    }

    /// These files alone, as a tree.
    pub async fn tree_of(&self, files: &[String]) -> Result<String> {
        let scratch = self.scratch_dir()?;
        let git = || self.with_index(&scratch.path().join("index"));
        add_files(git(), &Vec::from_iter(files.iter().map(PathBuf::from))).await?;
        git().args(["write-tree"]).text().await
    }

    fn is_plain_file(&self, path: &Path) -> bool {
        !self.is_behind_link(path) && self.dir.join(path).is_file()
    }

    fn written_since(&self, paths: Vec<PathBuf>, time: SystemTime) -> Vec<PathBuf> {
        // Each with whether a folder that holds it was moved, which leaves the times of its files as they were.
        let mut pending = VecDeque::from_iter(paths.into_iter().map(|path| (path, false)));
        let mut written = Vec::new();
        for _ in 0..MOST_EXAMINED {
            let Some((path, was_moved)) = pending.pop_front() else { break };
            let whole = self.dir.join(path.components().as_path());
            let Ok(found) = whole.symlink_metadata() else { continue };
            let is_touched = was_moved || has_changed(&found, time);
            if found.is_dir() && left_out::may_hold_work(&path.to_string_lossy()) {
                let was_moved = was_moved || (is_touched && found.modified().is_ok_and(|at| at <= time));
                let inside = whole.read_dir().into_iter().flatten().flatten();
                pending.extend(inside.map(|entry| (path.join(entry.file_name()), was_moved)));
            } else if found.is_file() && found.len() <= LARGEST_FILE && is_touched {
                written.push(path);
            }
        }
        written
    }
}

/// By the time of its last change of any kind, which a move or a new mode sets too.
pub(super) fn has_changed(file: &Metadata, since: SystemTime) -> bool {
    UNIX_EPOCH + Duration::new(file.ctime() as u64, file.ctime_nsec() as u32) > since
}

async fn add_files(git: Git, files: &[PathBuf]) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    let names = Vec::from_iter(files.iter().flat_map(|path| [path.as_os_str().as_bytes(), b"\0"].concat()));
    git.args(["update-index", "--add", "-z", "--stdin"]).input(names).run().await
}
