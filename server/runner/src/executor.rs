//! The interface through which the engine runs jobs, wherever they run.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use api::{CommitId, Failure, RunId, Worker};
use async_trait::async_trait;
use tokio::sync::oneshot;

use crate::job::{
    AgentJob, AgentReport, Answer, Ending, Events, GateJob, GateReport, JobContext, PreviewJob, Question,
    TakeOverJob,
};
use crate::sandbox::Availability;

#[async_trait]
pub trait Executor: Send + Sync {
    /// However the agent ends, its work is saved under the run's ref before this returns.
    async fn run_agent(&self, context: JobContext<'_>, job: AgentJob, events: Events) -> Result<AgentReport>;

    /// A running agent's files as they are now, as a commit on its run's base.
    async fn checkpoint(&self, context: JobContext<'_>, run: RunId) -> Result<CommitId>;

    async fn run_gates(&self, context: JobContext<'_>, job: GateJob) -> Result<GateReport>;

    /// Asks an agent one question. That agent always runs on this machine.
    async fn ask(&self, context: JobContext<'_>, question: Question) -> Result<Answer>;

    fn local_jobs(&self) -> &dyn LocalJobs;

    /// The sandbox of this machine.
    async fn sandbox(&self) -> Availability;

    /// Whether every machine that runs jobs has a sandbox.
    async fn has_sandbox(&self) -> bool;

    /// The workers that run this workspace's jobs. `None` when jobs run on this machine.
    fn worker_pool(&self, _: JobContext<'_>) -> Option<WorkerPool> {
        None
    }

    fn awaits_worker(&self, _: JobContext<'_>, _: RunId) -> bool {
        false
    }

    /// Whether a run that an earlier process started is still going on elsewhere.
    fn still_runs(&self, _: JobContext<'_>, _: RunId) -> bool {
        false
    }

    /// Like [`Self::run_agent`], for a run for which [`Self::still_runs`] is true.
    async fn rejoin(&self, _: JobContext<'_>, _: RunId, _: Events) -> Result<AgentReport> {
        Ok(AgentReport::of(Ending::Stopped))
    }

    /// Removes the worktrees that have not been used for this long.
    async fn prune(&self, context: JobContext<'_>, idle_for: Duration);

    /// Saves the work that the jobs of an earlier process left, and removes their worktrees. `former` are the
    /// folders that used to hold the workspace's worktrees, and are emptied.
    async fn recover(&self, context: JobContext<'_>, former: &[PathBuf]) -> Result<()>;
}

/// The jobs that run on the server's machine even when it has workers, since the person is there.
#[async_trait]
pub trait LocalJobs: Send + Sync {
    /// Returns the person's worktree, and the failure of its setup if there was one.
    async fn take_over(
        &self,
        context: JobContext<'_>,
        job: TakeOverJob,
    ) -> Result<(PathBuf, Option<Failure>)>;

    /// `listening` gets the app's port once that answers. Returns why the app has ended, unless it was stopped.
    async fn preview(
        &self,
        context: JobContext<'_>,
        job: PreviewJob,
        listening: oneshot::Sender<u16>,
    ) -> Result<Failure>;
}

pub struct WorkerPool {
    pub workers: Vec<Worker>,
    pub unserved_queues: Vec<String>,
    /// How many jobs wait in the queues that have no worker.
    pub unserved_agents: usize,
    pub unserved_gates: usize,
}
