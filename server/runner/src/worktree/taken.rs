//! A worktree that a person has taken over. A `.taken` file beside it keeps every job and every clean-up out.
//!
//! The file holds the take-over's key. Once the work is handed back it says which files were, and the worktree stays
//! until it is pruned, since an editor may still have it open.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use api::{self, Failure, LeftOut, RunId, TaskId};
use git::Repo;

use super::handed_back::HandedBack;
use super::{ClaimedWorktree, Lease, Seeding, SetupLogs, WorktreeSetup};
use crate::atomic_write::write_whole;
use crate::job::{JobContext, RunCommit, TakeOverJob};
use crate::process::JobEnvironment;
use crate::worktree_paths::{lease_file, taken_file, worktrees_in};

const NO_LEASE: &str = "The worktree has no record of how it began";

pub(crate) fn find(worktrees: &Path, key: &str) -> Option<PathBuf> {
    let is_ready = |dir: &PathBuf| dir.is_dir() && lease_file(dir).exists();
    worktrees_in(worktrees)
        .into_iter()
        .filter(is_ready)
        .find(|dir| fs::read_to_string(taken_file(dir)).is_ok_and(|it| it == key))
}

/// A setup that fails may be why the person is here, so they then get the files without it, and its failure.
pub(crate) async fn prepare(
    environment: &JobEnvironment,
    context: JobContext<'_>,
    job: &TakeOverJob,
    mut claimed: ClaimedWorktree,
) -> Result<(PathBuf, Option<Failure>)> {
    let logs = tempfile::tempdir()?;
    let logs = SetupLogs { dir: logs.path(), prefix: "", live: None };
    let seeding = Seeding::Uses.if_allowed(&job.reuse);
    let setup = |preparation| WorktreeSetup { preparation, environment, context, logs, seeding };
    let bare = job.preparation.without_setup();
    let prepared = async {
        match setup(&job.preparation).prepare(&job.start, claimed.warm.take()).await? {
            Ok(checkout) => Ok((checkout, None)),
            Err(failure) => match setup(&bare).prepare(&job.start, None).await? {
                Ok(checkout) => Ok((checkout, Some(failure))),
                Err(Failure { detail, evidence, .. }) => {
                    anyhow::bail!("{detail} {}", evidence.unwrap_or_default())
                }
            },
        }
    };
    let (checkout, failure) = match prepared.await {
        Ok(prepared) => prepared,
        Err(error) => {
            claimed.discard(context).await;
            return Err(error);
        }
    };
    write_whole(&taken_file(&claimed.dir), &job.key)?;
    // The run is not known until the hand-back.
    let no_run = RunId { task: TaskId(0), number: 0 };
    let result =
        RunCommit { run: no_run, parents: Vec::new(), message: String::new(), artifacts: PathBuf::new() };
    Lease::take(&checkout, checkout.is_pristine(&job.preparation), result).await?;
    Ok((claimed.dir.clone(), failure))
}

/// Saves the files under the run's ref. The worktree stays the person's, so this can be done again after a crash.
pub async fn save_taken(repo: &Repo, dir: &Path, result: RunCommit) -> Result<(api::CommitId, Vec<LeftOut>)> {
    fs::create_dir_all(&result.artifacts)?;
    let lease = Lease::of(dir, repo)?.context(NO_LEASE)?;
    let saved = lease.for_run(result).save(repo).await?;
    Ok((saved.commit, saved.left_out))
}

/// Lets the worktree be pruned. Its work must be saved.
pub async fn release_taken(repo: &Repo, dir: &Path) -> Result<()> {
    let worktree = Lease::of(dir, repo)?.context(NO_LEASE)?.worktree;
    let handed_back = HandedBack::of(worktree).await?;
    fs::remove_file(lease_file(dir))?;
    write_whole(&taken_file(dir), &serde_json::to_string(&handed_back)?)
}
