//! Runs the gates in order on a clean checkout of one commit, stopping at the first failure.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use api::config::Gate;
use api::{Failure, FailureCode, GateStatus};
use domain::remedy;
use git::Stopped;
use parking_lot::Mutex;
use tokio::sync::RwLock;

use crate::job::{GateJob, GateReport, JobContext};
use crate::logs;
use crate::process::{CommandFailure, JobEnvironment};
use crate::worktree::{ClaimedWorktree, SetupLogs, WarmWorktree, WorktreeSetup};

/// The delays before each retry of a gate whose port was in use. An agent's own test run may be holding the port.
const PORT_RETRY_DELAYS: [Duration; 3] = [Duration::ZERO, Duration::from_secs(5), Duration::from_secs(20)];

/// Gates that listen on a fixed port cannot run in parallel, so each of them runs alone on this machine.
#[derive(Default)]
pub(crate) struct GateLocks {
    running: RwLock<()>,
    /// The commands that have failed because their port was in use.
    exclusive: Mutex<HashSet<String>>,
}

pub(crate) async fn run(
    environment: &JobEnvironment,
    context: JobContext<'_>,
    job: &GateJob,
    mut claimed: ClaimedWorktree,
    locks: &GateLocks,
) -> Result<GateReport> {
    tokio::fs::create_dir_all(&job.artifacts).await?;
    let logs = SetupLogs { dir: &job.artifacts, prefix: &format!("{}-", job.label), live: job.live.as_ref() };
    let setup = WorktreeSetup { preparation: &job.preparation, environment, context, logs };
    let mut checkout = match setup.prepare(&job.commit, claimed.warm.take()).await {
        Ok(Ok(checkout)) => checkout,
        unprepared => {
            claimed.discard(context).await;
            return Ok(GateReport { results: job.skipped(), failure: unprepared?.err() });
        }
    };
    let mut report = run_in_order(environment, context, job, locks).await;
    if let Ok(GateReport { failure: Some(failure), .. }) = &mut report {
        checkout.add_notes(failure, context, &job.preparation).await;
    }
    checkout.services.stop().await;
    // A gate that was stopped may have left an install unfinished, so setup must run again.
    let setup = checkout.setup.filter(|_| report.is_ok());
    claimed.release(context, WarmWorktree { worktree: checkout.worktree, setup, session_of: None }).await;
    report
}

async fn run_in_order(
    environment: &JobEnvironment,
    context: JobContext<'_>,
    job: &GateJob,
    locks: &GateLocks,
) -> Result<GateReport> {
    let mut results = job.skipped();
    for (index, gate) in job.gates.iter().enumerate() {
        let name = format!("{}-{}.log", job.label, job.earlier + index + 1);
        let mut waits = PORT_RETRY_DELAYS.into_iter();
        let (failed, duration) = loop {
            let mut log = logs::Writer::create(&job.artifacts.join(&name))?;
            log.show(job.live.as_ref(), format!("the {} gate", gate.name));
            job.live
                .iter()
                .for_each(|live| live.write(&environment.mask.whole(&format!("$ {}\n", gate.command))));
            let (failed, duration) = locks.run(gate, environment, &mut log, context).await?;
            let has_clashed = failed.as_ref().is_some_and(|it| remedy::is_port_clash(&it.evidence));
            let Some(wait) = waits.next().filter(|_| has_clashed) else { break (failed, duration) };
            locks.exclusive.lock().insert(gate.command.to_string());
            context.stop.run_until_cancelled(tokio::time::sleep(wait)).await.ok_or(Stopped)?;
        };
        let result = &mut results[index];
        (result.duration_ms, result.log) = (Some(duration.as_millis() as u64), Some(name));
        result.status = if failed.is_some() { GateStatus::Fail } else { GateStatus::Pass };
        if let Some(CommandFailure { how, evidence }) = failed {
            let failure = Failure::new(FailureCode::GateFailed, format!("The {} gate {how}.", gate.name));
            return Ok(GateReport { results, failure: Some(failure.with_evidence(evidence)) });
        }
    }
    Ok(GateReport { results, failure: None })
}

impl GateLocks {
    async fn run(
        &self,
        gate: &Gate,
        environment: &JobEnvironment,
        log: &mut logs::Writer,
        context: JobContext<'_>,
    ) -> Result<(Option<CommandFailure>, Duration)> {
        let is_exclusive = self.exclusive.lock().contains(&gate.command.to_string());
        let lock = async {
            if is_exclusive {
                (Some(self.running.write().await), None)
            } else {
                (None, Some(self.running.read().await))
            }
        };
        let _lock = context.stop.run_until_cancelled(lock).await.ok_or(Stopped)?;
        let began = Instant::now();
        let failed =
            environment.run_logged(&gate.command.argv(), log, gate.timeout_seconds, context.stop).await?;
        Ok((failed, began.elapsed()))
    }
}
