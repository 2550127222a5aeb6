//! `sdlc worker`: runs jobs with the same supervisor, worktree pool and sandbox as a server, on its own disk.

mod job;
mod link;
mod relay;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use domain::github::Remote;
use domain::{Error, ErrorCode};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use self::job::Job;
use self::link::{Link, is_disowned};
use super::fleet::identity;
use super::protocol::{Claim, Grant, Outcome, VERSION};
use super::temporal::Temporal;
use crate::executor::{Executor, LocalExecutor, Site, Stopped};
use crate::git::Repo;
use crate::{DataLock, digest, locked};

pub struct WorkerSettings {
    pub temporal: String,
    pub server: String,
    pub token: String,
    pub name: Option<String>,
    pub queue: String,
    pub slots: Option<usize>,
    pub checkpoint_every: Duration,
}

pub(super) struct Crew {
    pub stopping: CancellationToken,
    /// Why the server turned this worker away.
    refusal: OnceLock<Error>,
    name: String,
    identity: String,
    slots: usize,
    checkpoint_every: Duration,
    data: DataLock,
    link: Link,
    executor: LocalExecutor,
    mirrors: Mutex<HashMap<String, Repo>>,
    /// A job may come again while its last delivery here is still being wound up.
    turns: std::sync::Mutex<HashMap<String, Weak<Mutex<()>>>>,
}

/// Calls `ready` with a line that describes the worker, and then works until `stop`.
pub async fn work(
    data: DataLock,
    settings: WorkerSettings,
    stop: CancellationToken,
    ready: fn(&str),
) -> Result<()> {
    let name = settings.name.or_else(sysinfo::System::host_name).unwrap_or_else(|| "worker".to_owned());
    let usual = || domain::config::Execution::default().workers(crate::host::machine()) as usize;
    let (slots, executor) = (settings.slots.unwrap_or_else(usual), LocalExecutor::new(&data).await?);
    let is_sandboxed = executor.has_sandbox().await;
    let crew = Arc::new(Crew {
        identity: identity(&name, slots, is_sandboxed),
        link: Link::new(&settings.server, settings.token, stop.clone())?,
        stopping: stop.clone(),
        refusal: OnceLock::new(),
        checkpoint_every: settings.checkpoint_every,
        mirrors: Mutex::default(),
        turns: Default::default(),
        name,
        slots,
        data,
        executor,
    });
    // With its stop already set, a wrong address or token is reported instead of waited out.
    let impatient = CancellationToken::new();
    impatient.cancel();
    crew.claim("", 0, &impatient).await?;
    let temporal = Temporal::connect(&settings.temporal, crew.identity.clone()).await?;
    let (slots_named, sandbox) =
        (domain::text::count(slots, "slot"), if is_sandboxed { "on" } else { "off" });
    ready(&format!(
        "{} serves the queue {} with {slots_named}. The sandbox is {sandbox}.",
        crew.name, settings.queue
    ));
    temporal.serve(crew.clone(), &settings.queue, slots, &stop).await?;
    crew.refusal.get().map_or(Ok(()), |refusal| Err(refusal.clone().into()))
}

impl Crew {
    async fn claim(&self, job: &str, delivery: u32, stop: &CancellationToken) -> Result<Option<Grant>> {
        let claim =
            Claim { version: VERSION.into(), job: job.into(), delivery, worker: self.identity.clone() };
        self.link.for_job(None, stop).send("claim", &claim).await
    }

    /// An error means that the job should be delivered again, if the server still wants it.
    pub async fn work_on(&self, id: &str, delivery: u32, stop: &CancellationToken) -> Result<()> {
        let turn = {
            let mut turns = locked(&self.turns);
            turns.retain(|_, turn| turn.strong_count() > 0);
            let turn = turns.get(id).and_then(Weak::upgrade).unwrap_or_default();
            turns.insert(id.to_owned(), Arc::downgrade(&turn));
            turn
        };
        // A refusal is of this worker's token or release, and would meet every job that it took.
        let claimed = self.claim(id, delivery, stop).await;
        let claimed = claimed.inspect_err(|fault| {
            let is_refusal =
                |error: &&Error| matches!(error.code, ErrorCode::Unauthorized | ErrorCode::Refused);
            if let Some(refusal) = fault.downcast_ref().filter(is_refusal) {
                self.refusal.set(refusal.clone()).ok();
                self.stopping.cancel();
            }
        });
        let Some(grant) = claimed? else { return Ok(()) };
        let (_turn, link) = (turn.lock().await, self.link.for_job(Some(grant.token.clone()), stop));
        match self.carry_out(id, grant, link.clone(), stop).await {
            // It would happen again on the next delivery, unseen.
            Err(fault) if !stop.is_cancelled() && !fault.is::<Stopped>() && !is_disowned(&fault) => {
                link.finish(Outcome::Fault(format!("On the worker {}: {fault:#}", self.name))).await
            }
            outcome => outcome,
        }
    }

    async fn carry_out(
        &self,
        id: &str,
        Grant { work, repository, files, .. }: Grant,
        link: Link,
        stop: &CancellationToken,
    ) -> Result<()> {
        ensure!(Remote::is_plain(&repository), "The server named no workspace");
        let (shared, worktrees) = (work.commits(), self.data.worktrees(&repository));
        let repo = self.mirror(&repository, &shared[0], stop).await?;
        for name in &work.preparation().copy_files {
            let copy = repo.root.join(name);
            std::fs::create_dir_all(copy.parent().context("A copied file has no folder")?)?;
            match files.get(name) {
                Some(bytes) => crate::data_dir::write_whole(&copy, bytes)?,
                None => drop(std::fs::remove_file(copy)),
            }
        }

        let site = Site { repo: &repo, worktrees: &worktrees, stop };
        let artifacts = self.data.dir.runs(&repository).join(&digest(id)[..16]);
        let retention = work.reuse().retention;
        let outcome = Job { crew: self, link, site, artifacts: artifacts.clone(), shared }.run(work).await;
        job::clear(&artifacts);
        self.executor.prune(site, retention).await;
        outcome
    }

    /// On first use, whatever a crash left in its worktrees is committed here.
    async fn mirror(&self, name: &str, like: &domain::CommitId, stop: &CancellationToken) -> Result<Repo> {
        let mut mirrors = self.mirrors.lock().await;
        if let Some(repo) = mirrors.get(name) {
            return Ok(repo.clone());
        }
        let repo = Repo::mirror(&self.data.dir.path().join("mirrors").join(name), like).await?;
        let site = Site { repo: &repo, worktrees: &self.data.worktrees(name), stop };
        self.executor.recover(site, &self.data.former_worktrees(name)).await?;
        Ok(mirrors.entry(name.to_owned()).or_insert(repo).clone())
    }
}
