//! Starts a worker: checks its token at the server, connects to Temporal, and takes jobs until it is stopped.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use super::client::ServerClient;
use super::job::JobSettings;
use super::state::Worker;
use crate::cluster::identity;
use crate::cluster::temporal::Temporal;
use crate::data_dir::DataLock;
use crate::executor::Executor;
use crate::local::LocalExecutor;

pub struct WorkerSettings {
    pub temporal: String,
    pub server: String,
    pub token: String,
    pub name: Option<String>,
    pub queue: String,
    pub slots: Option<usize>,
    pub checkpoint_every: Duration,
}

/// Calls `ready` with a line that describes the worker, and then works until `stop`.
pub async fn work(
    data: DataLock,
    settings: WorkerSettings,
    stop: CancellationToken,
    ready: fn(&str),
) -> Result<()> {
    let name = settings.name.or_else(sysinfo::System::host_name).unwrap_or_else(|| "worker".to_owned());
    let default_slots = || domain::limits::agent_slots(&Default::default(), crate::host::machine()) as usize;
    let slots = settings.slots.unwrap_or_else(default_slots);
    let executor = LocalExecutor::new(&data).await?;
    let is_sandboxed = executor.has_sandbox().await;
    let identity = identity::format(&name, slots, is_sandboxed);
    let client = ServerClient::new(&settings.server, settings.token, stop.clone())?;
    let job_settings = JobSettings { slots, checkpoint_every: settings.checkpoint_every };
    let worker = Arc::new(Worker::new(identity.clone(), job_settings, data, client, executor, stop.clone()));

    worker.check_token().await?;
    let temporal = Temporal::connect(&settings.temporal, identity).await?;
    let (slots_named, sandbox) = (api::text::count(slots, "slot"), if is_sandboxed { "on" } else { "off" });
    ready(&format!(
        "{name} serves the queue {} with {slots_named}. The sandbox is {sandbox}.",
        settings.queue
    ));
    temporal.serve(worker.clone(), &settings.queue, slots, &stop).await?;
    worker.refusal().map_or(Ok(()), |refusal| Err(refusal.clone().into()))
}
