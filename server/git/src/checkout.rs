//! Makes worktrees, checks commits out in them, and removes them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use api::CommitId;
use tokio::fs;
use tokio_util::sync::CancellationToken;

use crate::file_system::FileSystem;
use crate::listing::Listing;
use crate::worktree::remove;
use crate::{Contents, Repo, Stopped, Worktree};

/// About 5,000 files.
const LARGE_INDEX_BYTES: u64 = 400_000;

impl Repo {
    pub async fn add_worktree(
        &self,
        dir: &Path,
        start: &CommitId,
        stop: &CancellationToken,
    ) -> Result<(Worktree, Contents)> {
        self.create_worktree(dir, self.private_dir(dir), start, stop).await
    }

    pub(crate) async fn create_worktree(
        &self,
        dir: &Path,
        private_dir: PathBuf,
        start: &CommitId,
        stop: &CancellationToken,
    ) -> Result<(Worktree, Contents)> {
        // Otherwise creating `private_dir` would recreate part of a repository that was deleted.
        anyhow::ensure!(self.git_dir.is_dir(), "{} no longer exists", self.git_dir.display());
        fs::create_dir_all(dir).await?;
        fs::create_dir_all(&private_dir).await?;
        let mut worktree = Worktree {
            dir: dir.to_owned(),
            git_dir: dir.join(".git"),
            private_dir,
            start: start.clone(),
            attributes: String::new(),
            skipped: Vec::new(),
            submodules: Vec::new(),
            file_system: FileSystem::of(dir)?,
            repo_dir: self.git_dir.clone(),
        };
        let listing = worktree.check_out(self, stop).await?;
        worktree.attributes.clone_from(&listing.attributes);
        let contents = worktree.check_out_submodules(self, listing, stop).await?;
        Ok((worktree, contents))
    }

    pub async fn remove_worktree(&self, dir: &Path) {
        for dir in [dir.to_owned(), self.private_dir(dir)] {
            if let Err(error) = remove(&dir).await {
                tracing::warn!("Cannot remove {}: {error}", dir.display());
            }
        }
    }

    /// The linked worktrees in `parent`, which earlier releases made, whether or not their folders still exist.
    pub async fn linked_worktrees_in(&self, parent: &Path) -> Result<Vec<PathBuf>> {
        let listing = self.git().args(["worktree", "list", "--porcelain", "-z"]).text().await?;
        let dirs = listing.split('\0').filter_map(|field| field.strip_prefix("worktree ")).map(PathBuf::from);
        Ok(dirs.filter(|dir| dir.parent() == Some(parent)).collect())
    }

    /// `git worktree prune` is not used, since it would also forget the user's worktrees on unmounted disks.
    pub async fn forget_linked_worktree(&self, dir: &Path) -> Result<()> {
        self.git().args(["worktree", "remove", "--force", "--force"]).args([dir]).run().await
    }
}

impl Worktree {
    /// Writes the files of `start`, and a new git directory. It takes `stop` because a filter may download large
    /// files.
    pub(crate) async fn check_out(&self, repo: &Repo, stop: &CancellationToken) -> Result<Listing> {
        // This comes first, since a filter may look for its key under `.git`.
        self.begin_own_git_dir(repo).await?;
        let files = async {
            let listing = match self.write_changed_files(stop).await? {
                Some(listing) => listing,
                None => {
                    Listing { missing_parts: self.read_tree("--reset", stop).await?, ..self.list().await? }
                }
            };
            self.copy_index_to(&self.git_dir.join("index")).map(|()| listing)
        };
        let (listing, filled) = tokio::join!(files, self.fill_own_git_dir(repo));
        filled.and(listing)
    }

    /// The quick way in a large worktree that nobody has edited. `read-tree --reset` looks at one file after another,
    /// while `diff-files` looks at them on all cores. `None` if the usual way is needed.
    async fn write_changed_files(&self, stop: &CancellationToken) -> Result<Option<Listing>> {
        if !self.own_index().metadata().is_ok_and(|index| index.len() > LARGE_INDEX_BYTES) {
            return Ok(None);
        }
        let missing_parts = match self.read_tree("-m", stop).await {
            Err(error) if !error.is::<Stopped>() => return Ok(None),
            read => read?,
        };
        let compare = self.indexed().args(["diff-files", "--quiet", "--ignore-submodules=all"]);
        let (listing, (is_clean, _)) = tokio::try_join!(self.list(), compare.yes_or_no())?;
        Ok(is_clean.then_some(Listing { missing_parts, ..listing }))
    }

    /// Returns a warning if Git LFS could not download a file. That is not fatal: the user's checkout lacks the
    /// file too, and the project may not need it.
    async fn read_tree(&self, mode: &str, stop: &CancellationToken) -> Result<Vec<String>> {
        let git = self.indexed().env("GIT_LFS_SKIP_DOWNLOAD_ERRORS", "1");
        let stderr = git
            .args(["read-tree", mode, "-u", "--no-recurse-submodules", &self.start])
            .run_until(stop)
            .await?;
        let failed_download = stderr.lines().find(|line| line.starts_with("Error downloading object"));
        let warning =
            |line| format!("Some files are only pointers here. Try `git lfs pull` in your checkout.\n{line}");
        Ok(Vec::from_iter(failed_download.map(warning)))
    }

    /// Makes `start` the starting commit. Untracked files, such as installed dependencies, stay.
    pub async fn move_to(&mut self, repo: &Repo, start: &CommitId, stop: &CancellationToken) -> Result<()> {
        self.start = start.clone();
        let listing = self.check_out(repo, stop).await?;
        // The commit may name a submodule that cannot be fetched. The agent must still start, so that it can fix
        // that.
        self.check_out_submodules(repo, listing, stop).await.ok();
        Ok(())
    }
}
