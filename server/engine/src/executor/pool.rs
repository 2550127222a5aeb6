//! The worktrees that wait to be used again: one pool for agents, and one for gates.
//!
//! An idle worktree has a `.warm` file beside it. Taking the worktree deletes that file, so one that was in use
//! at a crash is never taken for clean.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use domain::TaskId;
use domain::config::Config;
use serde::{Deserialize, Serialize};

use super::Site;
use super::checkout::SetupRecord;
use crate::data_dir::write_whole;
use crate::git::Worktree;
use crate::locked;

pub(super) const AGENTS: &str = "agent";
pub(super) const GATES: &str = "gates";
/// Empty folders, which are never kept.
pub(super) const QUESTIONS: &str = "question";

/// A job's terms for its pool.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Reuse {
    /// How many worktrees the pool may keep.
    pub most: usize,
    /// How long it keeps one that is idle.
    pub retention: Duration,
    /// A repair of one of these may want its worktree back, for the agent's session.
    pub unfinished: Vec<TaskId>,
}

impl Reuse {
    pub fn up_to(most: u32, config: &Config) -> Self {
        Self {
            most: if config.execution.reuse_worktrees { most as usize } else { 0 },
            retention: config.execution.worktree_retention(),
            unfinished: Vec::new(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Warm {
    pub worktree: Worktree,
    pub setup: Option<SetupRecord>,
    /// The task whose agent has a session here.
    pub session_of: Option<TaskId>,
}

#[derive(Clone, Default)]
pub(super) struct Pool {
    busy: Arc<Mutex<BTreeSet<PathBuf>>>,
}

/// The right to use one directory.
pub(super) struct Slot {
    pub dir: PathBuf,
    pub warm: Option<Warm>,
    kind: &'static str,
    most: usize,
    pool: Pool,
}

/// Whether a file of this name is, or could become, a worktree or one of the files beside it.
pub(super) fn is_own_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    stem.split_once('-').is_some_and(|(kind, number)| {
        [AGENTS, GATES, QUESTIONS].contains(&kind) && number.parse::<u32>().is_ok()
    })
}

/// Each worktree of which anything is left in `worktrees`, even if that is only a file beside it.
pub(crate) fn worktrees_in(worktrees: &Path) -> BTreeSet<PathBuf> {
    let entries = fs::read_dir(worktrees).into_iter().flatten().flatten();
    let own = entries.filter(|entry| is_own_name(&entry.file_name().to_string_lossy()));
    own.map(|entry| entry.path().with_extension("")).collect()
}

fn record_of(dir: &Path) -> PathBuf {
    dir.with_extension("warm")
}

/// The longest idle first, each with how long that is.
fn idle(worktrees: &Path, kind: &str) -> Vec<(Duration, Warm)> {
    let files = fs::read_dir(worktrees).into_iter().flatten().flatten();
    let read = |file: fs::DirEntry| {
        file.file_name().to_str()?.strip_prefix(kind)?.strip_suffix(".warm")?;
        let warm: Warm = serde_json::from_slice(&fs::read(file.path()).ok()?).ok()?;
        let age = file.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
        // In a data directory that was copied or moved, the record names a place that is not ours.
        (record_of(&warm.worktree.dir) == file.path() && !warm.worktree.is_linked()).then_some((age, warm))
    };
    let mut idle: Vec<_> = files.filter_map(read).collect();
    idle.sort_by_key(|(age, _)| std::cmp::Reverse(*age));
    idle
}

impl Pool {
    /// Takes the worktree named `wanted` if that is free.
    pub fn take(&self, site: Site<'_>, kind: &'static str, terms: &Reuse, wanted: Option<&str>) -> Slot {
        let (worktrees, mut busy) = (site.worktrees, locked(&self.busy));
        let mut idle: Vec<_> = idle(worktrees, kind).into_iter().map(|(_, warm)| warm).collect();
        idle.retain(|_| terms.most > 0);
        let is_vacant = |dir: &PathBuf| !busy.contains(dir) && !dir.exists() && !record_of(dir).exists();
        let is_spare = |warm: &Warm| warm.session_of.is_none_or(|task| !terms.unfinished.contains(&task));
        let is_full = idle.len() + in_use(&busy, worktrees, kind) >= terms.most;

        let is_free = |dir: &PathBuf| is_vacant(dir) || idle.iter().any(|warm| warm.worktree.dir == *dir);
        let warm = idle.iter().rfind(|warm| is_spare(warm)).or(idle.first().filter(|_| is_full));
        let mut fresh = (1..).map(|number| worktrees.join(format!("{kind}-{number}")));
        let dir = wanted.map(|name| worktrees.join(name)).filter(is_free);
        let dir = dir.or(warm.map(|it| it.worktree.dir.clone())).or_else(|| fresh.find(is_vacant));
        let dir = dir.unwrap_or_default();

        fs::remove_file(record_of(&dir)).ok();
        busy.insert(dir.clone());
        let mut warm = idle.into_iter().find(|warm| warm.worktree.dir == dir);
        warm.iter_mut().for_each(|warm| warm.worktree.attach(site.repo));
        Slot { dir, warm, kind, most: terms.most, pool: self.clone() }
    }

    /// Keeps `dir` from any job for as long as the slot lives, unless it is in use or waits to be used again.
    pub fn reserve(&self, dir: &Path) -> Option<Slot> {
        let mut busy = locked(&self.busy);
        let is_idle =
            dir.is_dir() && idle(dir.parent()?, "").iter().any(|(_, warm)| warm.worktree.dir == dir);
        let is_ours = !is_idle && busy.insert(dir.to_owned());
        is_ours.then(|| Slot { dir: dir.to_owned(), warm: None, kind: "", most: 0, pool: self.clone() })
    }

    /// Removes the worktrees that have been idle for `age`. Their work is under refs, or they would not be idle.
    pub async fn prune(&self, site: Site<'_>, age: Duration) {
        for (_, warm) in idle(site.worktrees, "").into_iter().filter(|(idle, _)| *idle >= age) {
            let dir = warm.worktree.dir;
            // Whoever deletes the record owns the worktree.
            let is_ours = {
                let mut busy = locked(&self.busy);
                fs::remove_file(record_of(&dir)).is_ok() && busy.insert(dir.clone())
            };
            if is_ours {
                Slot { dir, warm: None, kind: "", most: 0, pool: self.clone() }.discard(site).await;
            }
        }
    }
}

fn in_use(busy: &BTreeSet<PathBuf>, worktrees: &Path, kind: &str) -> usize {
    let names = busy.iter().filter_map(|dir| dir.strip_prefix(worktrees).ok()?.to_str());
    names.filter(|name| name.starts_with(kind)).count()
}

impl Slot {
    pub fn name(&self) -> String {
        self.dir.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Only for a worktree that holds no unsaved work.
    pub async fn give_back(mut self, site: Site<'_>, warm: Warm) {
        let has_room = idle(site.worktrees, self.kind).len() < self.most;
        if !(has_room && self.dir.is_dir() && self.keep(&warm).is_ok()) {
            self.discard(site).await;
        }
    }

    /// The record appears and the hold ends in one step, so no job finds one without the other.
    fn keep(&mut self, warm: &Warm) -> Result<()> {
        let mut busy = locked(&self.pool.busy);
        write_whole(&record_of(&self.dir), &serde_json::to_string(warm)?)?;
        busy.remove(&std::mem::take(&mut self.dir));
        Ok(())
    }

    pub async fn discard(self, site: Site<'_>) {
        fs::remove_file(record_of(&self.dir)).ok();
        site.repo.remove_worktree(&self.dir).await;
        tokio::fs::remove_dir_all(super::room::temp_dir(&self.dir)).await.ok();
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        locked(&self.pool.busy).remove(&self.dir);
    }
}
