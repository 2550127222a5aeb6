//! The scheduler: a tick that reloads the board and starts whatever job is missing.
//!
//! Events only bring a tick forward, so a lost wake-up costs time alone. Recovery is no special case
//! either: a task whose state calls for a job, and that has none, gets one.

mod attempt;
mod gates;
mod land;
mod merge;
mod rebuild;
mod sync;
mod verify;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use domain::agents::Routing;
use domain::board::Board;
use domain::config::Config;
use domain::{CommitId, ErrorCode, Failure, FailureCode, State, TaskId};
use tokio::task::{self, JoinSet};
use tokio_util::sync::CancellationToken;

pub(crate) use gates::Slots;

use crate::executor::Stopped;
use crate::host;
use crate::workspace::Workspace;

/// How often to look for what sends no event: a new commit, an edited config, the end of a rate limit.
const BUSY_TICK: Duration = Duration::from_secs(1);
const IDLE_TICK: Duration = Duration::from_secs(15);

/// One piece of work on one task.
#[derive(Clone)]
struct Job {
    workspace: Arc<Workspace>,
    config: Config,
    task: TaskId,
    stop: CancellationToken,
}

struct Scheduler {
    workspace: Arc<Workspace>,
    running: JoinSet<()>,
    jobs: HashMap<task::Id, (TaskId, CancellationToken)>,
    merging: Option<task::Id>,
    has_recovered: bool,
    /// The integration commit that was last searched for new gates.
    examined: Option<CommitId>,
}

pub(crate) async fn run(workspace: Arc<Workspace>) {
    let (running, jobs) = (JoinSet::new(), HashMap::new());
    let mut scheduler = Scheduler {
        workspace: workspace.clone(),
        running,
        jobs,
        merging: None,
        has_recovered: false,
        examined: None,
    };
    let mut last_complaint = String::new();
    loop {
        let pause = scheduler.tick().await.unwrap_or_else(|error| {
            if std::mem::replace(&mut last_complaint, format!("{error:#}")) != last_complaint {
                tracing::warn!("{}: {last_complaint}", workspace.path);
            }
            2 * BUSY_TICK
        });
        tokio::select! {
            biased;
            () = workspace.shared.shutdown.cancelled() => break,
            Some(ended) = scheduler.running.join_next_with_id() => {
                scheduler.jobs.remove(&ended.map_or_else(|panic| panic.id(), |(id, ())| id));
            }
            () = workspace.wake.notified() => {}
            () = tokio::time::sleep(pause) => {}
        }
    }
    while scheduler.running.join_next().await.is_some() {}
}

impl Scheduler {
    /// Returns how long to wait for the next tick.
    async fn tick(&mut self) -> Result<Duration> {
        let workspace = self.workspace.clone();
        let (board, unfinished_runs) = {
            let mut tx = workspace.read().await?;
            (tx.board(&[]).await?, tx.running_runs().await?)
        };
        for (task, stop) in self.jobs.values() {
            if board.task(*task).map_or(true, |task| task.state == State::Cancelled) {
                stop.cancel();
            }
        }
        if !self.has_recovered {
            workspace.shared.executor.recover(workspace.site(&workspace.shared.shutdown)).await?;
            self.has_recovered = true;
        }
        // Only this loop adds and removes jobs, so a task that has none here had none when the board was read.
        let busy: BTreeSet<_> = self.jobs.values().map(|(task, _)| *task).collect();
        let running = board.open_tasks().filter(|task| task.state.is_running()).map(|task| task.id);
        let abandoned: BTreeSet<_> = running.chain(unfinished_runs.iter().map(|run| run.id.task)).collect();
        for &task in abandoned.difference(&busy) {
            attempt::recover(&workspace, task).await?;
        }

        if workspace.is_bootstrapped().await? {
            self.start_jobs(&board, &busy).await?;
        }
        let is_waiting = board.open_tasks().any(|task| task.is_in_flight() && !busy.contains(&task.id));
        Ok(if is_waiting { BUSY_TICK } else { IDLE_TICK })
    }

    async fn start_jobs(&mut self, board: &Board, busy: &BTreeSet<TaskId>) -> Result<()> {
        let workspace = self.workspace.clone();
        let config = workspace.config()?;
        let integration = workspace.sync(&config).await?.integration;

        let unverified =
            board.open_tasks().filter(|task| task.state == State::Verifying && !task.waits_for_review());
        for task in unverified.filter(|task| !busy.contains(&task.id)) {
            self.spawn(task.id, &config, verify::run);
        }
        let is_merging = self.merging.is_some_and(|job| self.jobs.contains_key(&job));
        let next = board.next_to_merge().filter(|task| !is_merging && !busy.contains(&task.id));
        if let Some(task) = next.filter(|_| integration.checkout.is_none()) {
            self.merging = Some(self.spawn(task.id, &config, merge::run));
        }

        let routing = Routing::of(&config, host::installed_agent);
        let workers = config.execution.workers(workspace.shared.machine);
        let launches = workspace.edit(&[], |board| {
            board.hold_merges(integration.checkout.is_some());
            if routing.is_some() { board.schedule(workers) } else { Ok(Vec::new()) }
        });
        for (run, routing) in launches.await?.into_iter().filter_map(|run| Some((run, routing.clone()?))) {
            self.spawn(run.task, &config, move |job| attempt::run(job, run, routing));
        }

        if self.examined.replace(integration.commit.clone()).as_ref() != Some(&integration.commit) {
            workspace.propose_gates(&integration.commit, &config).await?;
        }
        Ok(())
    }

    fn spawn<F>(&mut self, task: TaskId, config: &Config, work: impl FnOnce(Job) -> F) -> task::Id
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let stop = self.workspace.shared.shutdown.child_token();
        let job = Job { workspace: self.workspace.clone(), config: config.clone(), task, stop: stop.clone() };
        let work = work(job.clone());
        let id = self.running.spawn(async move { job.report_fault(work.await).await }).id();
        self.jobs.insert(id, (task, stop));
        id
    }
}

impl Job {
    async fn edit<T>(&self, change: impl FnOnce(&mut Board) -> domain::Result<T>) -> Result<T> {
        self.workspace.edit(&[self.task], change).await
    }

    /// A fault of the machine fails the task with its cause, so that nothing is left looking as if it ran.
    async fn report_fault(self, outcome: Result<()>) {
        let Err(fault) = outcome else { return };
        let was_cancelled =
            fault.downcast_ref::<domain::Error>().is_some_and(|e| e.code == ErrorCode::InvalidTransition);
        if was_cancelled || fault.is::<Stopped>() {
            return;
        }
        let failure = Failure::new(FailureCode::Internal, format!("{fault:#}. Mend the cause, then retry."));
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
