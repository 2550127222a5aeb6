//! The scheduler: a tick that reloads the board and starts whatever job is missing.
//!
//! Events only bring a tick forward, so a lost wake-up costs time alone. Recovery is no special case
//! either: a task whose state calls for a job, and that has none, gets one.

mod attempt;
mod conclude;
mod gates;
mod land;
mod live;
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
use domain::{CommitId, ErrorCode, Failure, FailureCode, State, Task, TaskId};
use tokio::task::{self, JoinSet};
use tokio_util::sync::CancellationToken;

pub(crate) use gates::Slots;
pub(crate) use live::{LiveRun, LiveRuns};

use crate::executor::Stopped;
use crate::host;
use crate::workspace::Workspace;

/// How often to look for what sends no event: a new commit, an edited config, the end of a rate limit.
const BUSY_TICK: Duration = Duration::from_secs(1);
const IDLE_TICK: Duration = Duration::from_secs(15);
const DAY_MS: i64 = 24 * 60 * 60 * 1000;

/// One piece of work on one task.
#[derive(Clone)]
struct Job {
    workspace: Arc<Workspace>,
    config: Config,
    task: TaskId,
    /// The task's count of replans when the job began.
    replans: u32,
    stop: CancellationToken,
}

struct Scheduler {
    workspace: Arc<Workspace>,
    running: JoinSet<()>,
    jobs: HashMap<task::Id, Job>,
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
            () = workspace.stopping.cancelled() => break,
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
        for job in self.jobs.values() {
            if !job.is_current(&board) || board.task(job.task)?.state == State::Cancelled {
                job.stop.cancel();
            }
        }
        if !self.has_recovered {
            workspace.shared.executor.recover(workspace.site(&workspace.stopping)).await?;
            self.has_recovered = true;
        }
        // Only this loop adds and removes jobs, so a task that has none here had none when the board was read.
        let busy: BTreeSet<_> = self.jobs.values().map(|job| job.task).collect();
        let running = board.open_tasks().filter(|task| task.state.is_running()).map(|task| task.id);
        let abandoned: BTreeSet<_> = running.chain(unfinished_runs.iter().map(|run| run.id.task)).collect();
        for &task in abandoned.difference(&busy) {
            conclude::recover(&workspace, task).await?;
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
            self.spawn(task, &config, verify::run);
        }
        let is_merging = self.merging.is_some_and(|job| self.jobs.contains_key(&job));
        let next = board.next_to_merge().filter(|task| !is_merging && !busy.contains(&task.id));
        if let Some(task) = next.filter(|_| integration.checkout.is_none()) {
            self.merging = Some(self.spawn(task, &config, merge::run));
        }

        let routing = Routing::of(&config, host::installed_agent);
        let workers = config.execution.workers(workspace.shared.machine);
        let launches = workspace.edit(&[], |board| {
            board.hold_merges(integration.checkout.is_some());
            let Some(routing) = &routing else { return Ok(Vec::new()) };
            let profile = |(_, entrant)| routing.choose(&config, &entrant).0;
            board.hold_parked(|task| task.entrants().into_iter().map(profile).collect());
            let runs = board.schedule(workers)?;
            runs.into_iter()
                .map(|run| Ok((run, board.task(run.task)?.clone())))
                .collect::<domain::Result<Vec<_>>>()
        });
        for ((run, task), routing) in launches.await?.into_iter().zip(routing.iter().cycle().cloned()) {
            self.spawn(&task, &config, move |job| attempt::run(job, run, routing));
        }

        if self.examined.replace(integration.commit.clone()).as_ref() != Some(&integration.commit) {
            workspace.propose_gates(&integration.commit, &config).await?;
        }
        Ok(())
    }

    fn spawn<F>(&mut self, task: &Task, config: &Config, work: impl FnOnce(Job) -> F) -> task::Id
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let (workspace, stop) = (self.workspace.clone(), self.workspace.stopping.child_token());
        let job = Job { workspace, config: config.clone(), task: task.id, replans: task.replans, stop };
        let (work, reporter) = (work(job.clone()), job.clone());
        let id = self.running.spawn(async move { reporter.report_fault(work.await).await }).id();
        self.jobs.insert(id, job);
        id
    }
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
        let mut task = tx.spend(Some(self.task), 0).await?;
        task.tokens = Some(task.tokens.unwrap_or(0) + uncounted);
        Ok(self.config.budget.exceeded(&task, &tx.spend(None, crate::now() - DAY_MS).await?))
    }

    /// A replan takes the task away from its jobs, though it stays open.
    fn is_current(&self, board: &Board) -> bool {
        board.task(self.task).is_ok_and(|task| task.replans == self.replans)
    }

    async fn edit<T>(&self, change: impl FnOnce(&mut Board) -> domain::Result<T>) -> Result<T> {
        let unless_replanned = |board: &mut Board| self.is_current(board).then(|| change(board)).transpose();
        Ok(self.workspace.edit(&[self.task], unless_replanned).await?.ok_or(Stopped)?)
    }

    /// A fault of the machine fails the task with its cause, so that nothing is left looking as if it ran.
    async fn report_fault(self, outcome: Result<()>) {
        let Err(fault) = outcome else { return };
        let was_cancelled =
            fault.downcast_ref::<domain::Error>().is_some_and(|e| e.code == ErrorCode::InvalidTransition);
        if was_cancelled || fault.is::<Stopped>() {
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
