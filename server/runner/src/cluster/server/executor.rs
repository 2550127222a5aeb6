//! The executor that queues jobs in Temporal, and waits for a worker's result.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use api::{CommitId, Role, RunId};
use async_trait::async_trait;
use domain::digest;
use git::Stopped;
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::record::Record;
use super::remote_job::RemoteJob;
use super::workers::Workers;
use crate::atomic_write::write_whole;
use crate::cluster::protocol::{Outcome, Work};
use crate::cluster::temporal::{JobKind, Temporal};
use crate::data_dir::DataLock;
use crate::executor::{Executor, LocalJobs, WorkerPool};
use crate::job::operator_log::JobLog;
use crate::job::{
    AgentJob, AgentReport, Answer, Detached, Ending, Events, GateJob, GateReport, JobContext, Question,
};
use crate::local::LocalExecutor;
use crate::sandbox::Availability;

/// How long a restarted server has to rejoin its jobs. Any others are then cancelled.
const REJOIN_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct ClusterSettings {
    /// Temporal's `host:port`, or a URL.
    pub address: String,
    /// How long a worker may be silent before its jobs go to another.
    pub worker_timeout: Duration,
}

pub struct TemporalExecutor {
    temporal: Temporal,
    pub(super) worker_token: String,
    jobs: Mutex<HashMap<String, Arc<RemoteJob>>>,
    workers: Workers,
    pub(super) shutdown: CancellationToken,
    /// Distinguishes this data directory's jobs from those of another.
    instance: String,
    records: PathBuf,
    worker_timeout: Duration,
    /// Answers questions, and recovers the worktrees that a server without Temporal left in the data directory.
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
            jobs: Mutex::default(),
            workers: Workers::default(),
            shutdown,
            instance: data.dir.secret("instance")?.chars().take(8).collect(),
            records,
            worker_timeout: settings.worker_timeout,
            local: LocalExecutor::new(data).await?,
        });
        let this = executor.clone();
        let background = async move {
            tokio::join!(this.workers.watch(&this.temporal, || this.all_jobs()), this.cancel_orphans())
        };
        tokio::spawn(background.in_current_span());
        Ok(executor)
    }

    fn prefix(&self, context: JobContext<'_>) -> String {
        format!("{}_{}_", self.instance, context.worktrees.file_name().unwrap_or_default().display())
    }

    fn job_id(&self, context: JobContext<'_>, run: RunId) -> String {
        format!("{}{run}", self.prefix(context))
    }

    pub(super) fn job(&self, id: &str) -> Option<Arc<RemoteJob>> {
        self.jobs.lock().get(id).cloned()
    }

    pub(super) fn record_file(&self, id: &str) -> PathBuf {
        self.records.join(digest(id))
    }

    fn stored(&self, id: &str) -> Option<Record> {
        Record::read(&self.record_file(id)).map(|(_, record)| record)
    }

    fn all_jobs(&self) -> Vec<Arc<RemoteJob>> {
        self.jobs.lock().values().cloned().collect()
    }

    /// Cancels the stored jobs that the engine has not rejoined since it started.
    async fn cancel_orphans(&self) {
        tokio::time::sleep(REJOIN_TIMEOUT).await;
        for file in std::fs::read_dir(&self.records).into_iter().flatten().flatten().map(|entry| entry.path())
        {
            let Some((id, _)) = Record::read(&file) else { continue };
            let is_orphan = {
                let jobs = self.jobs.lock();
                !jobs.contains_key(&id) && std::fs::remove_file(file).is_ok()
            };
            if is_orphan {
                tracing::info!(job = %id, "Cancelling a job that no run wants since the restart");
                self.temporal.cancel(&id).await;
            }
        }
    }

    /// The outcome is `None` if the job was stopped and no worker reported.
    async fn submit_and_wait(
        &self,
        context: JobContext<'_>,
        id: String,
        record: Record,
        events: Option<&Events>,
    ) -> Result<(Arc<RemoteJob>, Result<Option<Outcome>>)> {
        let (outcome, mut outcomes) = mpsc::channel(1);
        let job = Arc::new(RemoteJob {
            file: self.record_file(&id),
            span: tracing::Span::current(),
            queue: record.queue.clone(),
            kind: record.kind,
            repo: context.repo.clone(),
            stop: context.stop.clone(),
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
            let record = job.record.lock().await;
            self.jobs.lock().insert(job.id.clone(), job.clone());
            if let Some(claim) = &record.claim {
                job.report_worker(claim, false).await;
            }
            job.store(&record)
        };
        let outcome = match stored {
            Ok(()) => self.await_outcome(&job, &mut outcomes).await,
            Err(error) => Err(error),
        };
        let mut record = job.record.lock().await;
        self.jobs.lock().remove(&job.id);
        // A worker's result may have been accepted just before the lock was taken.
        let outcome = outcomes.try_recv().map(Some).or(outcome);
        if outcome.as_ref().is_err_and(|error| error.is::<Detached>()) {
            return Err(Detached.into());
        }
        record.claim = None;
        std::fs::remove_file(&job.file).ok();
        drop(record);
        Ok((job, outcome))
    }

    async fn await_outcome(
        &self,
        job: &RemoteJob,
        outcomes: &mut mpsc::Receiver<Outcome>,
    ) -> Result<Option<Outcome>> {
        let id = &job.id;
        let keep_queued = async {
            loop {
                self.temporal.start(id, &job.queue, job.kind, self.worker_timeout).await?;
                self.temporal.ended(id).await?;
                // The activity ended with no outcome: it was an earlier job with the same id, or was cancelled in
                // Temporal. The next activity counts its deliveries from the start.
                job.record.lock().await.claim.iter_mut().for_each(|claim| claim.delivery = 0);
            }
        };
        tokio::select! {
            biased;
            outcome = outcomes.recv() => return Ok(outcome),
            () = job.stop.cancelled() => {}
            error = keep_queued => return error,
        }
        let cancel = async {
            self.temporal.cancel(id).await;
            self.temporal.ended(id).await
        };
        tokio::select! {
            biased;
            outcome = outcomes.recv() => Ok(outcome),
            () = self.shutdown.cancelled() => Err(Detached.into()),
            _ = tokio::time::timeout(2 * self.worker_timeout, cancel) => Ok(None),
        }
    }

    async fn run_agent_record(
        &self,
        context: JobContext<'_>,
        run: RunId,
        record: Record,
        events: Events,
    ) -> Result<AgentReport> {
        let (job, outcome) =
            self.submit_and_wait(context, self.job_id(context, run), record, Some(&events)).await?;
        let record = job.record.lock().await;
        if let Some(commit) = &record.checkpoint {
            job.save_as_run_commit(run, commit).await?;
        }
        let report = match outcome? {
            Some(Outcome::Agent(report, _)) => report,
            Some(Outcome::Fault(cause)) => bail!(cause),
            _ => AgentReport::of(Ending::Stopped),
        };
        Ok(AgentReport { commit: record.checkpoint.clone(), usage: record.usage.clone(), ..report })
    }

    /// Consecutive gates on the same queue are one job, and share a checkout.
    async fn run_gates_by_queue(&self, context: JobContext<'_>, job: GateJob) -> Result<GateReport> {
        let (mut results, mut earlier) = (job.skipped(), 0);
        for gates in job.gates.chunk_by(|a, b| a.queue == b.queue) {
            let report = self
                .run_on_one_queue(context, GateJob { gates: gates.to_vec(), earlier, ..job.clone() })
                .await?;
            anyhow::ensure!(report.results.len() == gates.len(), "The worker reported on other gates");
            results.splice(earlier..earlier + gates.len(), report.results);
            if report.failure.is_some() {
                return Ok(GateReport { results, ..report });
            }
            earlier += gates.len();
        }
        Ok(GateReport { results, ..GateReport::default() })
    }

    /// The job's id is derived from the tree, so that a restarted server finds the same job again.
    async fn run_on_one_queue(&self, context: JobContext<'_>, job: GateJob) -> Result<GateReport> {
        let tree = context.repo.tree(&job.commit).await?;
        let given = (&job.preparation, job.preparation.outside_inputs(&context.repo.root));
        let inputs = serde_json::to_vec(&(tree, &job.gates, given, &job.artifacts, &job.label))?;
        let id = format!("{}gates-{}", self.prefix(context), &digest(inputs)[..12]);
        let queue = job.gates[0].queue.clone();
        let record = self
            .stored(&id)
            .unwrap_or_else(|| Record::new(queue.as_deref(), JobKind::Gates, Work::Gates(job.into())));
        match self.submit_and_wait(context, id, record, None).await?.1? {
            Some(Outcome::Gates(report)) => Ok(report),
            Some(Outcome::Fault(cause)) if !context.stop.is_cancelled() => Err(anyhow!(cause)),
            _ => Err(Stopped.into()),
        }
    }
}

#[async_trait]
impl Executor for TemporalExecutor {
    async fn run_agent(&self, context: JobContext<'_>, job: AgentJob, events: Events) -> Result<AgentReport> {
        write_whole(&job.result.artifacts.join("prompt.md"), &job.prompt)?;
        let is_helper = job.env.get("SDLC_ROLE").is_some_and(|role| role == Role::Helper.as_str());
        let (run, queue) = (job.result.run, job.launch.queue.clone());
        let kind = if is_helper { JobKind::Helpers } else { JobKind::Agents };
        let log = JobLog::agent_started(&job);
        let record = Record::new(queue.as_deref(), kind, Work::Agent(job.into()));
        let report = self.run_agent_record(context, run, record, events).await;
        log.agent_ended(&report);
        report
    }

    fn awaits_worker(&self, context: JobContext<'_>, run: RunId) -> bool {
        let job = self.job(&self.job_id(context, run));
        job.is_some_and(|job| job.holder().is_none())
    }

    fn still_runs(&self, context: JobContext<'_>, run: RunId) -> bool {
        self.record_file(&self.job_id(context, run)).exists()
    }

    async fn rejoin(&self, context: JobContext<'_>, run: RunId, events: Events) -> Result<AgentReport> {
        match self.stored(&self.job_id(context, run)) {
            Some(record) => {
                let log = JobLog::agent_rejoined(run);
                let report = self.run_agent_record(context, run, record, events).await;
                log.agent_ended(&report);
                report
            }
            None => Ok(AgentReport {
                commit: context.repo.left_by(run).await,
                ..AgentReport::of(Ending::Stopped)
            }),
        }
    }

    async fn checkpoint(&self, context: JobContext<'_>, run: RunId) -> Result<CommitId> {
        let job = self.job(&self.job_id(context, run));
        let job = job.context("The run has ended")?;
        // Using the clock keeps the numbers rising when the server restarts and the worker does not.
        job.requested.send_modify(|number| *number = (*number + 1).max(crate::now() as u64));
        let (wanted, mut received) = (*job.requested.borrow(), job.received.subscribe());
        context
            .stop
            .run_until_cancelled(received.wait_for(|&number| number >= wanted))
            .await
            .ok_or(Stopped)??;
        job.record.lock().await.checkpoint.clone().context("The worker sent no checkpoint")
    }

    async fn run_gates(&self, context: JobContext<'_>, job: GateJob) -> Result<GateReport> {
        let log = JobLog::gates_started(&job);
        let report = self.run_gates_by_queue(context, job).await;
        log.gates_ended(&report);
        report
    }

    async fn ask(&self, context: JobContext<'_>, question: Question) -> Result<Answer> {
        self.local.ask(context, question).await
    }

    fn local_jobs(&self) -> &dyn LocalJobs {
        &self.local
    }

    async fn sandbox(&self) -> Availability {
        self.local.sandbox().await
    }

    async fn has_sandbox(&self) -> bool {
        let workers = self.workers.pool(&self.all_jobs(), "").workers;
        !workers.is_empty() && workers.iter().all(|worker| worker.sandboxed)
    }

    fn worker_pool(&self, context: JobContext<'_>) -> Option<WorkerPool> {
        Some(self.workers.pool(&self.all_jobs(), &self.prefix(context)))
    }

    async fn prune(&self, context: JobContext<'_>, idle_for: Duration) {
        self.local.prune(context, idle_for).await;
    }

    async fn recover(&self, context: JobContext<'_>, former: &[PathBuf]) -> Result<()> {
        self.local.recover(context, former).await
    }
}
