//! Runs the gates in order on a clean checkout of one commit, stopping at the first failure.

use std::time::Instant;

use anyhow::Result;
use domain::{Failure, FailureCode, GateStatus};

use super::pool::{Slot, Warm};
use super::process::{Failed, Room};
use super::{GateJob, GateReport, Site};
use crate::logs;

pub(super) async fn run(room: &Room, site: Site<'_>, job: &GateJob, mut slot: Slot) -> Result<GateReport> {
    tokio::fs::create_dir_all(&job.artifacts).await?;
    let setup_log = job.artifacts.join(format!("{}-setup.log", job.label));
    let checkout = match job.preparation.make(room, site, (&job.commit, slot.warm.take()), &setup_log).await {
        Ok(Ok(checkout)) => checkout,
        unmade => {
            slot.discard(site).await;
            return Ok(GateReport { results: job.skipped(), failure: unmade?.err() });
        }
    };
    let report = check(room, site, job).await;
    // A gate that was cut off may have been half way through an install.
    let setup = checkout.setup.filter(|_| report.is_ok());
    slot.give_back(site, Warm { worktree: checkout.worktree, setup, session_of: None }).await;
    report
}

async fn check(room: &Room, site: Site<'_>, job: &GateJob) -> Result<GateReport> {
    let mut results = job.skipped();
    for (index, gate) in job.gates.iter().enumerate() {
        let name = format!("{}-{}.log", job.label, job.earlier + index + 1);
        let mut log = logs::Writer::create(&job.artifacts.join(&name))?;
        let began = Instant::now();
        let failed = room.check(&gate.command.argv(), &mut log, gate.timeout_seconds, site.stop).await?;
        let result = &mut results[index];
        (result.duration_ms, result.log) = (Some(began.elapsed().as_millis() as u64), Some(name));
        result.status = if failed.is_some() { GateStatus::Fail } else { GateStatus::Pass };
        if let Some(Failed { how, evidence }) = failed {
            let failure = Failure::new(FailureCode::GateFailed, format!("The {} gate {how}.", gate.name));
            return Ok(GateReport { results, failure: Some(failure.with_evidence(evidence)) });
        }
    }
    Ok(GateReport { results, failure: None })
}
