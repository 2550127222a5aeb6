//! Copies of a gate worktree's caches, from which other worktrees start instead of installing and building again.
//!
//! No seed comes from an agent's worktree, so an agent still reaches the gates only through its commit.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use git::{Stopped, Worktree};
use serde::{Deserialize, Serialize};
use tokio::process::Command;
use tokio_util::sync::CancellationToken;

use super::setup_record::SetupRecord;
use crate::atomic_write::write_whole;
use crate::job::JobContext;
use crate::worktree_paths::seeds_dir;

#[derive(Clone, Copy, strum::AsRefStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum SeedKind {
    /// What `setup` made. It takes the place of `setup`.
    Installed,
    /// Cargo's `target`. Cargo itself sees what must be built again, if the seed is older than the checkout.
    Built,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    caches: Vec<PathBuf>,
    setup: Option<SetupRecord>,
}

/// It is neither replaced nor removed while this lives.
pub(super) struct Seed {
    files: PathBuf,
    caches: Vec<PathBuf>,
    /// The record of the worktree that it came from.
    pub setup: Option<SetupRecord>,
    _lock: File,
}

impl SeedKind {
    fn files(self, worktrees: &Path) -> PathBuf {
        seeds_dir(worktrees).join(self.as_ref())
    }

    /// Written last, so a seed that has one is whole.
    fn list(self, worktrees: &Path) -> PathBuf {
        self.files(worktrees).with_extension("json")
    }

    fn lock_file(self, worktrees: &Path) -> PathBuf {
        self.files(worktrees).with_extension("lock")
    }

    pub fn open(self, worktrees: &Path) -> Option<Seed> {
        let lock = File::open(self.lock_file(worktrees)).ok()?;
        lock.try_lock_shared().ok()?;
        let Contents { caches, setup } =
            serde_json::from_slice(&fs::read(self.list(worktrees)).ok()?).ok()?;
        Some(Seed { files: self.files(worktrees), caches, setup, _lock: lock })
    }

    /// Removes the seed, and keeps others away while the result lives. `None` if the seed is in use.
    async fn clear(self, worktrees: &Path) -> Option<File> {
        fs::create_dir_all(seeds_dir(worktrees)).ok()?;
        let lock = File::create(self.lock_file(worktrees)).ok()?;
        lock.try_lock().ok()?;
        fs::remove_file(self.list(worktrees)).ok();
        tokio::fs::remove_dir_all(self.files(worktrees)).await.ok();
        Some(lock)
    }

    /// A seed only saves time, so a failure is logged and no more.
    pub async fn take(
        self,
        JobContext { worktrees, stop, .. }: JobContext<'_>,
        from: &Worktree,
        caches: &[PathBuf],
        setup: Option<SetupRecord>,
    ) {
        let Some(_lock) = self.clear(worktrees).await else { return };
        let taken = async {
            copy(caches, &from.dir, &self.files(worktrees), stop).await?;
            if let Self::Built = self {
                remove_script_output_with_paths(&self.files(worktrees), &from.dir).await?;
            }
            let list = serde_json::to_string(&Contents { caches: caches.to_vec(), setup })?;
            anyhow::Ok(write_whole(&self.list(worktrees), &list)?)
        };
        if let Err(error) = taken.await {
            tracing::warn!("Cannot keep a copy of the caches for other worktrees: {error:#}");
            tokio::fs::remove_dir_all(self.files(worktrees)).await.ok();
        }
    }
}

impl Seed {
    /// Replaces those caches in the worktree. After an error, it has none of them.
    pub async fn plant(&self, worktree: &Worktree, stop: &CancellationToken) -> Result<()> {
        ensure!(!self.caches.iter().any(|cache| worktree.is_behind_link(cache)), "A cache is behind a link");
        ensure!(worktree.ignores_all(&self.caches).await?, "The commit does not ignore the caches");
        let remove = async || {
            for cache in &self.caches {
                tokio::fs::remove_dir_all(worktree.dir.join(cache)).await.ok();
            }
        };
        remove().await;
        let copied = copy(&self.caches, &self.files, &worktree.dir, stop).await;
        if copied.is_err() {
            remove().await;
        }
        copied
    }
}

/// `cp -a` keeps links and times, and shares the blocks if the file system can.
async fn copy(caches: &[PathBuf], from: &Path, to: &Path, stop: &CancellationToken) -> Result<()> {
    for cache in caches.iter().map(|cache| cache.components().as_path()) {
        let parent = to.join(cache.parent().unwrap_or(cache));
        fs::create_dir_all(&parent)?;
        let mut cp = Command::new("cp");
        cp.arg(if cfg!(target_os = "macos") { "-ac" } else { "-a" }).arg(from.join(cache)).arg(parent);
        let copied = stop.run_until_cancelled(cp.kill_on_drop(true).output()).await.ok_or(Stopped)??;
        ensure!(copied.status.success(), "{}", String::from_utf8_lossy(&copied.stderr).trim());
    }
    Ok(())
}

/// Cargo corrects the paths in its own records, but not those in a build script's `OUT_DIR`. It runs a script again
/// once that script's folder is gone.
async fn remove_script_output_with_paths(seed: &Path, worktree: &Path) -> Result<()> {
    let out_dirs = [".", "-type", "d", "-path", "*/build/*/out", "-prune"];
    let found = Command::new("find").args(out_dirs).current_dir(seed).output().await?;
    ensure!(found.status.success(), "{}", String::from_utf8_lossy(&found.stderr).trim());
    for out in String::from_utf8_lossy(&found.stdout).lines().map(|path| seed.join(path)) {
        if !are_free_of_paths(std::slice::from_ref(&out), worktree).await {
            tokio::fs::remove_dir_all(out.parent().unwrap_or(&out)).await?;
        }
    }
    Ok(())
}

/// Whether no file in the folders names the worktree, and no link is absolute. A copy would lead back there.
pub(super) async fn are_free_of_paths(folders: &[PathBuf], worktree: &Path) -> bool {
    let mentions = Command::new("grep").arg("-rqF").arg(worktree).args(folders).output();
    let links = Command::new("find").args(folders).args(["-type", "l", "-lname", "/*"]).output();
    let (mentions, links) = tokio::join!(mentions, links);
    mentions.is_ok_and(|found| found.status.code() == Some(1))
        && links.is_ok_and(|found| found.status.success() && found.stdout.is_empty())
}

/// Removes the seeds that were taken `age` ago or earlier.
pub(super) async fn prune(worktrees: &Path, age: Duration) {
    for kind in [SeedKind::Installed, SeedKind::Built] {
        let taken = kind.lock_file(worktrees).metadata().and_then(|file| file.modified());
        if taken.is_ok_and(|at| at.elapsed().unwrap_or_default() >= age)
            && let Some(_lock) = kind.clear(worktrees).await
        {
            fs::remove_file(kind.lock_file(worktrees)).ok();
        }
    }
    fs::remove_dir(seeds_dir(worktrees)).ok();
}
