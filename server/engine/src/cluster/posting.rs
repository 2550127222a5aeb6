//! A job that is out with the workers. Its record is on disk, so that a restarted server can take it up again.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use domain::{CommitId, RunId};
use futures::future::{BoxFuture, Shared};
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::fleet::name_in;
use super::protocol::{Answer, Outcome, Work};
use super::temporal::Kind;
use crate::data_dir::write_whole;
use crate::executor::{AgentEvent, AgentJob, Events, Usage};
use crate::git::Repo;
use crate::git::refs::{self, Update};
use crate::locked;

/// A worker that holds a job is always waiting on a call about it, and none lasts this long.
const SILENCE: Duration = Duration::from_secs(40);

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub queue: String,
    pub kind: Kind,
    pub work: Work,
    pub claim: Option<Claimed>,
    pub checkpoint: Option<CommitId>,
    /// What workers that were lost had used.
    pub earlier_usage: Usage,
    pub usage: Usage,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Claimed {
    pub delivery: u32,
    pub worker: String,
    pub token_hash: String,
    pub tools_token: String,
}

pub(super) struct Posting {
    pub id: String,
    pub queue: String,
    pub kind: Kind,
    pub repo: Repo,
    pub file: PathBuf,
    /// The server has asked for the job to stop.
    pub stop: CancellationToken,
    /// Held while a call changes anything, so that none can slip in after its token was replaced.
    pub record: tokio::sync::Mutex<Record>,
    /// Weak, since the run's follower ends when the last sender goes.
    pub events: Option<mpsc::WeakSender<AgentEvent>>,
    pub outcome: mpsc::Sender<Outcome>,
    pub answers: Mutex<HashMap<u64, Shared<BoxFuture<'static, Answer>>>>,
    /// The number of the latest checkpoint that was asked for, and of the latest that came.
    pub requested: watch::Sender<u64>,
    pub received: watch::Sender<u64>,
    pub last_heard: Mutex<Option<(String, Instant)>>,
}

impl Record {
    pub fn new(queue: Option<&str>, kind: Kind, work: Work) -> Self {
        let queue = queue.unwrap_or(domain::config::USUAL_QUEUE).to_owned();
        let [earlier_usage, usage] = Default::default();
        Self { queue, kind, work, claim: None, checkpoint: None, earlier_usage, usage }
    }

    /// What [`Posting::store`] wrote: the job's id, and its record.
    pub fn read(file: &Path) -> Option<(String, Self)> {
        serde_json::from_slice(&std::fs::read(file).ok()?).ok()
    }

    pub fn agent(&self) -> Result<&AgentJob> {
        match &self.work {
            Work::Agent(job) => Ok(job),
            Work::Gates(_) => {
                Err(domain::ErrorCode::Forbidden.because("A gate job writes no commit.").into())
            }
        }
    }

    /// Returns the run's total.
    pub fn spend(&mut self, by_worker: Usage) -> Usage {
        self.usage = by_worker;
        self.earlier_usage.tokens.into_iter().for_each(|tokens| self.usage.add(tokens));
        let costs = [self.usage.cost_usd, self.earlier_usage.cost_usd];
        self.usage.cost_usd = costs.into_iter().flatten().reduce(|a, b| a + b);
        self.usage.clone()
    }
}

impl Posting {
    pub fn store(&self, record: &Record) -> Result<()> {
        write_whole(&self.file, &serde_json::to_string(&(&self.id, record))?)
    }

    pub fn holder(&self) -> Option<String> {
        locked(&self.last_heard).clone().filter(|(_, at)| at.elapsed() < SILENCE).map(|(worker, _)| worker)
    }

    pub fn sender(&self) -> Option<Events> {
        self.events.as_ref()?.upgrade()
    }

    pub async fn tell(&self, event: AgentEvent) {
        if let Some(events) = self.sender() {
            events.send(event).await.ok();
        }
    }

    pub async fn announce(&self, Claimed { worker, tools_token, .. }: &Claimed, is_first: bool) {
        *locked(&self.last_heard) = Some((worker.clone(), Instant::now()));
        let (worker, token) = (name_in(worker).to_owned(), tools_token.clone());
        self.tell(AgentEvent::Placed { worker, token, is_first }).await;
    }

    /// Only the tree of a worker's commit is taken, so it cannot choose its history, and never names a ref.
    pub async fn take_checkpoint(&self, record: &mut Record, theirs: &CommitId) -> Result<()> {
        let (repo, result) = (&self.repo, &record.agent()?.result);
        repo.require_whole(std::slice::from_ref(theirs), &record.work.commits()).await?;
        let parents: Vec<_> = result.parents.iter().collect();
        let commit = repo.commit(&repo.tree(theirs).await?, &parents, &result.message).await?;
        repo.update_refs("checkpoint", &[Update::Set(&refs::checkpoint(result.run), &commit)]).await?;
        record.checkpoint = Some(commit);
        self.store(record)
    }

    pub async fn keep_strays(&self, record: &Record, strays: &[CommitId]) -> Result<()> {
        if strays.is_empty() {
            return Ok(());
        }
        self.repo.require_whole(strays, &record.work.commits()).await?;
        let run = record.agent()?.result.run;
        let names: Vec<_> = strays.iter().map(|stray| refs::saved(run, stray.short())).collect();
        let updates: Vec<_> =
            names.iter().zip(strays).map(|(name, stray)| Update::Set(name, stray)).collect();
        self.repo.update_refs("save run", &updates).await
    }

    /// The last checkpoint becomes the run's commit.
    pub async fn close(&self, run: RunId, commit: &CommitId) -> Result<()> {
        let (name, checkpoint) = (refs::run(run), refs::checkpoint(run));
        let moved = self
            .repo
            .update_refs("save run", &[Update::Set(&name, commit), Update::Delete(&checkpoint)])
            .await;
        moved.context("Cannot save the run's work")
    }
}
