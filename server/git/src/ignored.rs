//! The files that an agent wrote where git ignores them.

use std::collections::VecDeque;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use domain::left_out;

use crate::command::Git;
use crate::listing::paths;
use crate::{Repo, Worktree};

/// Any more new files in ignored folders must be build output.
const MAX_EXAMINED_FILES: usize = 5_000;
const MAX_FILE_BYTES: u64 = 1024 * 1024;

const LIST_IGNORED: [&str; 4] = ["ls-files", "-z", "--ignored", "--exclude-standard"];

/// Drops parent folders. Git lists a folder that holds only ignored files, and then those files too.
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
    let listing = git.args(LIST_IGNORED).args(["--others", "--directory"]).bytes().await?;
    Ok(innermost(paths(&listing)).collect())
}

impl Repo {
    /// What git ignores in the user's checkout. A folder is one entry, with a closing `/`.
    pub async fn ignored(&self) -> Result<Vec<String>> {
        Ok(list_ignored(self.git()).await?.iter().map(|path| path.display().to_string()).collect())
    }
}

impl Worktree {
    /// A folder that holds nothing else is one entry.
    pub async fn ignored(&self) -> Result<Vec<PathBuf>> {
        list_ignored(self.indexed()).await
    }

    /// Stages those of the `ignored` files that the agent added with `git add --force`. Returns the others that it
    /// wrote after `time`, except generated ones.
    pub async fn collect_ignored_files(&self, ignored: &[PathBuf], time: SystemTime) -> Result<Vec<String>> {
        if ignored.is_empty() {
            return Ok(Vec::new());
        }
        // The agent's index is read with the user's settings, never its own. It may be missing or broken.
        let agent_index =
            self.with_index(&self.git_dir.join("index")).args(LIST_IGNORED).args(["--cached"]).bytes().await;
        let mut forced = paths(&agent_index.unwrap_or_default());
        forced.retain(|path| ignored.iter().any(|entry| path.starts_with(entry)) && self.is_plain_file(path));
        add_files(self.indexed(), &forced).await?;

        let mut written = self.handwritten_files(ignored.to_vec(), time).await?;
        written.retain(|path| !forced.iter().any(|it| it == Path::new(path)));
        Ok(written)
    }

    /// The text files at or under `paths` that were written after `time`, except those that a tool generated.
    pub async fn handwritten_files(&self, paths: Vec<PathBuf>, time: SystemTime) -> Result<Vec<String>> {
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

    /// A tree that holds only these files.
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
        // The flag says that a parent folder was moved. A move does not update the times of the files inside.
        let mut pending = VecDeque::from_iter(paths.into_iter().map(|path| (path, false)));
        let mut written = Vec::new();
        for _ in 0..MAX_EXAMINED_FILES {
            let Some((path, was_moved)) = pending.pop_front() else { break };
            let full_path = self.dir.join(path.components().as_path());
            let Ok(found) = full_path.symlink_metadata() else { continue };
            let is_touched = was_moved || has_changed(&found, time);
            if found.is_dir() && left_out::may_hold_work(&path.to_string_lossy()) {
                let was_moved = was_moved || (is_touched && found.modified().is_ok_and(|at| at <= time));
                let inside = full_path.read_dir().into_iter().flatten().flatten();
                pending.extend(inside.map(|entry| (path.join(entry.file_name()), was_moved)));
            } else if found.is_file() && found.len() <= MAX_FILE_BYTES && is_touched {
                written.push(path);
            }
        }
        written
    }
}

/// Uses ctime, which a move or a change of mode also updates.
pub(crate) fn has_changed(file: &Metadata, since: SystemTime) -> bool {
    UNIX_EPOCH + Duration::new(file.ctime() as u64, file.ctime_nsec() as u32) > since
}

async fn add_files(git: Git, files: &[PathBuf]) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    let names = Vec::from_iter(files.iter().flat_map(|path| [path.as_os_str().as_bytes(), b"\0"].concat()));
    git.args(["update-index", "--add", "-z", "--stdin"]).input(names).run().await
}
