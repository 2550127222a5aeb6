//! The executor that posts jobs to Temporal, and waits for a worker's result.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use async_trait::async_trait;
use domain::{CommitId, Role, RunId};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::ClusterSettings;
use super::fleet::Pollers;
use super::posting::{Posting, Record};
use super::protocol::{Outcome, Work};
use super::temporal::{Kind, Temporal};
use crate::data_dir::write_whole;
use crate::executor::*;
use crate::{DataLock, digest, locked};

/// How long a restarted server takes to claim the jobs that it still wants.
const REJOINING: Duration = Duration::from_secs(60);

pub(crate) struct TemporalExecutor {
    pub(super) temporal: Temporal,
    pub(super) worker_token: String,
    pub(super) posted: Mutex<HashMap<String, Arc<Posting>>>,
    pub(super) pollers: Mutex<Pollers>,
    pub(super) shutdown: CancellationToken,
    /// Tells this data directory's jobs from another's.
    instance: String,
    records: PathBuf,
    patience: Duration,
    /// For what a server without Temporal left in the data directory.
    local: LocalExecutor,
}

impl TemporalExecutor {
    pub async fn start(
        data: &DataLock,
        settings: ClusterSettings,
        shutdown: CancellationToken,
    ) -> Result<Arc<Self>> {
        let records = data.dir.path().join("jobs");
        std::fs::create_dir_all(&records)?;
        let executor = Arc::new(Self {
            temporal: Temporal::connect(&settings.address, "sdlc server".to_owned()).await?,
            worker_token: data.dir.secret("worker-token")?,
            posted: Mutex::default(),
            pollers: Mutex::default(),
            shutdown,
            instance: data.dir.secret("instance")?.chars().take(8).collect(),
            records,
            patience: settings.patience,
            local: LocalExecutor::new(data).await?,
        });
        let this = executor.clone();
        tokio::spawn(async move { tokio::join!(this.watch_workers(), this.cancel_orphans()) });
        Ok(executor)
    }

    fn prefix(&self, site: Site<'_>) -> String {
        format!("{}_{}_", self.instance, site.worktrees.file_name().unwrap_or_default().display())
    }

    fn job_id(&self, site: Site<'_>, run: RunId) -> String {
        format!("{}{run}", self.prefix(site))
    }

    pub(super) fn posting(&self, id: &str) -> Option<Arc<Posting>> {
        locked(&self.posted).get(id).cloned()
    }

    pub(super) fn record_file(&self, id: &str) -> PathBuf {
        self.records.join(digest(id))
    }

    fn stored(&self, id: &str) -> Option<Record> {
        Record::read(&self.record_file(id)).map(|(_, record)| record)
    }

    pub(super) fn postings(&self) -> Vec<Arc<Posting>> {
        locked(&self.posted).values().cloned().collect()
    }

    async fn cancel_orphans(&self) {
        tokio::time::sleep(REJOINING).await;
        for file in std::fs::read_dir(&self.records).into_iter().flatten().flatten().map(|entry| entry.path())
        {
            let Some((id, _)) = Record::read(&file) else { continue };
            let is_orphan = {
                let posted = locked(&self.posted);
                !posted.contains_key(&id) && std::fs::remove_file(file).is_ok()
            };
            if is_orphan {
                self.temporal.cancel(&id).await;
            }
        }
    }

    /// The outcome is `None` if the job was stopped and no worker reported.
    async fn post(
        &self,
        site: Site<'_>,
        id: String,
        record: Record,
        events: Option<&Events>,
    ) -> Result<(Arc<Posting>, Result<Option<Outcome>>)> {
        let (outcome, mut outcomes) = mpsc::channel(1);
        let posting = Arc::new(Posting {
            file: self.record_file(&id),
            queue: record.queue.clone(),
            kind: record.kind,
            repo: site.repo.clone(),
            stop: site.stop.clone(),
            record: record.into(),
            events: events.map(Events::downgrade),
            outcome,
            answers: Mutex::default(),
            requested: Default::default(),
            received: Default::default(),
            last_heard: Mutex::default(),
            id,
        });
        let stored = {
            let record = posting.record.lock().await;
            locked(&self.posted).insert(posting.id.clone(), posting.clone());
            if let Some(claim) = &record.claim {
                posting.announce(claim, false).await;
            }
            posting.store(&record)
        };
        let outcome = match stored {
            Ok(()) => self.await_outcome(&posting, &mut outcomes).await,
            Err(fault) => Err(fault),
        };
        let mut record = posting.record.lock().await;
        locked(&self.posted).remove(&posting.id);
        // A result may have been acknowledged in the moment before.
        let outcome = outcomes.try_recv().map(Some).or(outcome);
        if outcome.as_ref().is_err_and(|fault| fault.is::<Detached>()) {
            return Err(Detached.into());
        }
        record.claim = None;
        std::fs::remove_file(&posting.file).ok();
        drop(record);
        Ok((posting, outcome))
    }

    async fn await_outcome(
        &self,
        posting: &Posting,
        outcomes: &mut mpsc::Receiver<Outcome>,
    ) -> Result<Option<Outcome>> {
        let id = &posting.id;
        let keep_posted = async {
            loop {
                self.temporal.start(id, (&posting.queue, posting.kind), self.patience).await?;
                self.temporal.ended(id).await?;
                // That was an earlier job of the same name, or it was cancelled in Temporal. Counting starts anew.
                posting.record.lock().await.claim.iter_mut().for_each(|claim| claim.delivery = 0);
            }
        };
        tokio::select! {
            biased;
            outcome = outcomes.recv() => return Ok(outcome),
            () = posting.stop.cancelled() => {}
            fault = keep_posted => return fault,
        }
        let wind_down = async {
            self.temporal.cancel(id).await;
            self.temporal.ended(id).await
        };
        tokio::select! {
            biased;
            outcome = outcomes.recv() => Ok(outcome),
            () = self.shutdown.cancelled() => Err(Detached.into()),
            _ = tokio::time::timeout(2 * self.patience, wind_down) => Ok(None),
        }
    }

    async fn run_record(
        &self,
        site: Site<'_>,
        run: RunId,
        record: Record,
        events: Events,
    ) -> Result<AgentReport> {
        let (posting, outcome) = self.post(site, self.job_id(site, run), record, Some(&events)).await?;
        let record = posting.record.lock().await;
        if let Some(commit) = &record.checkpoint {
            posting.close(run, commit).await?;
        }
        let report = match outcome? {
            Some(Outcome::Agent(report, _)) => report,
            Some(Outcome::Fault(cause)) => bail!(cause),
            _ => AgentReport::of(Ending::Stopped),
        };
        Ok(AgentReport { commit: record.checkpoint.clone(), usage: record.usage.clone(), ..report })
    }

    /// The id follows from the tree, so that a restarted server finds the same job again.
    async fn run_on_one_queue(&self, site: Site<'_>, job: GateJob) -> Result<GateReport> {
        let tree = site.repo.tree(&job.commit).await?;
        let terms = serde_json::to_vec(&(tree, &job.gates, &job.preparation, &job.artifacts, &job.label))?;
        let id = format!("{}gates-{}", self.prefix(site), &digest(terms)[..12]);
        let queue = job.gates[0].queue.clone();
        let record = self
            .stored(&id)
            .unwrap_or_else(|| Record::new(queue.as_deref(), Kind::Gates, Work::Gates(job.into())));
        match self.post(site, id, record, None).await?.1? {
            Some(Outcome::Gates(report)) => Ok(report),
            Some(Outcome::Fault(cause)) if !site.stop.is_cancelled() => Err(anyhow!(cause)),
            _ => Err(Stopped.into()),
        }
    }
}

#[async_trait]
impl Executor for TemporalExecutor {
    async fn run_agent(&self, site: Site<'_>, job: AgentJob, events: Events) -> Result<AgentReport> {
        write_whole(&job.result.artifacts.join("prompt.md"), &job.prompt)?;
        let is_helper = job.env.get("SDLC_ROLE").is_some_and(|role| role == Role::Helper.as_str());
        let (run, queue) = (job.result.run, job.launch.queue.clone());
        let kind = if is_helper { Kind::Helpers } else { Kind::Agents };
        self.run_record(site, run, Record::new(queue.as_deref(), kind, Work::Agent(job.into())), events).await
    }

    fn awaits_worker(&self, site: Site<'_>, run: RunId) -> bool {
        let posting = self.posting(&self.job_id(site, run));
        posting.is_some_and(|posting| posting.holder().is_none())
    }

    fn still_runs(&self, site: Site<'_>, run: RunId) -> bool {
        self.record_file(&self.job_id(site, run)).exists()
    }

    async fn rejoin(&self, site: Site<'_>, run: RunId, events: Events) -> Result<AgentReport> {
        match self.stored(&self.job_id(site, run)) {
            Some(record) => self.run_record(site, run, record, events).await,
            None => {
                Ok(AgentReport { commit: site.repo.left_by(run).await, ..AgentReport::of(Ending::Stopped) })
            }
        }
    }

    async fn checkpoint(&self, site: Site<'_>, run: RunId) -> Result<CommitId> {
        let posting = self.posting(&self.job_id(site, run));
        let posting = posting.context("The run has ended")?;
        // The clock keeps the numbers rising across a restart, which a worker lives through.
        posting.requested.send_modify(|number| *number = (*number + 1).max(crate::now() as u64));
        let (wanted, mut received) = (*posting.requested.borrow(), posting.received.subscribe());
        site.stop
            .run_until_cancelled(received.wait_for(|&number| number >= wanted))
            .await
            .ok_or(Stopped)??;
        posting.record.lock().await.checkpoint.clone().context("The worker sent no checkpoint")
    }

    /// Gates that follow each other on one queue share a checkout.
    async fn run_gates(&self, site: Site<'_>, job: GateJob) -> Result<GateReport> {
        let (mut results, mut earlier) = (job.skipped(), 0);
        for gates in job.gates.chunk_by(|a, b| a.queue == b.queue) {
            let report = self
                .run_on_one_queue(site, GateJob { gates: gates.to_vec(), earlier, ..job.clone() })
                .await?;
            anyhow::ensure!(report.results.len() == gates.len(), "The worker reported on other gates");
            results.splice(earlier..earlier + gates.len(), report.results);
            if report.failure.is_some() {
                return Ok(GateReport { results, failure: report.failure });
            }
            earlier += gates.len();
        }
        Ok(GateReport { results, failure: None })
    }

    async fn ask(&self, site: Site<'_>, question: Question) -> Result<Answer> {
        self.local.ask(site, question).await
    }

    async fn sandbox(&self) -> Availability {
        self.local.sandbox().await
    }

    async fn has_sandbox(&self) -> bool {
        let workers = self.fleet_for("").workers;
        !workers.is_empty() && workers.iter().all(|worker| worker.sandboxed)
    }

    fn fleet(&self, site: Site<'_>) -> Option<Fleet> {
        Some(self.fleet_for(&self.prefix(site)))
    }

    async fn prune(&self, site: Site<'_>, idle_for: Duration) {
        self.local.prune(site, idle_for).await;
    }

    async fn recover(&self, site: Site<'_>, former: &[PathBuf]) -> Result<()> {
        self.local.recover(site, former).await
    }
}
