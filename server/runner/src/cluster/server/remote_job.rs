//! The server's state for one job that is queued or running on a worker.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use api::{CommitId, RunId};
use futures::future::{BoxFuture, Shared};
use git::Repo;
use git::refs::{self, Update};
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::record::{CurrentClaim, Record};
use crate::cluster::identity;
use crate::cluster::protocol::{Answer, Outcome};
use crate::cluster::temporal::JobKind;
use crate::job::{AgentEvent, Events};

/// A worker that holds a job always has a call open, and no call lasts this long. After this it counts as lost.
const HOLDER_TIMEOUT: Duration = Duration::from_secs(40);

pub(super) struct RemoteJob {
    pub id: String,
    pub queue: String,
    pub kind: JobKind,
    pub repo: Repo,
    /// Where the record is stored.
    pub file: PathBuf,
    /// The span of whoever waits for the job, for what is logged while a worker's request is handled.
    pub span: tracing::Span,
    /// The server has asked for the job to stop.
    pub stop: CancellationToken,
    /// Held while a call changes anything, so that no call takes effect after its token was replaced.
    pub record: tokio::sync::Mutex<Record>,
    /// Weak, since the engine reads events until the last sender is dropped.
    pub events: Option<mpsc::WeakSender<AgentEvent>>,
    pub outcome: mpsc::Sender<Outcome>,
    /// The engine's answers by question number, so that a question that is sent again is asked only once.
    pub answers: Mutex<HashMap<u64, Shared<BoxFuture<'static, Answer>>>>,
    /// The numbers of the latest checkpoint that was requested, and of the latest that was received.
    pub requested: watch::Sender<u64>,
    pub received: watch::Sender<u64>,
    /// The identity of the worker that holds the job, and the time of its last request.
    pub last_heard: Mutex<Option<(String, Instant)>>,
}

impl RemoteJob {
    pub fn store(&self, record: &Record) -> Result<()> {
        record.write(&self.file, &self.id)
    }

    pub fn holder(&self) -> Option<String> {
        self.last_heard
            .lock()
            .clone()
            .filter(|(_, at)| at.elapsed() < HOLDER_TIMEOUT)
            .map(|(worker, _)| worker)
    }

    pub fn sender(&self) -> Option<Events> {
        self.events.as_ref()?.upgrade()
    }

    pub async fn send_event(&self, event: AgentEvent) {
        if let Some(events) = self.sender() {
            events.send(event).await.ok();
        }
    }

    pub async fn report_worker(
        &self,
        CurrentClaim { worker, tools_token, .. }: &CurrentClaim,
        is_first: bool,
    ) {
        *self.last_heard.lock() = Some((worker.clone(), Instant::now()));
        let (worker, token) = (identity::name(worker).to_owned(), tools_token.clone());
        self.send_event(AgentEvent::Placed { worker, token, is_first }).await;
    }

    /// Uses only the tree of the worker's commit, so a worker can neither choose the history nor name a ref.
    pub async fn take_checkpoint(&self, record: &mut Record, workers_commit: &CommitId) -> Result<()> {
        let (repo, result) = (&self.repo, &record.agent()?.result);
        repo.require_connected(std::slice::from_ref(workers_commit), &record.work.commits()).await?;
        let parents: Vec<_> = result.parents.iter().collect();
        let commit = repo.commit(&repo.tree(workers_commit).await?, &parents, &result.message).await?;
        repo.update_refs("checkpoint", &[Update::Set(&refs::checkpoint(result.run), &commit)]).await?;
        record.checkpoint = Some(commit);
        self.store(record)
    }

    pub async fn save_local_commits(&self, record: &Record, local_commits: &[CommitId]) -> Result<()> {
        if local_commits.is_empty() {
            return Ok(());
        }
        self.repo.require_connected(local_commits, &record.work.commits()).await?;
        let run = record.agent()?.result.run;
        let names: Vec<_> = local_commits.iter().map(|commit| refs::saved(run, commit.short())).collect();
        let updates: Vec<_> =
            names.iter().zip(local_commits).map(|(name, commit)| Update::Set(name, commit)).collect();
        self.repo.update_refs("save run", &updates).await
    }

    /// The last checkpoint becomes the run's commit.
    pub async fn save_as_run_commit(&self, run: RunId, commit: &CommitId) -> Result<()> {
        let (name, checkpoint) = (refs::run(run), refs::checkpoint(run));
        let moved = self
            .repo
            .update_refs("save run", &[Update::Set(&name, commit), Update::Delete(&checkpoint)])
            .await;
        moved.context("Cannot save the run's work")
    }
}
