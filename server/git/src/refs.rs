//! The refs that the engine keeps, and how refs are read and moved.

use domain::BaseBranch;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use api::{CommitId, RunId, TaskId};

use crate::Repo;
use crate::command::Git;
use crate::ref_locks::is_own_ref;
pub use crate::tip::Tip;

/// The base branch on the forge, as it was fetched for the last new pull request.
pub const FETCHED_BASE: &str = "refs/sdlc/github-base";
/// The same, for the last look at an open pull request.
pub const FOLLOWED_BASE: &str = "refs/sdlc/followed-base";

pub fn integration(of: &BaseBranch) -> String {
    if of.is_pull_request() { format!("refs/{}", of.integration()) } else { branch(&of.integration()) }
}

/// The base branch's commit when it was last merged into integration.
pub fn synced_base(of: &BaseBranch) -> String {
    of.0.as_ref().map_or_else(|| "refs/sdlc/base".to_owned(), |name| format!("refs/sdlc/bases/{name}"))
}

/// The integration branch with every waiting change on top.
pub fn proposed(of: &BaseBranch) -> String {
    of.0.as_ref()
        .map_or_else(|| "refs/sdlc/proposed".to_owned(), |name| format!("refs/sdlc/proposed-into/{name}"))
}

/// A pull request's branch, as it was last seen on the forge.
pub fn pushed(branch: &str) -> String {
    format!("refs/sdlc/pushed/{branch}")
}

pub fn branch(name: &str) -> String {
    format!("refs/heads/{name}")
}

pub fn task_branch(task: TaskId) -> String {
    format!("refs/heads/sdlc/task/{task}")
}

/// Git finds either under the short name `sdlc/accepted/ID`.
pub fn accepted(task: TaskId, is_tag: bool) -> String {
    format!("refs/{}sdlc/accepted/{task}", if is_tag { "tags/" } else { "" })
}

pub fn run(run: RunId) -> String {
    format!("refs/sdlc/runs/{run}")
}

/// The files of a run on another machine, as they last reached the server.
pub fn checkpoint(run: RunId) -> String {
    saved(run, "checkpoint")
}

pub fn saved(owner: impl std::fmt::Display, name: &str) -> String {
    format!("refs/sdlc/saved/{owner}/{name}")
}

/// A person's commit on the task's branch, once a run holds it.
pub fn taken(task: TaskId, commit: &CommitId) -> String {
    saved(task, &format!("person-{}", commit.short()))
}

#[derive(Clone, Copy)]
pub enum Update<'a> {
    Set(&'a str, &'a CommitId),
    /// Only if the ref does not exist.
    Create(&'a str, &'a CommitId),
    /// Only if the ref is still at `from`.
    Swap {
        name: &'a str,
        from: &'a CommitId,
        to: &'a CommitId,
    },
    Delete(&'a str),
    /// Only if the ref is still at that commit.
    DeleteAt(&'a str, &'a CommitId),
    /// Changes nothing, and fails unless the ref is at that commit.
    Verify(&'a str, &'a CommitId),
}

impl Update<'_> {
    fn name(&self) -> &str {
        let (Self::Set(name, _)
        | Self::Create(name, _)
        | Self::Swap { name, .. }
        | Self::Delete(name)
        | Self::DeleteAt(name, _)
        | Self::Verify(name, _)) = self;
        name
    }
}

impl Repo {
    /// Those of `names` that exist.
    pub async fn tips(&self, names: &[&str]) -> Result<BTreeMap<String, Tip>> {
        let format = "--format=%(refname)%00%(objectname)%00%(worktreepath)%00";
        let listing = self.git().args(["for-each-ref", format]).args(names).text().await?;
        let fields: Vec<_> = listing.split('\0').collect();
        let tip = |[name, commit, checkout]: &[&str; 3]| {
            let checkout = (!checkout.is_empty()).then(|| PathBuf::from(checkout));
            (name.trim_start().to_owned(), Tip { commit: CommitId((*commit).to_owned()), checkout })
        };
        Ok(fields.as_chunks().0.iter().map(tip).collect())
    }

    pub async fn resolve(&self, name: &str) -> Result<Option<CommitId>> {
        Ok(self.git().args(["rev-parse", "--verify", "--quiet", name]).text_if_yes().await?.map(CommitId))
    }

    /// The commit of a run that has ended, or else its last checkpoint.
    pub async fn left_by(&self, id: RunId) -> Option<CommitId> {
        match self.resolve(&run(id)).await {
            Ok(None) => self.resolve(&checkpoint(id)).await.ok()?,
            found => found.ok()?,
        }
    }

    /// Applies the updates atomically. A lock on one of the engine's own refs is waited out.
    pub async fn update_refs(&self, reason: &str, updates: &[Update<'_>]) -> Result<()> {
        // Git names only the first lock that it meets, and each ref may have one.
        for _ in updates {
            let Err(error) = self.update_refs_once(reason, updates).await else { return Ok(()) };
            let is_locked =
                |name: &&str| is_own_ref(name) && error.to_string().contains(&format!("{name}.lock"));
            let Some(locked) = updates.iter().map(Update::name).find(is_locked) else { return Err(error) };
            self.wait_out_lock(locked).await;
        }
        self.update_refs_once(reason, updates).await
    }

    async fn update_refs_once(&self, reason: &str, updates: &[Update<'_>]) -> Result<()> {
        let line = |update: &Update| match update {
            Update::Set(name, to) => format!("update {name} {to}\n"),
            Update::Create(name, to) => format!("create {name} {to}\n"),
            Update::Swap { name, from, to } => format!("update {name} {to} {from}\n"),
            Update::Delete(name) => format!("delete {name}\n"),
            Update::DeleteAt(name, at) => format!("delete {name} {at}\n"),
            Update::Verify(name, at) => format!("verify {name} {at}\n"),
        };
        // Without the closing `commit`, git drops the transaction, so input that was cut off changes nothing.
        let script = format!("start\n{}commit\n", updates.iter().map(line).collect::<String>());
        self.cache.standing.ask(self.ref_updater(reason), &script, "commit: ok\n").await.map(drop)
    }

    /// Makes the next [`Self::update_refs`] for `reason` quicker. For a reason that will not come again.
    pub fn expect_update(&self, reason: &str) {
        self.cache.standing.start_ahead(self.ref_updater(reason));
    }

    fn ref_updater(&self, reason: &str) -> Git {
        self.git().args(["update-ref", "-m", &format!("sdlc: {reason}"), "--stdin"])
    }

    /// The highest task number in the engine's refs, including refs that another data directory made.
    pub async fn highest_task_number(&self) -> Result<u32> {
        let ours = ["refs/sdlc", "refs/heads/sdlc", "refs/tags/sdlc"];
        let names = self.git().args(["for-each-ref", "--format=%(refname)"]).args(ours).text().await?;
        let ids = names.split(['\n', '/', '-']).filter_map(|part| part.parse::<TaskId>().ok());
        Ok(ids.map(|id| id.0).max().unwrap_or(0))
    }
}
