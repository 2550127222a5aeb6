//! All use of Temporal's SDK. A job is a standalone activity whose input is the job's id.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use async_trait::async_trait;
use temporalio_client::errors::ActivityResultError;
use temporalio_client::tonic::IntoRequest;
use temporalio_client::{
    ActivityIdConflictPolicy, ActivityStartOptions, Client, ClientOptions, Connection, NamespacedClient,
};
use temporalio_common::protos::temporal::api::enums::v1::TaskQueueType;
use temporalio_common::protos::temporal::api::taskqueue::v1::TaskQueue;
use temporalio_common::protos::temporal::api::workflowservice::v1::DescribeTaskQueueRequest;
use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};
use tokio_util::sync::CancellationToken;

/// In effect no limit. The server enforces a run's time limit, since it knows when the run waits for a person.
const JOB_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);
/// A cancellation reaches a worker with the answer to a heartbeat.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);
/// An idle worker starts a new poll each minute.
const POLLER_TIMEOUT: Duration = Duration::from_secs(75);

/// Each kind has its own Temporal queue and slots, so that an agent cannot hold the slot that its helper or gates
/// need.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum JobKind {
    Agents,
    Helpers,
    Gates,
}

impl JobKind {
    fn task_queue(self, queue: &str) -> String {
        format!("{queue}.{self}")
    }
}

/// What a worker does with each job that Temporal delivers.
#[async_trait]
pub(super) trait JobHandler: Send + Sync {
    /// An error makes Temporal deliver the job again. `delivery` counts the deliveries of this job.
    async fn handle(&self, id: &str, delivery: u32, stop: &CancellationToken) -> Result<()>;
}

/// Temporal stores the activity's name, which the macro makes from the names of this type and its method.
struct Jobs {
    handler: Arc<dyn JobHandler>,
    shutdown: CancellationToken,
}

#[activities]
impl Jobs {
    #[activity]
    async fn run(self: Arc<Self>, context: ActivityContext, job: String) -> Result<(), ActivityError> {
        let stop = self.shutdown.child_token();
        let heartbeats = async {
            while context.record_heartbeat(()).await.is_ok() {
                if context.is_cancelled() {
                    stop.cancel();
                }
                tokio::time::sleep(HEARTBEAT_INTERVAL / 4).await;
            }
            std::future::pending().await
        };
        let outcome = tokio::select! {
            outcome = self.handler.handle(&job, context.info().attempt, &stop) => outcome,
            never = heartbeats => never,
        };
        // The cause is logged here and not sent to Temporal, since it could quote a secret.
        outcome.map_err(|error| {
            tracing::warn!("{job}: {error:#}");
            anyhow::anyhow!("The worker gave the job up").into()
        })
    }
}

#[derive(Clone)]
pub(super) struct Temporal(Client);

impl Temporal {
    /// The namespace, TLS and API key come from Temporal's own `TEMPORAL_*` variables.
    pub async fn connect(address: &str, identity: String) -> Result<Self> {
        let connect = async {
            let (mut connection, client) = ClientOptions::load_from_config(Default::default())
                .map_err(|error| anyhow::anyhow!("{error}"))?;
            let scheme = if connection.tls_options.is_some() { "https://" } else { "http://" };
            connection.target =
                format!("{}{address}", if address.contains("://") { "" } else { scheme }).parse()?;
            connection.identity = identity;
            anyhow::Ok(Self(Client::new(Connection::connect(connection).await?, client)?))
        };
        connect
            .await
            .with_context(|| format!("Cannot reach Temporal at {address}. Start it, or correct --temporal"))
    }

    /// Queues the job. Does nothing if its activity is already running.
    pub async fn start(
        &self,
        job: &str,
        queue: &str,
        kind: JobKind,
        heartbeat_timeout: Duration,
    ) -> Result<()> {
        let options =
            ActivityStartOptions::with_start_to_close_timeout(kind.task_queue(queue), job, JOB_TIMEOUT);
        let options = options
            .heartbeat_timeout(heartbeat_timeout)
            .id_conflict_policy(ActivityIdConflictPolicy::UseExisting);
        let started = self.0.start_activity(Jobs::run, job.to_owned(), options.build()).await;
        started
            .map(drop)
            .context("Temporal did not take the job. It must be 1.31 or newer, with standalone activities on")
    }

    /// Returns once the activity is no longer open. An outage of Temporal is waited out.
    pub async fn ended(&self, job: &str) -> Result<()> {
        loop {
            match self.0.get_activity_handle(Jobs::run, job, None).result().await {
                Err(ActivityResultError::Rpc(_)) => tokio::time::sleep(HEARTBEAT_INTERVAL).await,
                Err(ActivityResultError::Terminated) => anyhow::bail!("The job was terminated in Temporal"),
                _ => return Ok(()),
            }
        }
    }

    /// Errors are ignored, since the job may already have ended.
    pub async fn cancel(&self, job: &str) {
        self.0.get_activity_handle(Jobs::run, job, None).cancel(Default::default()).await.ok();
    }

    /// The identities that have lately asked this queue for a job.
    pub async fn pollers(&self, queue: &str, kind: JobKind) -> Result<Vec<String>> {
        let request = DescribeTaskQueueRequest {
            namespace: self.0.namespace(),
            task_queue: Some(TaskQueue { name: kind.task_queue(queue), ..Default::default() }),
            task_queue_type: TaskQueueType::Activity.into(),
            ..Default::default()
        };
        let described =
            self.0.connection().workflow_service().describe_task_queue(request.into_request()).await?;
        let recent = described.into_inner().pollers.into_iter().filter(|poller| {
            let seen = poller.last_access_time.and_then(|time| SystemTime::try_from(time).ok());
            seen.is_some_and(|seen| seen.elapsed().unwrap_or_default() < POLLER_TIMEOUT)
        });
        Ok(recent.map(|poller| poller.identity).collect())
    }

    /// Takes jobs until `stop`, and returns once the running ones have ended.
    pub async fn serve(
        &self,
        handler: Arc<dyn JobHandler>,
        queue: &str,
        slots: usize,
        stop: &CancellationToken,
    ) -> Result<()> {
        let runtime = Runtime::from_current_tokio(Default::default())?;
        let serve = async |kind: JobKind| {
            let fixed = || FixedSizeSlotSupplier::new(slots);
            let tuner = TunerHolder::builder().activity_task_slot_supplier(fixed());
            let tuner = tuner.workflow_task_slot_supplier(FixedSizeSlotSupplier::new(2));
            let tuner =
                tuner.local_activity_task_slot_supplier(fixed()).nexus_task_slot_supplier(fixed()).build();
            let jobs = Jobs { handler: handler.clone(), shutdown: stop.clone() };
            let options = WorkerOptions::new(kind.task_queue(queue)).register_activities(jobs);
            let options = options.tuner(tuner).max_heartbeat_throttle_interval(HEARTBEAT_INTERVAL).build();
            let mut worker = Worker::new(&runtime, self.0.clone(), options)?;
            let shut_down = worker.shutdown_handle();
            let watch = async {
                stop.cancelled().await;
                shut_down();
                std::future::pending().await
            };
            tokio::select! {
                ended = worker.run() => anyhow::Ok(ended?),
                never = watch => never,
            }
        };
        tokio::try_join!(serve(JobKind::Agents), serve(JobKind::Helpers), serve(JobKind::Gates)).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_job_has_its_own_queue() {
        let queues = [JobKind::Agents, JobKind::Helpers, JobKind::Gates].map(|kind| kind.task_queue("gpu"));
        assert_eq!(queues, ["gpu.agents", "gpu.helpers", "gpu.gates"]);
    }
}
