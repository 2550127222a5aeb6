//! Idle worktrees that are kept for reuse: one pool each for agents, gates and previews.
//!
//! An idle worktree has a `.warm` file beside it. Taking the worktree deletes that file, so one that was in use
//! during a crash is never mistaken for an idle one.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use api::TaskId;
use git::Worktree;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::handed_back::HandedBack;
use super::seeds;
use super::setup_record::SetupRecord;
use crate::atomic_write::write_whole;
use crate::job::{JobContext, Reuse};
use crate::worktree_paths::{WorktreeKind, taken_file, temp_dir, warm_file, worktrees_in};

#[derive(Serialize, Deserialize)]
pub(crate) struct WarmWorktree {
    pub worktree: Worktree,
    pub setup: Option<SetupRecord>,
    /// The task whose agent has a session here.
    pub session_of: Option<TaskId>,
}

#[derive(Clone, Default)]
pub(crate) struct WorktreePool {
    busy: Arc<Mutex<BTreeSet<PathBuf>>>,
}

/// Exclusive use of one worktree's directory and its temporary folder, until this is dropped. The folder is removed
/// before the claim ends, since the next job makes one of the same name.
pub(crate) struct ClaimedWorktree {
    pub dir: PathBuf,
    pub warm: Option<WarmWorktree>,
    /// `None` for a worktree that is only held to be discarded.
    kind: Option<WorktreeKind>,
    max_idle: usize,
    pool: WorktreePool,
}

/// The idle worktrees of one kind or of all, each with its idle time, the longest first.
fn idle(worktrees: &Path, kind: Option<WorktreeKind>) -> Vec<(Duration, WarmWorktree)> {
    let prefix = kind.as_ref().map_or("", WorktreeKind::as_ref);
    let files = fs::read_dir(worktrees).into_iter().flatten().flatten();
    let read = |file: fs::DirEntry| {
        file.file_name().to_str()?.strip_prefix(prefix)?.strip_suffix(".warm")?;
        let warm: WarmWorktree = serde_json::from_slice(&fs::read(file.path()).ok()?).ok()?;
        let age = file.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
        // If the data directory was copied or moved, the record names a worktree at the old path.
        (warm_file(&warm.worktree.dir) == file.path() && !warm.worktree.is_linked()).then_some((age, warm))
    };
    let mut idle: Vec<_> = files.filter_map(read).collect();
    idle.sort_by_key(|(age, _)| std::cmp::Reverse(*age));
    idle
}

impl WorktreePool {
    /// Takes the worktree named `wanted` if that is free.
    pub fn take(
        &self,
        context: JobContext<'_>,
        kind: WorktreeKind,
        reuse: &Reuse,
        wanted: Option<&str>,
    ) -> ClaimedWorktree {
        let (worktrees, mut busy) = (context.worktrees, self.busy.lock());
        let mut idle: Vec<_> = idle(worktrees, Some(kind)).into_iter().map(|(_, warm)| warm).collect();
        idle.retain(|_| reuse.most > 0);
        let is_vacant = |dir: &PathBuf| {
            !busy.contains(dir) && !dir.exists() && !warm_file(dir).exists() && !taken_file(dir).exists()
        };
        let is_spare =
            |warm: &WarmWorktree| warm.session_of.is_none_or(|task| !reuse.unfinished.contains(&task));
        let is_full = idle.len() + in_use(&busy, worktrees, kind) >= reuse.most;

        let is_free = |dir: &PathBuf| is_vacant(dir) || idle.iter().any(|warm| warm.worktree.dir == *dir);
        let warm = idle.iter().rfind(|warm| is_spare(warm)).or(idle.first().filter(|_| is_full));
        let mut fresh = (1..).map(|number| worktrees.join(format!("{kind}-{number}")));
        let dir = wanted.map(|name| worktrees.join(name)).filter(is_free);
        let dir = dir.or(warm.map(|it| it.worktree.dir.clone())).or_else(|| fresh.find(is_vacant));
        let dir = dir.unwrap_or_default();

        fs::remove_file(warm_file(&dir)).ok();
        busy.insert(dir.clone());
        let mut warm = idle.into_iter().find(|warm| warm.worktree.dir == dir);
        warm.iter_mut().for_each(|warm| warm.worktree.attach(context.repo));
        ClaimedWorktree { dir, warm, kind: Some(kind), max_idle: reuse.most, pool: self.clone() }
    }

    /// Keeps jobs out of `dir` while the claim lives. `None` if `dir` is in use, idle or a person's.
    pub fn reserve(&self, dir: &Path) -> Option<ClaimedWorktree> {
        let mut busy = self.busy.lock();
        let is_idle =
            dir.is_dir() && idle(dir.parent()?, None).iter().any(|(_, warm)| warm.worktree.dir == dir);
        let is_ours = !is_idle && !taken_file(dir).exists() && busy.insert(dir.to_owned());
        is_ours.then(|| ClaimedWorktree {
            dir: dir.to_owned(),
            warm: None,
            kind: None,
            max_idle: 0,
            pool: self.clone(),
        })
    }

    /// Removes the worktrees that have been idle for `age`, and seeds as old. An idle worktree holds no unsaved work.
    pub async fn prune(&self, context: JobContext<'_>, age: Duration) {
        seeds::prune(context.worktrees, age).await;
        for dir in worktrees_in(context.worktrees) {
            if let Some(mut handed_back) = HandedBack::read(&dir, age)
                && handed_back.is_unchanged(context.repo).await
            {
                context.repo.remove_worktree(&dir).await;
                fs::remove_file(taken_file(&dir)).ok();
            }
        }
        for (_, warm) in idle(context.worktrees, None).into_iter().filter(|(idle, _)| *idle >= age) {
            let dir = warm.worktree.dir;
            // Whoever deletes the record owns the worktree.
            let is_ours = {
                let mut busy = self.busy.lock();
                fs::remove_file(warm_file(&dir)).is_ok() && busy.insert(dir.clone())
            };
            if is_ours {
                ClaimedWorktree { dir, warm: None, kind: None, max_idle: 0, pool: self.clone() }
                    .discard(context)
                    .await;
            }
        }
    }
}

fn in_use(busy: &BTreeSet<PathBuf>, worktrees: &Path, kind: WorktreeKind) -> usize {
    let names = busy.iter().filter_map(|dir| dir.strip_prefix(worktrees).ok()?.to_str());
    names.filter(|name| name.starts_with(kind.as_ref())).count()
}

impl ClaimedWorktree {
    pub fn name(&self) -> String {
        self.dir.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Returns the worktree to the pool, or removes it if the pool is full. It must hold no unsaved work.
    pub async fn release(mut self, context: JobContext<'_>, warm: WarmWorktree) {
        let has_space = idle(context.worktrees, self.kind).len() < self.max_idle;
        if !(has_space && self.dir.is_dir() && self.keep(&warm).is_ok()) {
            self.discard(context).await;
        }
    }

    /// Writes the record and ends the claim under one lock, so that no job sees one without the other.
    fn keep(&mut self, warm: &WarmWorktree) -> Result<()> {
        fs::remove_dir_all(temp_dir(&self.dir)).ok();
        let mut busy = self.pool.busy.lock();
        write_whole(&warm_file(&self.dir), &serde_json::to_string(warm)?)?;
        busy.remove(&std::mem::take(&mut self.dir));
        Ok(())
    }

    pub async fn discard(self, context: JobContext<'_>) {
        fs::remove_file(warm_file(&self.dir)).ok();
        context.repo.remove_worktree(&self.dir).await;
    }
}

impl Drop for ClaimedWorktree {
    fn drop(&mut self) {
        // `keep` has emptied it.
        if self.dir != Path::new("") {
            fs::remove_dir_all(temp_dir(&self.dir)).ok();
            self.pool.busy.lock().remove(&self.dir);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_temporary_folder_is_gone_once_the_worktree_can_be_claimed_again() {
        let (scratch, pool) = (tempfile::tempdir().unwrap(), WorktreePool::default());
        let dir = scratch.path().join("agent-1");
        let claimed = pool.reserve(&dir).unwrap();
        fs::create_dir(temp_dir(&dir)).unwrap();
        assert!(pool.reserve(&dir).is_none());

        drop(claimed);

        assert!(!temp_dir(&dir).exists() && pool.reserve(&dir).is_some());
    }
}
