//! One piece of the scheduler's work on one task.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use api::config::Config;
use api::{CommitId, ErrorCode, Failure, FailureCode, Role, Run, RunId, TaskId};
use domain::board::{Board, failures};
use domain::gate_order::Chain;
use domain::{BaseBranch, Task, limits};
use runner::{Detached, Stopped, now};
use tokio_util::sync::CancellationToken;

use crate::store::Tx;
use crate::workspace::{MachineFault, Workspace};

/// How often to look for what sends no event: a new commit, an edited config, the end of a rate limit.
pub(super) const BUSY_TICK: Duration = Duration::from_secs(1);
const DAY_MS: i64 = 24 * 60 * 60 * 1000;

#[derive(Clone)]
pub(super) struct Job {
    pub workspace: Arc<Workspace>,
    pub config: Config,
    pub task: TaskId,
    pub base_branch: BaseBranch,
    /// The task's count of replans when the job began.
    pub replans: u32,
    pub chain: Chain,
    /// The tasks that were in flight when the job began.
    pub in_flight: Vec<TaskId>,
    pub stop: CancellationToken,
}

/// The job was stopped, met a fault of the machine, or its task moved on without it.
pub(super) fn was_stopped(error: &anyhow::Error) -> bool {
    let is_outdated = |error: &api::Error| error.code == ErrorCode::InvalidTransition;
    error.is::<Stopped>()
        || error.is::<Detached>()
        || error.is::<MachineFault>()
        || error.downcast_ref().is_some_and(is_outdated)
}

pub(super) fn internal_failure(error: &anyhow::Error) -> Failure {
    Failure::new(FailureCode::Internal, format!("{error:#}. Mend the cause, then retry."))
}

impl Job {
    pub fn new(workspace: &Arc<Workspace>, task: &Task, config: &Config, in_flight: &[TaskId]) -> Self {
        Self {
            workspace: workspace.clone(),
            config: if task.base_branch.is_pull_request() {
                domain::forge::config_for_repairs(config)
            } else {
                config.clone()
            },
            task: task.id,
            base_branch: task.base_branch.clone(),
            replans: task.planning.replans,
            chain: Chain::behind(task),
            in_flight: in_flight.to_vec(),
            stop: workspace.stopping.child_token(),
        }
    }

    /// Its base is still to be filled in.
    pub fn new_run(&self, id: RunId, task: &Task, profile: (String, api::ProfileRule)) -> Run {
        let requested = task.profile.name().filter(|_| task.profile.rule().is_none()).map(str::to_owned);
        let blank = self.blank_run(id, task.role(), profile);
        Run { attempt: task.attempts.used + 1, requested_profile: requested, ..blank }
    }

    pub fn blank_run(&self, id: RunId, role: Role, (profile, rule): (String, api::ProfileRule)) -> Run {
        let folder = self.workspace.run_folders.text_of(id);
        Run {
            model: domain::agents::Launch::of(&self.config, &profile).model,
            profile: Some(profile),
            profile_rule: Some(rule),
            ..Run::new(id, role, CommitId(String::new()), now(), folder)
        }
    }

    /// The key of a limit that this task has reached. `uncounted` are tokens that no row shows yet.
    pub async fn exceeded_budget(&self, uncounted: u64) -> Result<Option<&'static str>> {
        if self.config.budget == Default::default() {
            return Ok(None);
        }
        let tx = self.workspace.db.read().await?;
        let mut task = tx.spend_of(self.task)?;
        task.tokens = Some(task.tokens.unwrap_or(0) + uncounted);
        Ok(limits::exceeded_budget(&self.config.budget, &task, &tx.spend_since(runner::now() - DAY_MS)?))
    }

    /// False after a replan: the task stays open, but its earlier jobs must not change it.
    pub fn is_current(&self, board: &Board) -> bool {
        board.tasks.get(self.task).is_ok_and(|task| task.planning.replans == self.replans)
    }

    pub async fn edit<T>(&self, change: impl FnOnce(&mut Board) -> api::Result<T>) -> Result<T> {
        self.edit_in(self.workspace.db.write_unsynced().await?, change).await
    }

    /// Like [`Self::edit`], for a record that must be on disk before a process starts or a branch moves.
    pub async fn edit_synced<T>(&self, change: impl FnOnce(&mut Board) -> api::Result<T>) -> Result<T> {
        self.edit_in(self.workspace.db.write().await?, change).await
    }

    async fn edit_in<T>(&self, tx: Tx, change: impl FnOnce(&mut Board) -> api::Result<T>) -> Result<T> {
        let unless_replanned = |board: &mut Board| self.is_current(board).then(|| change(board)).transpose();
        Ok(self.workspace.db.edit_in_job(tx, &[self.task], unless_replanned).await?.ok_or(Stopped)?)
    }

    /// An unexpected error fails the task with its cause, so that the task does not seem to be running still.
    pub async fn report_error(self, outcome: Result<()>) {
        let Err(error) = outcome else { return };
        if was_stopped(&error) || self.workspace.machine.rule_out(self.task, &format!("{error:#}")).is_err() {
            return;
        }
        let failure = internal_failure(&error);
        let failed = self.edit(|board| match board.tasks.get(self.task)?.merge.commit() {
            // The branch may have moved. The next merge job asks git.
            Some(_) => Ok(false),
            None => {
                failures::fail(board, self.task, failure, self.config.execution.max_attempts).map(|()| true)
            }
        });
        if !failed.await.unwrap_or(false) {
            tracing::warn!("{error:#}");
            tokio::time::sleep(BUSY_TICK).await;
        }
    }
}
