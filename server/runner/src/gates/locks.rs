//! Gates that listen on a fixed port cannot run in parallel, so each of them runs alone on this machine.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use api::config::Gate;
use git::Stopped;
use parking_lot::Mutex;
use tokio::sync::RwLock;
use tokio_util::sync::CancellationToken;

use crate::logs;
use crate::process::{CommandFailure, JobEnvironment};

#[derive(Default)]
pub(crate) struct GateLocks {
    running: RwLock<()>,
    /// The commands that have failed because their port was in use.
    exclusive: Mutex<HashSet<String>>,
}

impl GateLocks {
    pub(super) fn run_alone_from_now(&self, gate: &Gate) {
        self.exclusive.lock().insert(gate.command.to_string());
    }

    /// Returns how the gate failed, if it did, and how long it ran.
    pub(super) async fn run(
        &self,
        gate: &Gate,
        environment: &JobEnvironment,
        log: &mut logs::Writer,
        stop: &CancellationToken,
    ) -> Result<(Option<CommandFailure>, Duration)> {
        let is_exclusive = self.exclusive.lock().contains(&gate.command.to_string());
        let lock = async {
            if is_exclusive {
                (Some(self.running.write().await), None)
            } else {
                (None, Some(self.running.read().await))
            }
        };
        let _lock = stop.run_until_cancelled(lock).await.ok_or(Stopped)?;
        let began = Instant::now();
        let failed = environment.run_logged(&gate.command.argv(), log, gate.timeout_seconds, stop).await?;
        Ok((failed, began.elapsed()))
    }
}
