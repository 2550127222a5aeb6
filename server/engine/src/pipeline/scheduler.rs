//! The scheduler: a tick that reloads the active tasks and starts whatever job is missing.
//!
//! Events only make the next tick run sooner, so a lost wake-up costs time alone. Recovery is no special case
//! either: a task whose state calls for a job, and that has none, gets one.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use api::config::{Config, SecondOpinions};
use api::{CommitId, Role, Run, State, TaskId};
use domain::agents::Routing;
use domain::board::person_commits::is_awaited;
use domain::board::proposed::{self as waiting_changes, Need};
use domain::board::{Board, Lane, merge_queue, restack, schedule};
use domain::{BaseBranch, Task, limits};
use runner::{KeepAwake, host};
use tokio::task;
use tokio::task::JoinSet;
use tracing::Instrument;

use super::job::{BUSY_TICK, Job, was_stopped};
use super::{attempt, merge, proposed, run_end, schedules, slots, verify};
use crate::shared::Mode;
use crate::workspace::{BranchTips, Workspace};
use crate::{bootstrap, detection, forge_repository, person_commits, sync};

const IDLE_TICK: Duration = Duration::from_secs(15);
/// While jobs run, a new tip is searched for gates no more often than this.
const BETWEEN_SEARCHES: Duration = Duration::from_secs(10);
/// Looking for a person's commits starts git, which is too slow for every tick.
const BETWEEN_LOOKS_FOR_COMMITS: Duration = Duration::from_secs(2);
const BETWEEN_PRUNINGS: Duration = Duration::from_secs(3600);

struct Scheduler {
    workspace: Arc<Workspace>,
    running: JoinSet<()>,
    jobs: HashMap<task::Id, Vec<Job>>,
    merging: HashMap<BaseBranch, task::Id>,
    /// Locked by the round of `sdlc/proposed` that is under way.
    proposed: HashMap<BaseBranch, Arc<tokio::sync::Mutex<proposed::Chain>>>,
    keep_awake: Option<KeepAwake>,
    has_recovered: bool,
    /// The integration commit that was last searched for new gates, and when.
    examined: Option<(CommitId, Instant)>,
    pruned_at: Option<Instant>,
    looked_for_commits_at: Option<Instant>,
}

pub(crate) async fn run(workspace: Arc<Workspace>) {
    let mut scheduler = Scheduler {
        workspace: workspace.clone(),
        running: JoinSet::new(),
        jobs: HashMap::new(),
        merging: HashMap::new(),
        proposed: HashMap::new(),
        keep_awake: None,
        has_recovered: false,
        examined: None,
        pruned_at: None,
        looked_for_commits_at: None,
    };
    let mut last_error = None;
    loop {
        let outcome = scheduler.tick().await;
        workspace
            .tasks_with_jobs
            .send_replace(scheduler.jobs.values().flatten().map(|job| job.task).collect());
        let error = outcome.as_ref().err().map(|error| format!("{error:#}"));
        if let Some(new) = error.as_ref().filter(|_| error != last_error) {
            tracing::error!("The scheduler cannot go on: {new}");
        }
        // One failed tick may only have met a git command of the user's, so Now shows only the second in a row.
        *workspace.scheduler_error.lock() = error.clone().filter(|_| last_error.is_some());
        last_error = error;
        let pause = outcome.unwrap_or(2 * BUSY_TICK);
        tokio::select! {
            biased;
            () = workspace.stopping.cancelled() => break,
            Some(ended) = scheduler.running.join_next_with_id() => {
                scheduler.jobs.remove(&ended.map_or_else(|panic| panic.id(), |(id, ())| id));
            }
            () = workspace.db.wake_scheduler.notified() => {}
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
            let tx = workspace.db.read().await?;
            (tx.board(&Vec::from_iter(busy.clone()))?, tx.running_runs()?, tx.counts()?.by_lane)
        };
        for job in self.jobs.values().flatten() {
            let task = board.tasks.get(job.task)?;
            let is_set_aside = matches!(task.state, State::Cancelled | State::Blocked)
                || task.take_over.is_some()
                || restack::has_lost_its_base(&board.tasks, task);
            if is_set_aside || !job.is_current(&board) {
                job.stop.cancel();
            }
        }
        let is_working = board.tasks.open().any(|task| task.progress().is_in_flight())
            || lanes.contains_key(&Lane::AwaitingSlot);
        self.keep_awake = is_working.then(|| self.keep_awake.take().unwrap_or_else(KeepAwake::begin));
        if workspace.machine.fault().is_some() {
            return Ok(BUSY_TICK);
        }
        self.recover(&board, &unfinished_runs, &busy).await?;

        let mut pause = IDLE_TICK;
        if bootstrap::is_done(&workspace).await? {
            let config = workspace.config.load()?;
            if board.workspace.work_ahead != config.execution.work_ahead {
                return slots::set_work_ahead(&workspace, config.execution.work_ahead)
                    .await
                    .map(|()| Duration::ZERO);
            }
            let has_queue = lanes.contains_key(&Lane::AwaitingSlot) || lanes.contains_key(&Lane::Paused);
            self.start_jobs(&board, &config, &busy, has_queue).await?;
            if workspace.shared.mode == Mode::Schedule {
                self.take_person_commits(&board).await?;
                pause = schedules::start_due(&workspace, &config, &board.workspace).await?.unwrap_or(pause);
            }
        }
        let is_waiting =
            board.tasks.open().any(|task| task.progress().is_in_flight() && !busy.contains(&task.id));
        Ok(pause.min(match is_waiting || lanes.contains_key(&Lane::AwaitingSlot) {
            true => BUSY_TICK,
            false if board.tasks.open().any(is_awaited) => 2 * BETWEEN_LOOKS_FOR_COMMITS,
            false => IDLE_TICK,
        }))
    }

    /// Takes up the runs that have no job: those of an earlier process, and those that met a fault of the machine.
    async fn recover(
        &mut self,
        board: &Board,
        unfinished_runs: &[Run],
        busy: &BTreeSet<TaskId>,
    ) -> Result<()> {
        let workspace = self.workspace.clone();
        // A short command may lack the server's token and its workers, so it leaves all of this to the server.
        if workspace.shared.mode != Mode::Schedule {
            return Ok(());
        }
        if !self.has_recovered {
            // What a crash left in worktrees can be saved only once the repository is found again.
            anyhow::ensure!(workspace.repo.git_dir.is_dir(), "The repository is missing");
            workspace.executor.recover_worktrees().await?;
            forge_repository::find(&workspace).await?;
            self.has_recovered = true;
        } else if workspace.machine.take_ended_pause() {
            workspace.executor.recover_worktrees().await?;
        }
        let running = board.tasks.open().filter(|task| task.state.is_running()).map(|task| task.id);
        let abandoned: BTreeSet<_> = running.chain(unfinished_runs.iter().map(|run| run.id.task)).collect();
        for &id in abandoned.difference(busy) {
            let is_elsewhere = |run: &Run| {
                run.id.task == id && run.role != Role::Helper && workspace.executor.still_runs(run.id)
            };
            match board
                .tasks
                .get(id)
                .ok()
                .filter(|task| task.state.is_running() && unfinished_runs.iter().any(is_elsewhere))
            {
                Some(task) => self.rejoin(task)?,
                None => run_end::recover(&workspace, id).await?,
            }
        }
        Ok(())
    }

    async fn take_person_commits(&mut self, board: &Board) -> Result<()> {
        let waiting = Vec::from_iter(board.tasks.open().filter(|task| is_awaited(task)).map(|task| task.id));
        if !waiting.is_empty()
            && self.looked_for_commits_at.is_none_or(|at| at.elapsed() > BETWEEN_LOOKS_FOR_COMMITS)
        {
            self.looked_for_commits_at = Some(Instant::now());
            person_commits::take_where(&self.workspace, &waiting, is_awaited).await?;
        }
        Ok(())
    }

    fn rejoin(&mut self, task: &Task) -> Result<()> {
        let config = self.workspace.config.load()?;
        let routing = Routing::of(&config, host::installed_agent).context("The config names no agent")?;
        let job = Job::new(&self.workspace, task, &config, &[]);
        self.spawn(vec![job.clone()], attempt::rejoin(job, routing));
        Ok(())
    }

    async fn start_jobs(
        &mut self,
        board: &Board,
        config: &Config,
        busy: &BTreeSet<TaskId>,
        has_queue: bool,
    ) -> Result<()> {
        let (workspace, starts_agents) =
            (self.workspace.clone(), self.workspace.shared.mode == Mode::Schedule);
        let branches = sync::run_all(&workspace, config, &board.workspace).await?;
        let in_flight: Vec<_> =
            board.tasks.open().filter(|task| task.progress().is_in_flight()).map(|task| task.id).collect();
        // A person who takes a task over gets the worktree in which its agent had its session.
        let taken = board.tasks.open().filter(|task| task.take_over.is_some()).map(|task| task.id);
        let unfinished = Vec::from_iter(in_flight.iter().copied().chain(taken));
        let job = |task: &Task| Job::new(&workspace, task, config, &unfinished);

        let may_call_reviewer = |task: &Task| {
            config.review.second_opinion != SecondOpinions::Off && task.review.approved.is_none()
        };
        let is_unverified =
            |task: &&Task| task.is_being_checked() && (starts_agents || !may_call_reviewer(task));
        for job in board.tasks.open().filter(is_unverified).filter(|task| !busy.contains(&task.id)).map(job) {
            let job = Job { chain: job.chain.ranked_on(board), ..job };
            self.spawn(vec![job.clone()], verify::run(job));
        }

        let held = slots::held(&branches);
        let queued = BTreeSet::from_iter(merge_queue::members(&board.tasks).map(|task| &task.base_branch));
        for of in queued.into_iter().filter(|of| !held.contains(of)) {
            if self.merging.get(of).is_some_and(|job| self.jobs.contains_key(job)) {
                continue;
            }
            let batch =
                merge_queue::next_batch(&board.tasks, of).into_iter().take_while(|id| !busy.contains(id));
            let stop = workspace.stopping.child_token();
            let batch = batch.map(|id| Ok(Job { stop: stop.clone(), ..job(board.tasks.get(id)?) }));
            let batch = batch.collect::<Result<Vec<_>>>()?;
            if !batch.is_empty() {
                let merging = self.spawn(batch.clone(), merge::run(batch));
                self.merging.insert(of.clone(), merging);
            }
        }

        branches.iter().for_each(|tips| self.propose(board, tips, config));

        if has_queue || schedule::is_needed(&board.tasks, &held) {
            let routing = Routing::of(config, host::installed_agent).filter(|_| starts_agents);
            let launches = slots::assign(&workspace, config, routing.as_ref(), &branches).await?;
            for ((run, task), routing) in launches.into_iter().zip(routing.iter().cycle().cloned()) {
                let job = job(&task);
                self.spawn(vec![job.clone()], attempt::run(job, run, routing));
            }
        }
        if starts_agents {
            self.start_upkeep(branches[0].integration.commit.clone(), config.clone(), in_flight.is_empty());
        }
        Ok(())
    }

    /// A round that no change waits for is put off while gates run for any task, since it would soon be outdated.
    fn propose(&mut self, board: &Board, tips: &BranchTips, config: &Config) {
        let Ok(mut chain) = self.proposed.entry(tips.of.clone()).or_default().clone().try_lock_owned() else {
            return;
        };
        let is_gating = || {
            board.tasks.open().any(Task::is_being_checked)
                || merge_queue::members(&board.tasks).any(|task| task.waiting_on.is_none())
        };
        let need = waiting_changes::need(board, &tips.of, &tips.integration.commit);
        if need == Need::Awaited || (need == Need::Outdated && !is_gating()) {
            let (workspace, config, of) = (self.workspace.clone(), config.clone(), tips.of.clone());
            let round = async move {
                if let Err(error) = proposed::run(workspace, config, &of, &mut chain).await
                    && !was_stopped(&error)
                {
                    tracing::warn!("Cannot check sdlc/proposed: {error:#}");
                    tokio::time::sleep(BUSY_TICK).await;
                }
            };
            self.running.spawn(round.in_current_span());
        }
    }

    /// Prunes worktrees and looks for new gates. Both run beside the tick, so that no task waits for them.
    fn start_upkeep(&mut self, tip: CommitId, config: Config, is_idle: bool) {
        // A round of `sdlc/proposed` that a restart has begun would leave its worktree behind.
        let is_proposing = self.proposed.values().any(|chain| chain.try_lock().is_err());
        if !is_proposing && self.pruned_at.is_none_or(|time| time.elapsed() > BETWEEN_PRUNINGS) {
            self.pruned_at = Some(Instant::now());
            let (workspace, age) = (self.workspace.clone(), limits::worktree_retention(&config.execution));
            self.running
                .spawn(async move { workspace.executor.prune_worktrees(age).await }.in_current_span());
        }
        let is_due = |(commit, at): &(CommitId, Instant)| {
            *commit != tip && (is_idle || at.elapsed() > BETWEEN_SEARCHES)
        };
        if self.examined.as_ref().is_none_or(is_due) {
            self.examined = Some((tip.clone(), Instant::now()));
            let workspace = self.workspace.clone();
            self.running.spawn(
                async move {
                    if let Err(error) =
                        detection::propose_gates(&workspace.repo, &workspace.db, &tip, &config).await
                    {
                        tracing::warn!("Cannot look for new gates: {error:#}");
                    }
                }
                .in_current_span(),
            );
        }
    }

    /// An error fails the task of the first of `jobs`.
    fn spawn(&mut self, jobs: Vec<Job>, work: impl Future<Output = Result<()>> + Send + 'static) -> task::Id {
        let reporter = jobs[0].clone();
        let span = tracing::error_span!("task", id = %reporter.task);
        let id =
            self.running.spawn(async move { reporter.report_error(work.await).await }.instrument(span)).id();
        self.jobs.insert(id, jobs);
        id
    }
}
