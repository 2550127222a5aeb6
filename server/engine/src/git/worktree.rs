//! A detached worktree in the data directory.
//!
//! An agent can rewrite the `.git` file, the index and HEAD. So every command names the git directory
//! outright, and snapshots use an index of their own.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use domain::CommitId;
use serde::{Deserialize, Serialize};
use tokio::fs;
use tokio_util::sync::CancellationToken;

use super::{Git, Repo};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Worktree {
    pub dir: PathBuf,
    pub(super) git_dir: PathBuf,
    pub start: CommitId,
    /// The `.gitattributes` under which its files were written.
    #[serde(default)]
    pub(super) attributes: String,
}

impl Repo {
    pub async fn add_worktree(
        &self,
        dir: &Path,
        start: &CommitId,
        stop: &CancellationToken,
    ) -> Result<Worktree> {
        let turn = self.worktree_list.lock().await;
        let add = self.git().args(["worktree", "add", "--force", "--detach", "--no-checkout"]);
        add.args([dir]).args([&**start]).run().await?;
        drop(turn);
        let git_dir = Git::new(dir).args(["rev-parse", "--absolute-git-dir"]).text().await?.into();
        let mut worktree =
            Worktree { dir: dir.to_owned(), git_dir, start: start.clone(), attributes: String::new() };
        fs::remove_dir_all(worktree.git_dir.join("logs")).await.ok();
        worktree.check_out(stop).await?;
        worktree.attributes = worktree.list().await?.attributes;
        Ok(worktree)
    }

    /// The worktrees in `parent` that git knows of, whether or not their directories still exist.
    pub async fn worktrees_in(&self, parent: &Path) -> Result<Vec<PathBuf>> {
        let _turn = self.worktree_list.lock().await;
        let listing = self.git().args(["worktree", "list", "--porcelain", "-z"]).text().await?;
        let dirs = listing.split('\0').filter_map(|field| field.strip_prefix("worktree ")).map(PathBuf::from);
        Ok(dirs.filter(|dir| dir.parent() == Some(parent)).collect())
    }

    /// `git worktree prune` is not used, since it would also forget the user's worktrees on unmounted disks.
    pub async fn remove_worktree(&self, dir: &Path) {
        if let Err(error) = fs::remove_dir_all(dir).await
            && dir.exists()
        {
            tracing::warn!("Cannot remove {}: {error}", dir.display());
        }
        let _turn = self.worktree_list.lock().await;
        // Fails only when git does not know the directory, and then there is nothing to do.
        self.git().args(["worktree", "remove", "--force", "--force"]).args([dir]).run().await.ok();
    }
}

impl Worktree {
    pub(super) fn git(&self) -> Git {
        Git::new(&self.dir).env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.dir)
    }

    pub(super) fn own_index(&self) -> PathBuf {
        self.git_dir.join("sdlc-index")
    }

    pub(super) fn with_index(&self, index: &Path) -> Git {
        self.git().env("GIT_INDEX_FILE", index)
    }

    pub(super) fn indexed(&self) -> Git {
        self.with_index(&self.own_index())
    }

    /// It may have to download large files or submodules, so it can be stopped.
    pub(super) async fn check_out(&self, stop: &CancellationToken) -> Result<()> {
        // The user's sparse checkout would be inherited, and gates must see the whole tree.
        let read =
            ["read-tree", "--reset", "-u", "--no-sparse-checkout", "--no-recurse-submodules", &self.start];
        self.indexed().args(read).run_until(stop).await?;
        self.copy_index_to(&self.git_dir.join("index"))?;
        if self.dir.join(".gitmodules").exists() {
            Git::new(&self.dir)
                .args(["submodule", "update", "--init", "--recursive"])
                .run_until(stop)
                .await?;
        }
        Ok(())
    }

    /// Git trusts an entry's file times unless the index is as old as they are, so a copy must be no newer.
    pub(super) fn copy_index_to(&self, copy: &Path) -> Result<()> {
        std::fs::copy(self.own_index(), copy)?;
        let written = self.own_index().metadata()?.modified()?;
        Ok(std::fs::File::options().write(true).open(copy)?.set_modified(written)?)
    }

    /// Makes `start` the starting commit. Untracked files, such as installed dependencies, stay.
    pub async fn move_to(&mut self, start: &CommitId, stop: &CancellationToken) -> Result<()> {
        self.start = start.clone();
        self.git().args(["update-ref", "--no-deref", "HEAD", start]).run().await?;
        self.check_out(stop).await
    }

    /// The starting tree, changed as `after` differs from `before`. This leaves out what setup made and the agent
    /// did not touch. The files in `without`, which came from `origin`, are left out even where they were moved.
    pub async fn replay(
        &self,
        before: &str,
        after: &str,
        origin: &Repo,
        without: &[String],
    ) -> Result<String> {
        if before == &*self.start && without.is_empty() {
            return Ok(after.to_owned());
        }
        // An empty one holds no secret, and looks like any other empty file.
        let has_content = |name| origin.root.join(name).metadata().is_ok_and(|file| file.len() > 0);
        let gone: Vec<_> =
            without.iter().filter(|&name| !self.dir.join(name).exists() && has_content(name)).collect();
        let moved = match gone.is_empty() {
            true => String::new(),
            false => origin.git().args(["hash-object", "--"]).args(gone).text().await?,
        };
        let changes =
            self.git().args(["diff-tree", "-r", "-z", "--no-renames", before, after]).bytes().await?;
        let fields: Vec<_> = changes.split(|&byte| byte == 0).collect();
        let mut entries = Vec::new();
        for [record, path] in fields.as_chunks().0 {
            // `:old-mode new-mode old-id new-id status`. A new mode of zero removes the path.
            let record: Vec<_> = record.split(|&byte| byte == b' ').collect();
            if let [_, mode, _, id, _] = record[..]
                && without.iter().all(|skipped| Path::new(skipped) != OsStr::from_bytes(path))
                && moved.lines().all(|blob| blob.as_bytes() != id)
            {
                entries.extend([mode, b" ", id, b"\t", path, b"\0"].concat());
            }
        }
        let scratch = tempfile::tempdir_in(&self.git_dir)?;
        let git = || self.with_index(&scratch.path().join("index"));
        git().args(["read-tree", &self.start]).run().await?;
        git().args(["update-index", "-z", "--index-info"]).input(entries).run().await?;
        git().args(["write-tree"]).text().await
    }

    /// The tips of whatever HEAD has pointed at beyond the start.
    pub async fn stray_commits(&self) -> Result<Vec<CommitId>> {
        let head = fs::read_to_string(self.git_dir.join("HEAD")).await.unwrap_or_default();
        if head.trim() == &*self.start && !self.git_dir.join("logs").exists() {
            return Ok(Vec::new());
        }
        // The reflog cannot be read through a HEAD that is unborn, as after `checkout --orphan`.
        fs::remove_file(self.git_dir.join("HEAD.lock")).await.ok();
        self.git().args(["update-ref", "--no-deref", "HEAD", &self.start]).run().await?;
        let visited = self.git().args(["rev-list", "--walk-reflogs", "HEAD", "--"]).text().await?;
        let mut visited: Vec<_> = visited.lines().collect();
        visited.sort_unstable();
        visited.dedup();
        if visited.len() < 2 {
            return Ok(Vec::new());
        }
        let tips = self.git().args(["merge-base", "--independent"]).args(visited).text().await?;
        Ok(tips.lines().filter(|tip| **tip != *self.start).map(|tip| CommitId(tip.to_owned())).collect())
    }
}
