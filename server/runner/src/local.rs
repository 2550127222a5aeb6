//! Runs jobs on this machine.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use api::config::Sandbox as Policy;
use api::{CommitId, Failure, FailureCode, RunId};
use async_trait::async_trait;
use tokio::sync::oneshot;

use crate::data_dir::DataLock;
use crate::executor::{Executor, LocalJobs};
use crate::gates::{self, GateLocks};
use crate::job::operator_log::JobLog;
use crate::job::{
    AgentJob, AgentReport, Answer, Ending, Events, GateJob, GateReport, JobContext, Preparation, PreviewJob,
    Question, Reuse, TakeOverJob,
};
use crate::process::{JobEnvironment, Launcher, MachineResources, Ports};
use crate::sandbox::{Availability, Probe};
use crate::worktree::{Lease, WorktreePool, taken};
use crate::worktree_paths::{WorktreeKind, links_in, worktrees_in};
use crate::{agent, preview};

pub struct LocalExecutor {
    launcher: Launcher,
    probe: Probe,
    hidden: Vec<PathBuf>,
    pool: WorktreePool,
    ports: Ports,
    gate_locks: GateLocks,
}

impl LocalExecutor {
    pub async fn new(data: &DataLock) -> Result<Self> {
        let launcher = Launcher::new(data.dir.supervisor_lock()).await?;
        Ok(Self {
            probe: Probe::new(launcher.program.clone(), data.dir.path().to_owned()),
            launcher,
            hidden: vec![data.dir.path().to_owned(), data.worktree_root.clone()],
            pool: WorktreePool::default(),
            ports: Ports::default(),
            gate_locks: GateLocks::default(),
        })
    }

    /// `secrets` are masked in the job's output, as are its passed variables and copied files.
    async fn environment(
        &self,
        context: JobContext<'_>,
        preparation: &Preparation,
        dir: PathBuf,
        secrets: Vec<String>,
    ) -> Result<Result<JobEnvironment, Failure>> {
        let found =
            if preparation.sandbox == Policy::Off { Availability::default() } else { self.sandbox().await };
        if found.kind.is_none() && preparation.sandbox == Policy::Require {
            tracing::info!("The job cannot start: execution.sandbox is `require`, and this machine has none");
            let detail = format!(
                "execution.sandbox is `require`, and there is none. {} `sdlc doctor` says what to do. Then retry.",
                found.obstacles.join(" ")
            );
            return Ok(Err(Failure::new(FailureCode::SetupFailed, detail)));
        }
        let machine = MachineResources {
            launcher: &self.launcher,
            ports: &self.ports,
            sandbox: found.kind,
            hidden: &self.hidden,
        };
        JobEnvironment::new(machine, context, preparation, dir, secrets).map(Ok)
    }

    async fn run_agent_job(
        &self,
        context: JobContext<'_>,
        mut job: AgentJob,
        events: Events,
    ) -> Result<AgentReport> {
        job.preparation.expand_copies(&context.repo.root);
        let wanted = job.resume.as_ref().map(|session| session.worktree.as_str());
        let slot = self.pool.take(context, WorktreeKind::Agent, &job.reuse, wanted);
        job.resume.take_if(|session| session.worktree != slot.name());
        let secrets = [crate::host::agent_secrets(&job.launch), vec![job.tools.token.clone()]].concat();
        match self.environment(context, &job.preparation, slot.dir.clone(), secrets).await? {
            Ok(environment) => agent::run(&environment, context, job, slot, events).await,
            Err(failure) => {
                slot.discard(context).await;
                Ok(AgentReport::of(Ending::Failed(failure)))
            }
        }
    }

    async fn run_gate_job(&self, context: JobContext<'_>, mut job: GateJob) -> Result<GateReport> {
        job.preparation.expand_copies(&context.repo.root);
        let slot = self.pool.take(context, WorktreeKind::Gates, &job.reuse, None);
        match self.environment(context, &job.preparation, slot.dir.clone(), Vec::new()).await? {
            Ok(environment) => gates::run(&environment, context, &job, slot, &self.gate_locks).await,
            Err(failure) => {
                slot.discard(context).await;
                Ok(job.not_run(Some(failure)))
            }
        }
    }

    /// Saves the work in one folder of worktrees, and removes those that were in use.
    async fn recover_in(&self, context: JobContext<'_>) -> Result<()> {
        let linked = context.repo.linked_worktrees_in(context.worktrees).await.unwrap_or_default();
        for slot in worktrees_in(context.worktrees).iter().filter_map(|dir| self.pool.reserve(dir)) {
            let saved = match Lease::of(&slot.dir, context.repo) {
                Ok(Some(lease)) => lease.end(context.repo).await.map(drop),
                unleased => unleased.map(drop),
            };
            match saved {
                Err(error) if slot.dir.exists() => tracing::warn!("{error:#}"),
                _ => slot.discard(context).await,
            }
        }
        for dir in linked.iter().filter(|dir| !dir.exists()) {
            context.repo.forget_linked_worktree(dir).await.ok();
        }
        Ok(())
    }
}

#[async_trait]
impl Executor for LocalExecutor {
    async fn run_agent(&self, context: JobContext<'_>, job: AgentJob, events: Events) -> Result<AgentReport> {
        let log = JobLog::agent_started(&job);
        let report = self.run_agent_job(context, job, events).await;
        log.agent_ended(&report);
        report
    }

    async fn run_gates(&self, context: JobContext<'_>, job: GateJob) -> Result<GateReport> {
        let log = JobLog::gates_started(&job);
        let report = self.run_gate_job(context, job).await;
        log.gates_ended(&report);
        report
    }

    async fn checkpoint(&self, context: JobContext<'_>, run: RunId) -> Result<CommitId> {
        Lease::held_by(run, context.worktrees, context.repo)?
            .context("The run has ended")?
            .checkpoint(context.repo)
            .await
    }

    async fn ask(&self, context: JobContext<'_>, question: Question) -> Result<Answer> {
        let slot = self.pool.take(context, WorktreeKind::Question, &Reuse::default(), None);
        tokio::fs::create_dir_all(&slot.dir).await?;
        let secrets = crate::host::agent_secrets(&question.launch);
        let answer = match self.environment(context, &question.preparation, slot.dir.clone(), secrets).await?
        {
            Ok(environment) => agent::ask(&environment, &question, context.stop).await,
            Err(failure) => Ok(Answer { ending: Ending::Failed(failure), text: String::new() }),
        };
        slot.discard(context).await;
        answer
    }

    async fn prune(&self, context: JobContext<'_>, idle_for: Duration) {
        self.pool.prune(context, idle_for).await;
    }

    fn local_jobs(&self) -> &dyn LocalJobs {
        self
    }

    async fn sandbox(&self) -> Availability {
        self.probe.availability().await
    }

    async fn has_sandbox(&self) -> bool {
        self.sandbox().await.kind.is_some()
    }

    async fn recover(&self, context: JobContext<'_>, former: &[PathBuf]) -> Result<()> {
        for worktrees in former {
            let context = JobContext { worktrees, ..context };
            self.recover_in(context).await?;
            self.pool.prune(context, Duration::ZERO).await;
            links_in(worktrees).iter().for_each(|link| drop(std::fs::remove_file(link)));
            std::fs::remove_dir(worktrees).ok();
        }
        self.recover_in(context).await
    }
}

#[async_trait]
impl LocalJobs for LocalExecutor {
    async fn take_over(
        &self,
        context: JobContext<'_>,
        mut job: TakeOverJob,
    ) -> Result<(PathBuf, Option<Failure>)> {
        if let Some(dir) = taken::find(context.worktrees, &job.key) {
            return Ok((dir, None));
        }
        job.preparation = job.preparation.without_services();
        job.preparation.expand_copies(&context.repo.root);
        let slot = self.pool.take(context, WorktreeKind::Agent, &job.reuse, job.wanted.as_deref());
        match self.environment(context, &job.preparation, slot.dir.clone(), Vec::new()).await? {
            Ok(environment) => taken::prepare(&environment, context, &job, slot).await,
            Err(failure) => {
                slot.discard(context).await;
                anyhow::bail!(failure.detail)
            }
        }
    }

    async fn preview(
        &self,
        context: JobContext<'_>,
        mut job: PreviewJob,
        listening: oneshot::Sender<u16>,
    ) -> Result<Failure> {
        job.preparation.expand_copies(&context.repo.root);
        let slot = self.pool.take(context, WorktreeKind::Preview, &job.reuse, None);
        match self.environment(context, &job.preparation, slot.dir.clone(), Vec::new()).await? {
            Ok(environment) => preview::run(&environment, context, &job, slot, listening).await,
            Err(failure) => {
                slot.discard(context).await;
                Ok(failure)
            }
        }
    }
}
