//! Resets a used worktree to a clean checkout, keeping its dependency and build caches.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use api::CommitId;
use domain::caches;
use tokio_util::sync::CancellationToken;

use crate::file_system::FileSystem;
use crate::worktree::remove;
use crate::{Contents, Repo, Worktree};

/// Untracked and ignored paths. A directory that holds nothing tracked is one entry.
pub struct Leftovers {
    pub caches: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
}

impl Worktree {
    /// Checks out `start`, and also returns the caches that it kept. After an error the worktree must be
    /// recreated.
    pub async fn reset(
        &mut self,
        repo: &Repo,
        start: &CommitId,
        stop: &CancellationToken,
    ) -> Result<(Contents, Vec<PathBuf>)> {
        ensure!(!self.dir.is_symlink(), "The worktree is a link");
        (self.start, self.skipped) = (start.clone(), Vec::new());
        let (listing, file_system) =
            tokio::join!(self.check_out(repo, stop), async { FileSystem::of(&self.dir) });
        let mut listing = listing?;
        ensure!(file_system? == self.file_system, "The file system differs");
        // Git rewrites only the files that changed, so the others would keep their old line endings.
        ensure!(listing.attributes == self.attributes, "The attributes differ");
        let Leftovers { caches, others } = self.split_caches(std::mem::take(&mut listing.untracked)).await?;
        // Git does not count a `.git` in a tracked directory as untracked.
        for path in others.into_iter().chain(listing.dirs.iter().map(|dir| dir.join(".git"))) {
            remove(&self.dir.join(path.components().as_path())).await?;
        }
        Ok((self.check_out_submodules(repo, listing, stop).await?, caches))
    }

    pub async fn leftovers(&self) -> Result<Leftovers> {
        self.split_caches(self.list().await?.untracked).await
    }

    /// Only ignored directories count as caches. Any other would be committed as the next agent's work.
    async fn split_caches(&self, mut others: Vec<PathBuf>) -> Result<Leftovers> {
        let mut caches: Vec<_> =
            others.extract_if(.., |path| caches::is_cache(&path.to_string_lossy())).collect();
        if !caches.is_empty() {
            let visible = self.unignored(&caches).await?;
            others.extend(caches.extract_if(.., |path| visible.contains(path)));
        }
        Ok(Leftovers { caches, others })
    }

    pub async fn has_tracked_changes(&self) -> Result<bool> {
        let compare = self.indexed().args(["diff", "--quiet", "--no-ext-diff", "--ignore-submodules"]);
        Ok(compare.text_if_yes().await?.is_none())
    }
}
