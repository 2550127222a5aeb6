//! The executor as one workspace uses it, and how many of its jobs may run at once.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use api::config::{Config, Sandbox};
use api::{CommitId, Failure, RunId};
use domain::limits;
use domain::limits::Machine;
use git::Repo;
use runner::{
    AgentJob, AgentReport, Answer, Events, Executor, GateJob, GateReport, JobContext, PreviewJob, Question,
    TakeOverJob, WorkerPool,
};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::shared::Shared;

/// So many jobs may wait for a missing worker without keeping the other workers idle.
const MAX_UNSERVED: usize = 100;

pub(crate) struct WorkspaceExecutor {
    executor: Arc<dyn Executor>,
    repo: Repo,
    pub machine: Machine,
    pub worktrees: PathBuf,
    former_worktrees: Vec<PathBuf>,
    stopping: CancellationToken,
}

impl WorkspaceExecutor {
    pub fn new(shared: &Shared, id: &str, repo: Repo, stopping: CancellationToken) -> Self {
        Self {
            executor: shared.executor.clone(),
            repo,
            machine: shared.machine,
            worktrees: shared.data.worktrees(id),
            former_worktrees: shared.data.former_worktrees(id),
            stopping,
        }
    }

    fn context<'a>(&'a self, stop: &'a CancellationToken) -> JobContext<'a> {
        JobContext { repo: &self.repo, worktrees: &self.worktrees, stop }
    }

    pub async fn run_agent(
        &self,
        job: AgentJob,
        events: Events,
        stop: &CancellationToken,
    ) -> Result<AgentReport> {
        self.executor.run_agent(self.context(stop), job, events).await
    }

    pub async fn rejoin(&self, run: RunId, events: Events, stop: &CancellationToken) -> Result<AgentReport> {
        self.executor.rejoin(self.context(stop), run, events).await
    }

    pub async fn checkpoint(&self, run: RunId, stop: &CancellationToken) -> Result<CommitId> {
        self.executor.checkpoint(self.context(stop), run).await
    }

    pub async fn run_gates(&self, job: GateJob, stop: &CancellationToken) -> Result<GateReport> {
        self.executor.run_gates(self.context(stop), job).await
    }

    pub async fn ask(&self, question: Question, stop: &CancellationToken) -> Result<Answer> {
        self.executor.ask(self.context(stop), question).await
    }

    pub async fn take_over(&self, job: TakeOverJob) -> Result<(PathBuf, Option<Failure>)> {
        self.executor.local_jobs().take_over(self.context(&self.stopping), job).await
    }

    pub async fn preview(
        &self,
        job: PreviewJob,
        listening: oneshot::Sender<u16>,
        stop: &CancellationToken,
    ) -> Result<Failure> {
        self.executor.local_jobs().preview(self.context(stop), job, listening).await
    }

    pub fn awaits_worker(&self, run: RunId) -> bool {
        self.executor.awaits_worker(self.context(&self.stopping), run)
    }

    pub fn still_runs(&self, run: RunId) -> bool {
        self.executor.still_runs(self.context(&self.stopping), run)
    }

    /// Saves what a crash left in worktrees, both here and wherever they used to be.
    pub async fn recover_worktrees(&self) -> Result<()> {
        self.executor.recover(self.context(&self.stopping), &self.former_worktrees).await
    }

    pub async fn prune_worktrees(&self, idle_for: Duration) {
        self.executor.prune(self.context(&self.stopping), idle_for).await;
    }

    pub async fn is_sandboxed(&self, config: &Config) -> bool {
        config.execution.sandbox != Sandbox::Off && self.executor.has_sandbox().await
    }

    /// `None` when jobs run on this machine.
    pub fn worker_pool(&self) -> Option<WorkerPool> {
        self.executor.worker_pool(self.context(&self.stopping))
    }

    pub fn agent_slots(&self, Config { execution, .. }: &Config) -> u32 {
        let set = execution.max_parallel_workers.fixed().or_else(|| self.pool_slots(|it| it.unserved_agents));
        set.unwrap_or_else(|| limits::agent_slots(execution, self.machine))
    }

    pub fn gate_slots(&self, Config { execution, .. }: &Config) -> u32 {
        let set = execution.max_parallel_gates.fixed().or_else(|| self.pool_slots(|it| it.unserved_gates));
        set.unwrap_or_else(|| limits::gate_slots(execution, self.machine))
    }

    pub fn has_spare_gate_slot(&self, Config { execution, .. }: &Config) -> bool {
        self.worker_pool().is_none() && limits::has_spare_gate_slot(execution, self.machine)
    }

    /// At least one, so that a job waits in its queue and Now can say that no worker serves it.
    fn pool_slots(&self, unserved: fn(&WorkerPool) -> usize) -> Option<u32> {
        let pool = self.worker_pool()?;
        let slots = pool.workers.iter().map(|worker| worker.slots).reduce(|a, b| a + b);
        Some(slots.map_or(1, |slots| slots + unserved(&pool).min(MAX_UNSERVED) as u32))
    }
}
