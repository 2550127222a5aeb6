//! Runs jobs on this machine.

use std::path::PathBuf;

use anyhow::{Context, Result};
use async_trait::async_trait;
use domain::config::Sandbox as Policy;
use domain::{Failure, FailureCode};

use super::gates::Turns;
use super::lease::Lease;
use super::pool::{self, Pool};
use super::ports::Ports;
use super::process::Launcher;
use super::room::{Host, Room};
use super::sandbox::Probe;
use super::*;
use crate::DataLock;

pub(crate) struct LocalExecutor {
    launcher: Launcher,
    probe: Probe,
    hidden: Vec<PathBuf>,
    pool: Pool,
    ports: Ports,
    turns: Turns,
}

impl LocalExecutor {
    pub async fn new(data: &DataLock) -> Result<Self> {
        let launcher = Launcher::new(data.dir.supervisor_lock()).await?;
        Ok(Self {
            probe: Probe::new(launcher.program.clone(), data.dir.path().to_owned()),
            launcher,
            hidden: vec![data.dir.path().to_owned(), data.worktree_root.clone()],
            pool: Pool::default(),
            ports: Ports::default(),
            turns: Turns::default(),
        })
    }

    /// `secrets` are what the job is given beside its variables and copied files.
    async fn room(
        &self,
        site: Site<'_>,
        terms: &Preparation,
        dir: PathBuf,
        secrets: Vec<String>,
    ) -> Result<Result<Room, Failure>> {
        let found = if terms.sandbox == Policy::Off { Availability::default() } else { self.sandbox().await };
        if found.kind.is_none() && terms.sandbox == Policy::Require {
            let detail = format!(
                "execution.sandbox is `require`, and there is none. {} `sdlc doctor` says what to do. Then retry.",
                found.obstacles.join(" ")
            );
            return Ok(Err(Failure::new(FailureCode::SetupFailed, detail)));
        }
        let host =
            Host { launcher: &self.launcher, ports: &self.ports, sandbox: found.kind, hidden: &self.hidden };
        Room::new(host, site, terms, dir, secrets).map(Ok)
    }

    /// Saves the work in one folder of worktrees, and removes those that were in use.
    async fn recover_in(&self, site: Site<'_>) -> Result<()> {
        let linked = site.repo.linked_worktrees_in(site.worktrees).await.unwrap_or_default();
        for slot in pool::worktrees_in(site.worktrees).iter().filter_map(|dir| self.pool.reserve(dir)) {
            let saved = match Lease::of(&slot.dir, site.repo) {
                Ok(Some(lease)) => lease.end(site.repo).await.map(drop),
                unleased => unleased.map(drop),
            };
            match saved {
                Err(fault) if slot.dir.exists() => tracing::warn!("{fault:#}"),
                _ => slot.discard(site).await,
            }
        }
        for dir in linked.iter().filter(|dir| !dir.exists()) {
            site.repo.forget_linked_worktree(dir).await.ok();
        }
        Ok(())
    }
}

#[async_trait]
impl Executor for LocalExecutor {
    async fn run_agent(&self, site: Site<'_>, mut job: AgentJob, events: Events) -> Result<AgentReport> {
        job.preparation.expand_copies(&site.repo.root);
        let wanted = job.resume.as_ref().map(|session| session.worktree.as_str());
        let slot = self.pool.take(site, pool::AGENTS, &job.reuse, wanted);
        job.resume.take_if(|session| session.worktree != slot.name());
        let secrets = [crate::host::agent_secrets(&job.launch), vec![job.tools.token.clone()]].concat();
        match self.room(site, &job.preparation, slot.dir.clone(), secrets).await? {
            Ok(room) => agent::run(&room, site, job, slot, events).await,
            Err(failure) => {
                slot.discard(site).await;
                Ok(AgentReport::of(Ending::Failed(failure)))
            }
        }
    }

    async fn checkpoint(&self, site: Site<'_>, run: RunId) -> Result<CommitId> {
        Lease::held_by(run, site.worktrees, site.repo)?
            .context("The run has ended")?
            .checkpoint(site.repo)
            .await
    }

    async fn run_gates(&self, site: Site<'_>, mut job: GateJob) -> Result<GateReport> {
        job.preparation.expand_copies(&site.repo.root);
        let slot = self.pool.take(site, pool::GATES, &job.reuse, None);
        match self.room(site, &job.preparation, slot.dir.clone(), Vec::new()).await? {
            Ok(room) => gates::run(&room, site, &job, slot, &self.turns).await,
            Err(failure) => {
                slot.discard(site).await;
                Ok(GateReport { results: job.skipped(), failure: Some(failure) })
            }
        }
    }

    async fn ask(&self, site: Site<'_>, question: Question) -> Result<Answer> {
        let slot = self.pool.take(site, pool::QUESTIONS, &Reuse::default(), None);
        tokio::fs::create_dir_all(&slot.dir).await?;
        let secrets = crate::host::agent_secrets(&question.launch);
        let answer = match self.room(site, &question.preparation, slot.dir.clone(), secrets).await? {
            Ok(room) => question::ask(&room, &question, site.stop).await,
            Err(failure) => Ok(Answer { ending: Ending::Failed(failure), text: String::new() }),
        };
        slot.discard(site).await;
        answer
    }

    async fn prune(&self, site: Site<'_>, idle_for: Duration) {
        self.pool.prune(site, idle_for).await;
    }

    async fn sandbox(&self) -> Availability {
        self.probe.availability().await
    }

    async fn has_sandbox(&self) -> bool {
        self.sandbox().await.kind.is_some()
    }

    async fn recover(&self, site: Site<'_>, former: &[PathBuf]) -> Result<()> {
        for worktrees in former {
            let site = Site { worktrees, ..site };
            self.recover_in(site).await?;
            self.pool.prune(site, Duration::ZERO).await;
            neighbours::links_in(worktrees).iter().for_each(|link| drop(std::fs::remove_file(link)));
            std::fs::remove_dir(worktrees).ok();
        }
        self.recover_in(site).await
    }
}
