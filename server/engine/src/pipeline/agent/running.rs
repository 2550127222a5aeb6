//! A run while its agent lives: its token, its time limit, and whatever it has started.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Result;
use api::{Attachment, Failure, FailureCode, Role, Run, RunId, State};
use domain::Task;
use domain::agents::Routing;
use domain::board::questions;
use parking_lot::Mutex;
use runner::{AgentReport, Detached, Ending, Stopped, ToolServer, new_secret};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_util::task::TaskTracker;
use tracing::{Instrument, Span};

use super::launch::{Instructions, agent_job};
use crate::pipeline::job::{Job, internal_failure};
use crate::pipeline::run_end;
use crate::pipeline::run_end::Outcome;

/// A run whose row is stored, and all that its agent needs.
pub(in crate::pipeline) struct StoredRun {
    pub run: Run,
    pub task: Task,
    /// `None` for a run that is already going on elsewhere.
    pub instructions: Option<Instructions>,
}

pub(in crate::pipeline) struct RunningAgent {
    /// Its `stop` is this run's own, and also ends its helpers.
    pub(super) job: Job,
    pub(super) routing: Routing,
    pub(super) role: Role,
    pub(super) id: RunId,
    pub(super) profile: String,
    token: Mutex<String>,
    /// How much of the task's feedback the agent has been given.
    pub(super) feedback_given: AtomicUsize,
    /// The files that it was started with.
    pub(super) attachments: Vec<Attachment>,
    /// Why the engine stopped it, if that was for a cause of the run's own.
    stopped_because: OnceLock<Ending>,
    pub(super) has_started: tokio::sync::SetOnce<()>,

    pub(super) gates: tokio::sync::Mutex<Option<JoinHandle<Result<Value>>>>,
    pub(super) helpers: tokio::sync::Mutex<Vec<RunId>>,
    /// Tool calls, trial gates and helpers. The run is over only when they are.
    pub(super) children: TaskTracker,
    pub(super) span: Span,
}

impl RunningAgent {
    pub fn new(job: &Job, routing: &Routing, StoredRun { run, task, instructions }: &StoredRun) -> Arc<Self> {
        Arc::new(Self {
            job: Job { stop: job.stop.child_token(), ..job.clone() },
            routing: routing.clone(),
            role: run.role,
            id: run.id,
            profile: run.profile.clone().unwrap_or_default(),
            token: Mutex::default(),
            feedback_given: AtomicUsize::new(if instructions.is_some() {
                task.next_run.feedback.len()
            } else {
                0
            }),
            attachments: task.attachments.clone(),
            stopped_because: OnceLock::new(),
            has_started: tokio::sync::SetOnce::new_with(
                (instructions.is_none() && task.state == State::InProgress).then_some(()),
            ),

            gates: Default::default(),
            helpers: Default::default(),
            children: TaskTracker::new(),
            span: tracing::error_span!("run", id = %run.id),
        })
    }

    /// Returns once the agent and all that it started have ended, and its row says so.
    pub async fn run(self: Arc<Self>, stored: StoredRun) -> Result<Outcome> {
        self.run_to_end(stored).instrument(self.span.clone()).await
    }

    async fn run_to_end(self: &Arc<Self>, stored: StoredRun) -> Result<Outcome> {
        let (job, workspace) = (&self.job, &self.job.workspace);
        let (events, incoming) = mpsc::channel(16);
        let execution = async {
            let Some(instructions) = &stored.instructions else {
                return workspace.executor.rejoin(self.id, events, &job.stop).await;
            };
            let tools = ToolServer { url: workspace.shared.run_tools.url().await, token: new_secret() };
            self.set_token(tools.token.clone());
            let agent_job = agent_job(job, &stored.run, &stored.task, instructions, tools);
            workspace.executor.run_agent(agent_job, events, &job.stop).await
        };
        let handling = async {
            let handled = tokio::select! {
                handled = self.handle_events(incoming) => handled,
                Err(error) = self.enforce_time_limits() => Err(error),
            };
            handled.inspect_err(|_| job.stop.cancel())
        };
        let (report, handled) = tokio::join!(execution, handling);

        workspace.shared.run_tools.revoke(&self.token.lock());
        job.stop.cancel();
        self.children.close();
        self.children.wait().await;

        let mut report = match handled.and(report) {
            Ok(report) => report,
            Err(error) if error.is::<Detached>() => return Err(Stopped.into()),
            Err(error) => AgentReport {
                commit: job.workspace.repo.left_by(self.id).await,
                ..AgentReport::of(Ending::Failed(internal_failure(&error)))
            },
        };
        if let (Ending::Stopped, Some(cause)) = (&report.ending, self.stopped_because.get()) {
            report.ending = cause.clone();
        }
        if let (Ending::Failed(failure), None) = (&report.ending, self.stopped_because.get()) {
            workspace.machine.rule_out(self.id.task, &format!("{failure:?}\n{}", report.last_output))?;
        }
        report.plan = std::fs::read_to_string(self.submitted_plan()).ok().or(report.plan);
        run_end::close_run(job, &stored.task, self.id, report, self.feedback_given.load(Ordering::Relaxed))
            .await
    }

    /// Kept in a file, since an agent on a worker may outlive this server.
    pub(super) fn submitted_plan(&self) -> std::path::PathBuf {
        self.job.workspace.run_folders.of(self.id).join("submitted-plan.json")
    }

    /// From now on only this token reaches the run's tools.
    pub(super) fn set_token(self: &Arc<Self>, token: String) {
        let (tools, mut current) = (&self.job.workspace.shared.run_tools, self.token.lock());
        tools.revoke(&current);
        tools.grant(&token, self.clone());
        *current = token;
    }

    pub(super) fn stop_with(&self, cause: Ending) {
        self.stopped_because.get_or_init(|| cause);
        self.job.stop.cancel();
    }

    /// Counts the seconds in which this process is awake: those of the run, and those of each wait for an answer.
    /// Time in which the task waits for a person or a worker does not count for the run.
    async fn enforce_time_limits(&self) -> Result<()> {
        let (workspace, execution) = (&self.job.workspace, &self.job.config.execution);
        self.has_started.wait().await;
        let (mut seconds, mut unanswered) = (0, BTreeMap::<_, u32>::new());
        while seconds < execution.run_timeout_seconds {
            tokio::time::sleep(Duration::from_secs(1)).await;
            let open = workspace.db.read().await?.open_escalations_of(self.id.task)?;
            seconds += u32::from(open.is_empty() && !workspace.executor.awaits_worker(self.id));
            for asked in open.into_iter().filter(|asked| asked.run_id == Some(self.id)) {
                let waited = unanswered.entry(asked.id).and_modify(|waited| *waited += 1).or_default();
                if *waited >= execution.wait_for_person_seconds {
                    self.job.edit(|board| questions::time_out(board, asked.id)).await?;
                }
            }
        }
        let detail = format!("The agent was stopped after {seconds} s (execution.runTimeoutSeconds).");
        self.stop_with(Ending::Failed(Failure::new(FailureCode::Timeout, detail)));
        Ok(())
    }

    pub(super) async fn edit_run<T>(&self, change: impl FnOnce(&mut Run) -> api::Result<T>) -> Result<T> {
        self.job.workspace.db.edit_run(self.id, |run, _| change(run)).await
    }
}
