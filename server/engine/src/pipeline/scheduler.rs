//! The scheduler: a tick that reloads the active tasks and starts whatever job is missing.
//!
//! Events only bring a tick forward, so a lost wake-up costs time alone. Recovery is no special case
//! either: a task whose state calls for a job, and that has none, gets one.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use domain::agents::Routing;
use domain::board::{Board, Lane};
use domain::config::Config;
use domain::{CommitId, Role, Run, RunId, State, Task, TaskId, WaitingOn};
use tokio::task::{self, JoinSet};

use super::{BUSY_TICK, Job, attempt, base_check, conclude, merge, verify};
use crate::branches::Branches;
use crate::host;
use crate::workspace::Workspace;

const IDLE_TICK: Duration = Duration::from_secs(15);
/// While jobs run, a new tip is searched for gates no more often than this.
const BETWEEN_SEARCHES: Duration = Duration::from_secs(10);
const BETWEEN_PRUNINGS: Duration = Duration::from_secs(3600);

/// Every change loads the tasks that a usage limit or a fault holds, so past this many the rest stay in their lane.
const MOST_HELD: usize = 200;

struct Scheduler {
    workspace: Arc<Workspace>,
    running: JoinSet<()>,
    jobs: HashMap<task::Id, Vec<Job>>,
    merging: Option<task::Id>,
    has_recovered: bool,
    /// The integration commit that was last searched for new gates, and when.
    examined: Option<(CommitId, Instant)>,
    pruned_at: Option<Instant>,
}

pub(crate) async fn run(workspace: Arc<Workspace>) {
    let mut scheduler = Scheduler {
        workspace: workspace.clone(),
        running: JoinSet::new(),
        jobs: HashMap::new(),
        merging: None,
        has_recovered: false,
        examined: None,
        pruned_at: None,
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
        // Only this loop adds and removes jobs, so a task that has none here has none when the board is read.
        let busy: BTreeSet<_> = self.jobs.values().flatten().map(|job| job.task).collect();
        let (board, unfinished_runs, lanes) = {
            let mut tx = workspace.read().await?;
            (
                tx.board(&Vec::from_iter(busy.clone())).await?,
                tx.running_runs().await?,
                tx.counts().await?.by_lane,
            )
        };
        for job in self.jobs.values().flatten() {
            if !job.is_current(&board) || board.task(job.task)?.state == State::Cancelled {
                job.stop.cancel();
            }
        }
        if !self.has_recovered {
            // What a crash left in worktrees can be saved only once the repository is found again.
            anyhow::ensure!(workspace.repo.git_dir.is_dir(), "The repository is missing");
            workspace.recover_worktrees().await?;
            workspace.find_on_github().await?;
            self.has_recovered = true;
        }
        let running = board.open_tasks().filter(|task| task.state.is_running()).map(|task| task.id);
        let abandoned: BTreeSet<_> = running.chain(unfinished_runs.iter().map(|run| run.id.task)).collect();
        for &task in abandoned.difference(&busy) {
            let is_elsewhere = |run: &Run| {
                let site = workspace.site(&workspace.stopping);
                run.id.task == task
                    && run.role != Role::Helper
                    && workspace.shared.executor.still_runs(site, run.id)
            };
            match board
                .task(task)
                .ok()
                .filter(|it| it.state.is_running() && unfinished_runs.iter().any(is_elsewhere))
            {
                Some(task) => self.rejoin(task)?,
                None => conclude::recover(&workspace, task).await?,
            }
        }
        if workspace.is_bootstrapped().await? {
            let has_queue = lanes.contains_key(&Lane::Slot) || lanes.contains_key(&Lane::Paused);
            self.start_jobs(&board, &busy, has_queue).await?;
        }
        let is_waiting = board.open_tasks().any(|task| task.is_in_flight() && !busy.contains(&task.id));
        Ok(if is_waiting || lanes.contains_key(&Lane::Slot) { BUSY_TICK } else { IDLE_TICK })
    }

    fn rejoin(&mut self, task: &Task) -> Result<()> {
        let config = self.workspace.config()?;
        let routing = Routing::of(&config, host::installed_agent).context("The config names no agent")?;
        let job = self.workspace.job(task, &config, &[]);
        self.spawn(vec![job.clone()], attempt::rejoin(job, routing));
        Ok(())
    }

    async fn start_jobs(&mut self, board: &Board, busy: &BTreeSet<TaskId>, has_queue: bool) -> Result<()> {
        let workspace = self.workspace.clone();
        let config = workspace.config()?;
        let branches = workspace.sync(&config).await?;
        let in_flight: Vec<_> =
            board.open_tasks().filter(|task| task.is_in_flight()).map(|task| task.id).collect();
        let job = |task: &Task| workspace.job(task, &config, &in_flight);

        let is_unverified = |task: &&Task| task.state == State::Verifying && !task.waits_for_review();
        for job in board.open_tasks().filter(is_unverified).filter(|task| !busy.contains(&task.id)).map(job) {
            self.spawn(vec![job.clone()], verify::run(job));
        }

        let is_held = branches.integration.checkout.is_some();
        let is_merging = self.merging.is_some_and(|job| self.jobs.contains_key(&job));
        let batch =
            board.next_batch().into_iter().take_while(|id| !is_held && !is_merging && !busy.contains(id));
        let stop = workspace.stopping.child_token();
        let batch = batch.map(|id| Ok(Job { stop: stop.clone(), ..job(board.task(id)?) }));
        let batch = batch.collect::<Result<Vec<_>>>()?;
        if !batch.is_empty() {
            self.merging = Some(self.spawn(batch.clone(), merge::run(batch)));
        }

        if has_queue || board.needs_scheduling(is_held) {
            let routing = Routing::of(&config, host::installed_agent);
            let launches = workspace.assign(&config, routing.as_ref(), &branches).await?;
            for ((run, task), routing) in launches.into_iter().zip(routing.iter().cycle().cloned()) {
                let job = job(&task);
                self.spawn(vec![job.clone()], attempt::run(job, run, routing));
            }
        }
        self.do_chores(branches.integration.commit, config, in_flight.is_empty());
        Ok(())
    }

    /// They run beside the tick, so that no task waits for them.
    fn do_chores(&mut self, tip: CommitId, config: Config, is_idle: bool) {
        if self.pruned_at.is_none_or(|time| time.elapsed() > BETWEEN_PRUNINGS) {
            self.pruned_at = Some(Instant::now());
            let (workspace, age) = (self.workspace.clone(), config.execution.worktree_retention());
            self.running.spawn(async move { workspace.prune_worktrees(age).await });
        }
        let is_due = |(commit, at): &(CommitId, Instant)| {
            *commit != tip && (is_idle || at.elapsed() > BETWEEN_SEARCHES)
        };
        if self.examined.as_ref().is_none_or(is_due) {
            self.examined = Some((tip.clone(), Instant::now()));
            let workspace = self.workspace.clone();
            self.running.spawn(async move {
                if let Err(fault) = workspace.propose_gates(&tip, &config).await {
                    tracing::warn!("{}: {fault:#}", workspace.path);
                }
            });
        }
    }

    /// A fault is charged to the first of `jobs`.
    fn spawn(&mut self, jobs: Vec<Job>, work: impl Future<Output = Result<()>> + Send + 'static) -> task::Id {
        let reporter = jobs[0].clone();
        let id = self.running.spawn(async move { reporter.report_fault(work.await).await }).id();
        self.jobs.insert(id, jobs);
        id
    }
}

impl Workspace {
    fn job(self: &Arc<Self>, task: &Task, config: &Config, in_flight: &[TaskId]) -> Job {
        let (workspace, config, stop) = (self.clone(), config.clone(), self.stopping.child_token());
        Job { workspace, config, task: task.id, replans: task.replans, in_flight: in_flight.to_vec(), stop }
    }

    async fn assign(
        &self,
        config: &Config,
        routing: Option<&Routing>,
        branches: &Branches,
    ) -> Result<Vec<(RunId, Task)>> {
        let workers = self.agent_slots(config);
        let mut tx = self.write_progress().await?;
        let mut board = tx.board(&[]).await?;
        if board.workspace.red_base.is_some() {
            board.know_base(&base_check::key(config, branches));
        }
        let is_held =
            |task: &&Task| task.waiting_on.is_some_and(|on| on == WaitingOn::RateLimit || on.is_hold());
        let next = if board.open_tasks().filter(is_held).count() < MOST_HELD { workers } else { 0 };
        // A pause, and its end, change what every waiting task waits for.
        let mut waiting =
            tx.first_in(Lane::Slot, if board.workspace.paused { u32::MAX } else { next }).await?;
        if !board.workspace.paused {
            waiting.extend(tx.first_in(Lane::Paused, u32::MAX).await?);
        }
        tx.extend(&mut board, waiting).await?;

        board.hold_merges(branches.integration.checkout.is_some());
        let mut launches = Vec::new();
        if let Some(routing) = routing {
            let profile = |(_, entrant)| routing.choose(config, &entrant).0;
            for run in board.schedule(workers, |task| task.entrants().into_iter().map(profile).collect())? {
                launches.push((run, board.task(run.task)?.clone()));
            }
        }
        self.store(tx, board).await?;
        Ok(launches)
    }
}
