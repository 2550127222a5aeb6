//! A run while its agent lives: the token that names it, its clock, and whatever it has started.

mod follow;
mod helpers;
mod tools;

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::Result;
use domain::agents::{Launch, Routing};
use domain::{AgentSession, CommitId, Failure, FailureCode, Role, Run, RunId, State, Task};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_util::task::TaskTracker;

use super::Job;
use super::conclude::{self, Outcome};
use crate::executor::{AgentJob, AgentReport, Detached, Ending, Reuse, RunCommit, Stopped, ToolServer};

use crate::{digest, locked, new_secret};

/// A run whose row is stored, and all that its agent needs.
pub(super) struct Brief {
    pub run: Run,
    pub task: Task,
    /// `None` for a run that is already going on elsewhere.
    pub order: Option<Order>,
}

pub(super) struct Order {
    pub start: CommitId,
    pub prompt: String,
    pub resume: Option<AgentSession>,
}

pub(crate) struct LiveRun {
    /// Its `stop` is this run's own, and also ends its helpers.
    job: Job,
    routing: Routing,
    pub(crate) role: Role,
    id: RunId,
    profile: String,
    token: Mutex<String>,
    /// How much of the task's feedback the agent has been given.
    heard: AtomicUsize,
    /// Why the engine stopped it, if that was for a cause of the run's own.
    cutoff: OnceLock<Ending>,
    has_started: tokio::sync::SetOnce<()>,

    gates: tokio::sync::Mutex<Option<JoinHandle<Result<Value>>>>,
    helpers: tokio::sync::Mutex<Vec<RunId>>,
    /// Tool calls, trial gates and helpers. The run is over only when they are.
    children: TaskTracker,
}

/// By a hash of the token, so that the time of a lookup says nothing of it.
#[derive(Default)]
pub(crate) struct LiveRuns(Mutex<HashMap<String, Arc<LiveRun>>>);

impl LiveRuns {
    pub fn find(&self, token: &str) -> Option<Arc<LiveRun>> {
        locked(&self.0).get(&digest(token)).cloned()
    }
}

impl LiveRun {
    pub(super) fn begin(job: &Job, routing: &Routing, Brief { run, task, order }: &Brief) -> Arc<Self> {
        Arc::new(Self {
            job: Job { stop: job.stop.child_token(), ..job.clone() },
            routing: routing.clone(),
            role: run.role,
            id: run.id,
            profile: run.profile.clone().unwrap_or_default(),
            token: Mutex::default(),
            heard: AtomicUsize::new(if order.is_some() { task.feedback.len() } else { 0 }),
            cutoff: OnceLock::new(),
            has_started: tokio::sync::SetOnce::new_with(
                (order.is_none() && task.state == State::InProgress).then_some(()),
            ),

            gates: Default::default(),
            helpers: Default::default(),
            children: TaskTracker::new(),
        })
    }

    /// Returns once the agent and all that it started have ended, and its row says so.
    pub(super) async fn drive(self: Arc<Self>, brief: Brief) -> Result<Outcome> {
        let (job, shared) = (&self.job, &self.job.workspace.shared);
        let (events, incoming) = mpsc::channel(16);
        let site = job.workspace.site(&job.stop);
        let execution = match &brief.order {
            Some(order) => {
                let tools = ToolServer { url: shared.tools_url.wait().await.clone(), token: new_secret() };
                self.answer_to(tools.token.clone());
                shared.executor.run_agent(site, self.agent_job(&brief, order, tools), events)
            }
            None => shared.executor.rejoin(site, self.id, events),
        };
        let following = async {
            let followed = tokio::select! {
                followed = self.follow(incoming) => followed,
                Err(fault) = self.keep_time() => Err(fault),
            };
            followed.inspect_err(|_| job.stop.cancel())
        };
        let (report, followed) = tokio::join!(execution, following);

        locked(&shared.live_runs.0).remove(&digest(&*locked(&self.token)));
        job.stop.cancel();
        self.children.close();
        self.children.wait().await;

        let mut report = match followed.and(report) {
            Ok(report) => report,
            Err(fault) if fault.is::<Detached>() => return Err(Stopped.into()),
            Err(fault) => AgentReport {
                commit: job.workspace.repo.left_by(self.id).await,
                ..AgentReport::of(Ending::Failed(super::internal_failure(&fault)))
            },
        };
        if let (Ending::Stopped, Some(cause)) = (&report.ending, self.cutoff.get()) {
            report.ending = cause.clone();
        }
        report.plan = std::fs::read_to_string(self.submitted_plan()).ok().or(report.plan);
        conclude::run(job, &brief.task, self.id, report, self.heard.load(Ordering::Relaxed)).await
    }

    /// A file, since a worker's agent may outlive this server.
    fn submitted_plan(&self) -> std::path::PathBuf {
        self.job.workspace.run_dir(self.id).join("submitted-plan.json")
    }

    /// From now on only this token reaches the run's tools.
    fn answer_to(self: &Arc<Self>, token: String) {
        let mut runs = locked(&self.job.workspace.shared.live_runs.0);
        runs.remove(&digest(std::mem::replace(&mut *locked(&self.token), token.clone())));
        runs.insert(digest(token), self.clone());
    }

    fn cut_off(&self, cause: Ending) {
        self.cutoff.get_or_init(|| cause);
        self.job.stop.cancel();
    }

    /// Time in which the task waits for a person or a worker does not count.
    async fn keep_time(&self) -> Result<()> {
        let limit = self.job.config.execution.run_timeout_seconds;
        self.has_started.wait().await;
        let mut seconds = 0;
        while seconds < limit {
            tokio::time::sleep(Duration::from_secs(1)).await;
            let workspace = &self.job.workspace;
            let waits = workspace.shared.executor.awaits_worker(workspace.site(&self.job.stop), self.id)
                || workspace.read().await?.has_open_escalation(self.id.task).await?;
            seconds += u32::from(!waits);
        }
        let detail = format!("The agent was stopped after {seconds} s (execution.runTimeoutSeconds).");
        self.cut_off(Ending::Failed(Failure::new(FailureCode::Timeout, detail)));
        Ok(())
    }

    fn agent_job(&self, Brief { run, task, .. }: &Brief, order: &Order, tools: ToolServer) -> AgentJob {
        let (id, profile, Order { start, prompt, resume }) = (run.id, &self.profile, order);
        let variables = [
            ("SDLC_TASK_ID", task.id.to_string()),
            ("SDLC_STEP_ID", task.source_id.clone().unwrap_or_default()),
            ("SDLC_RUN_ID", id.to_string()),
            ("SDLC_ATTEMPT", run.attempt.to_string()),
            ("SDLC_ROLE", run.role.to_string()),
            ("SDLC_MODEL", run.model.clone().unwrap_or_default()),
        ];
        // Twice the workers, since a worktree waits through its task's gates in case of a repair.
        let config = &self.job.config;
        let mut reuse = Reuse::up_to(2 * config.execution.workers(self.job.workspace.shared.machine), config);
        reuse.unfinished.clone_from(&self.job.in_flight);
        let brought_in = task.sync_commit.clone().filter(|_| run.role != Role::Helper);
        AgentJob {
            start: start.clone(),
            base: run.base.clone(),
            preparation: (&self.job.config).into(),
            reuse,
            launch: Launch::of(&self.job.config, profile),
            wants_plan: run.role == Role::Architect,
            format: if run.role == Role::Worker && !task.is_report() {
                config.format.clone()
            } else {
                Vec::new()
            },
            prompt: prompt.clone(),
            env: BTreeMap::from(variables.map(|(name, value)| (name.to_owned(), value))),
            tools,
            resume: resume.clone(),
            result: RunCommit {
                run: id,
                parents: std::iter::once(run.base.clone()).chain(brought_in).collect(),
                message: format!("{}\n\nSdlc-Run: {id}\nSdlc-Agent: {profile}", task.title),
                artifacts: self.job.workspace.run_dir(id),
            },
        }
    }

    async fn edit_run<T>(&self, change: impl FnOnce(&mut Run) -> domain::Result<T>) -> Result<T> {
        self.job.workspace.edit_run(self.id, |run, _| change(run)).await
    }
}
