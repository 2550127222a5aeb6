//! An agent's hold on a worktree. The lease is on disk from before the agent starts until its work is
//! under a ref, so that a later process can finish the job after a crash.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use domain::{CommitId, RunId};
use serde::{Deserialize, Serialize};

use super::RunCommit;
use super::checkout::Checkout;
use crate::data_dir::write_whole;
use crate::git::refs::{self, Update};
use crate::git::{Repo, Worktree};

#[derive(Serialize, Deserialize)]
pub(super) struct Lease {
    worktree: Worktree,
    /// The tree as setup left it. The agent's work is whatever differs from this.
    prepared: String,
    copied: Vec<String>,
    result: RunCommit,
}

impl Lease {
    pub async fn take(checkout: &Checkout, result: RunCommit) -> Result<Self> {
        let Checkout { worktree, copied, setup } = checkout;
        let prepared =
            if setup.is_some() { worktree.start.to_string() } else { worktree.stage_all().await? };
        let lease = Self { prepared, worktree: worktree.clone(), copied: copied.clone(), result };
        write_whole(&Self::file(&lease.worktree.dir), &serde_json::to_string(&lease)?)?;
        Ok(lease)
    }

    pub fn of(dir: &Path) -> Result<Option<Self>> {
        let file = Self::file(dir);
        file.exists().then(|| Ok(serde_json::from_slice(&std::fs::read(&file)?)?)).transpose()
    }

    pub fn held_by(run: RunId, worktrees: &Path) -> Result<Option<Self>> {
        let dirs = std::fs::read_dir(worktrees)?.flatten().map(|entry| entry.path()).filter(|it| it.is_dir());
        Ok(dirs.filter_map(|dir| Self::of(&dir).ok()?).find(|lease| lease.result.run == run))
    }

    /// Leaves the worktree and its index as they are, since the agent is still at work.
    pub async fn checkpoint(&self, repo: &Repo) -> Result<CommitId> {
        self.commit(repo, &self.worktree.glimpse().await?).await
    }

    async fn commit(&self, repo: &Repo, files: &str) -> Result<CommitId> {
        let tree = self.worktree.replay(&self.prepared, files, repo, &self.copied).await?;
        repo.commit(&tree, &self.result.parents.iter().collect::<Vec<_>>(), &self.result.message).await
    }

    fn file(dir: &Path) -> PathBuf {
        dir.with_extension("lease")
    }

    /// Saves the work. Only after that may the worktree be removed or used again.
    pub async fn end(self, repo: &Repo) -> Result<CommitId> {
        let dir = &self.worktree.dir;
        let saved = match self.save(repo).await {
            // An earlier process may have saved it, and died before it could say so.
            Err(fault) => repo.resolve(&refs::run(self.result.run)).await.ok().flatten().ok_or(fault),
            saved => saved,
        };
        if saved.is_ok() || !dir.exists() {
            tokio::fs::remove_file(Self::file(dir)).await.ok();
        }
        saved.with_context(|| format!("The work in {} could not be committed", dir.display()))
    }

    async fn save(&self, repo: &Repo) -> Result<CommitId> {
        let RunCommit { run, artifacts, .. } = &self.result;
        crate::run_files::remove_links(artifacts)?;
        let after = self.worktree.snapshot(&artifacts.join("nested-repositories")).await?;
        let commit = self.commit(repo, &after.tree).await?;

        let strays = self.worktree.stray_commits().await?;
        let mut kept: Vec<_> =
            strays.into_iter().map(|stray| (refs::saved(run, stray.short()), stray)).collect();
        for (number, path) in (1..).zip(&after.submodules) {
            let began = Self::file(&self.worktree.dir).metadata()?.modified()?;
            if let Some(tree) = self.worktree.edited_submodule(path, began).await? {
                let files =
                    repo.commit(&tree, &[], &format!("The files of {} after {run}", path.display())).await?;
                kept.push((refs::saved(run, &format!("submodule-{number}")), files));
            }
        }
        let run_ref = refs::run(*run);
        let mut updates = vec![Update::Create(&run_ref, &commit)];
        updates.extend(kept.iter().map(|(name, commit)| Update::Set(name, commit)));
        repo.update_refs("save run", &updates).await?;
        Ok(commit)
    }
}
