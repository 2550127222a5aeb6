//! The jobs that move a task on, and what they share.

mod attempt;
mod base_check;
mod conclude;
mod gates;
mod land;
mod live;
mod merge;
mod rebuild;
mod scheduler;
mod sync;
mod verify;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use domain::board::Board;
use domain::config::Config;
use domain::{ErrorCode, Failure, FailureCode, TaskId};
use tokio_util::sync::CancellationToken;

pub(crate) use base_check::BaseChecks;
pub(crate) use gates::Slots;
pub(crate) use live::{LiveRun, LiveRuns};
pub(crate) use scheduler::run;

use crate::executor::{Detached, Stopped};
use crate::store::Tx;
use crate::workspace::Workspace;

/// How often to look for what sends no event: a new commit, an edited config, the end of a rate limit.
const BUSY_TICK: Duration = Duration::from_secs(1);
const DAY_MS: i64 = 24 * 60 * 60 * 1000;

/// One piece of work on one task.
#[derive(Clone)]
struct Job {
    workspace: Arc<Workspace>,
    config: Config,
    task: TaskId,
    /// The task's count of replans when the job began.
    replans: u32,
    /// The tasks that were in flight when the job began.
    in_flight: Vec<TaskId>,
    stop: CancellationToken,
}

/// The job was stopped, or its task moved on without it.
fn is_silent(fault: &anyhow::Error) -> bool {
    let is_outdated = |error: &domain::Error| error.code == ErrorCode::InvalidTransition;
    fault.is::<Stopped>() || fault.is::<Detached>() || fault.downcast_ref().is_some_and(is_outdated)
}

fn internal_failure(fault: &anyhow::Error) -> Failure {
    Failure::new(FailureCode::Internal, format!("{fault:#}. Mend the cause, then retry."))
}

impl Job {
    /// The key of a limit that this task has reached. `uncounted` are tokens that no row shows yet.
    async fn exceeded_budget(&self, uncounted: u64) -> Result<Option<&'static str>> {
        if self.config.budget == Default::default() {
            return Ok(None);
        }
        let mut tx = self.workspace.read().await?;
        let mut task = tx.spend_of(self.task).await?;
        task.tokens = Some(task.tokens.unwrap_or(0) + uncounted);
        Ok(self.config.budget.exceeded(&task, &tx.spend_since(crate::now() - DAY_MS).await?))
    }

    /// A replan takes the task away from its jobs, though it stays open.
    fn is_current(&self, board: &Board) -> bool {
        board.task(self.task).is_ok_and(|task| task.replans == self.replans)
    }

    async fn edit<T>(&self, change: impl FnOnce(&mut Board) -> domain::Result<T>) -> Result<T> {
        self.edit_in(self.workspace.write_progress().await?, change).await
    }

    /// Like [`Self::edit`], for a record that must be on disk before a process starts or a branch moves.
    async fn intend<T>(&self, change: impl FnOnce(&mut Board) -> domain::Result<T>) -> Result<T> {
        self.edit_in(self.workspace.write().await?, change).await
    }

    async fn edit_in<T>(&self, tx: Tx, change: impl FnOnce(&mut Board) -> domain::Result<T>) -> Result<T> {
        let unless_replanned = |board: &mut Board| self.is_current(board).then(|| change(board)).transpose();
        Ok(self.workspace.edit_in_job(tx, &[self.task], unless_replanned).await?.ok_or(Stopped)?)
    }

    /// A fault of the machine fails the task with its cause, so that nothing is left looking as if it ran.
    async fn report_fault(self, outcome: Result<()>) {
        let Err(fault) = outcome else { return };
        if is_silent(&fault) {
            return;
        }
        let failure = internal_failure(&fault);
        let failed = self.edit(|board| match board.task(self.task)?.merge_commit {
            // The branch may have moved. The next merge job asks git.
            Some(_) => Ok(false),
            None => board.fail(self.task, failure, self.config.execution.max_attempts).map(|()| true),
        });
        if !failed.await.unwrap_or(false) {
            tracing::warn!("{}: {fault:#}", self.task);
            tokio::time::sleep(BUSY_TICK).await;
        }
    }
}
