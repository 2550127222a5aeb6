//! A running worker: claims each job that Temporal delivers, and gives it a mirror of its repository to run in.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};

use anyhow::{Context, Result, ensure};
use api::{Error, ErrorCode};
use async_trait::async_trait;
use domain::digest;
use domain::forge::Remote;
use git::{Repo, Stopped};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::client::{ServerClient, is_token_rejected};
use super::job::{self, ClaimedJob, JobSettings};
use crate::atomic_write::write_whole;
use crate::cluster::identity;
use crate::cluster::protocol::{CLAIM, Claim, Grant, Outcome, VERSION};
use crate::cluster::temporal::JobHandler;
use crate::data_dir::DataLock;
use crate::executor::Executor;
use crate::job::JobContext;
use crate::local::LocalExecutor;

pub(super) struct Worker {
    shutdown: CancellationToken,
    /// Why the server refused this worker.
    refusal: OnceLock<Error>,
    identity: String,
    job_settings: JobSettings,
    data: DataLock,
    client: ServerClient,
    executor: LocalExecutor,
    mirrors: Mutex<HashMap<String, Repo>>,
    /// A lock for each job, since a job may be delivered again while its last delivery here is still ending.
    job_locks: parking_lot::Mutex<HashMap<String, Weak<Mutex<()>>>>,
}

impl Worker {
    pub fn new(
        identity: String,
        job_settings: JobSettings,
        data: DataLock,
        client: ServerClient,
        executor: LocalExecutor,
        shutdown: CancellationToken,
    ) -> Self {
        Self {
            shutdown,
            refusal: OnceLock::new(),
            identity,
            job_settings,
            data,
            client,
            executor,
            mirrors: Mutex::default(),
            job_locks: Default::default(),
        }
    }

    /// Fails soon if the server's address or the worker token is wrong.
    pub async fn check_token(&self) -> Result<()> {
        // A request that is already stopped is retried only briefly.
        let stopped = CancellationToken::new();
        stopped.cancel();
        self.claim("", 0, &stopped).await.map(drop)
    }

    pub fn refusal(&self) -> Option<&Error> {
        self.refusal.get()
    }

    /// If the server refuses this worker's token or release, it would refuse every job, so the worker stops.
    fn stop_if_refused(&self, error: &anyhow::Error) {
        let is_refusal = |error: &&Error| matches!(error.code, ErrorCode::Unauthorized | ErrorCode::Refused);
        if let Some(refusal) = error.downcast_ref().filter(is_refusal) {
            self.refusal.set(refusal.clone()).ok();
            self.shutdown.cancel();
        }
    }

    fn job_lock(&self, id: &str) -> Arc<Mutex<()>> {
        let mut locks = self.job_locks.lock();
        locks.retain(|_, lock| lock.strong_count() > 0);
        let lock = locks.get(id).and_then(Weak::upgrade).unwrap_or_default();
        locks.insert(id.to_owned(), Arc::downgrade(&lock));
        lock
    }

    async fn claim(&self, job: &str, delivery: u32, stop: &CancellationToken) -> Result<Option<Grant>> {
        let claim =
            Claim { version: VERSION.into(), job: job.into(), delivery, worker: self.identity.clone() };
        self.client.for_job(None, stop).send(CLAIM, &claim).await
    }

    async fn run_granted(
        &self,
        id: &str,
        Grant { work, repository, files, .. }: Grant,
        client: ServerClient,
        stop: &CancellationToken,
    ) -> Result<()> {
        ensure!(Remote::is_plain(&repository), "The server named no workspace");
        let (shared, worktrees) = (work.commits(), self.data.worktrees(&repository));
        let repo = self.mirror(&repository, &shared[0], stop).await?;
        for name in &work.preparation().copy_files {
            let copy = repo.root.join(name);
            std::fs::create_dir_all(copy.parent().context("A copied file has no folder")?)?;
            match files.get(name) {
                Some(bytes) => write_whole(&copy, bytes)?,
                None => drop(std::fs::remove_file(copy)),
            }
        }

        let context = JobContext { repo: &repo, worktrees: &worktrees, stop };
        let artifacts = self.data.dir.runs(&repository).join(&digest(id)[..16]);
        let retention = work.reuse().retention;
        let claimed = ClaimedJob {
            executor: &self.executor,
            job_settings: self.job_settings,
            client,
            context,
            artifacts: artifacts.clone(),
            shared,
        };
        let outcome = claimed.run(work).await;
        job::remove_artifacts(&artifacts);
        self.executor.prune(context, retention).await;
        outcome
    }

    /// The worker's copy of a workspace's repository. On first use, saves any work that a crash left in its
    /// worktrees.
    async fn mirror(&self, name: &str, like: &api::CommitId, stop: &CancellationToken) -> Result<Repo> {
        let mut mirrors = self.mirrors.lock().await;
        if let Some(repo) = mirrors.get(name) {
            return Ok(repo.clone());
        }
        let repo = Repo::mirror(&self.data.dir.path().join("mirrors").join(name), like).await?;
        let context = JobContext { repo: &repo, worktrees: &self.data.worktrees(name), stop };
        self.executor.recover(context, &self.data.former_worktrees(name)).await?;
        Ok(mirrors.entry(name.to_owned()).or_insert(repo).clone())
    }
}

#[async_trait]
impl JobHandler for Worker {
    #[tracing::instrument(name = "job", skip_all, fields(%id, delivery = delivery))]
    async fn handle(&self, id: &str, delivery: u32, stop: &CancellationToken) -> Result<()> {
        let job_lock = self.job_lock(id);
        let claimed = self.claim(id, delivery, stop).await.inspect_err(|error| self.stop_if_refused(error));
        let Some(grant) = claimed? else { return Ok(()) };
        let (_guard, client) = (job_lock.lock().await, self.client.for_job(Some(grant.token.clone()), stop));
        match self.run_granted(id, grant, client.clone(), stop).await {
            // Report the error. If the job were only delivered again, it would keep failing with nobody told.
            Err(error) if !stop.is_cancelled() && !error.is::<Stopped>() && !is_token_rejected(&error) => {
                let name = identity::name(&self.identity);
                client.finish(Outcome::Fault(format!("On the worker {name}: {error:#}"))).await
            }
            outcome => outcome,
        }
    }
}
