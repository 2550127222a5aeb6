//! Runs the gates in order on a clean checkout of one commit, stopping at the first failure.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use domain::config::Gate;
use domain::{Failure, FailureCode, GateStatus, remedy};
use tokio::sync::RwLock;

use super::checkout::{Logs, Maker};
use super::pool::{Slot, Warm};
use super::process::Failed;
use super::room::Room;
use super::{GateJob, GateReport, Site, Stopped};
use crate::{locked, logs};

/// The waits before a gate whose port was taken runs again alone. An agent's own test run may hold the port too.
const PORT_WAITS: [Duration; 3] = [Duration::ZERO, Duration::from_secs(5), Duration::from_secs(20)];

/// Gates that listen on a fixed port cannot run side by side, so each of them runs alone on this machine.
#[derive(Default)]
pub(super) struct Turns {
    running: RwLock<()>,
    /// The commands that have met a taken port.
    alone: Mutex<HashSet<String>>,
}

pub(super) async fn run(
    room: &Room,
    site: Site<'_>,
    job: &GateJob,
    mut slot: Slot,
    turns: &Turns,
) -> Result<GateReport> {
    tokio::fs::create_dir_all(&job.artifacts).await?;
    let logs = Logs { dir: &job.artifacts, prefix: &format!("{}-", job.label), live: job.live.as_ref() };
    let maker = Maker { terms: &job.preparation, room, site, logs };
    let mut checkout = match maker.make(&job.commit, slot.warm.take()).await {
        Ok(Ok(checkout)) => checkout,
        unmade => {
            slot.discard(site).await;
            return Ok(GateReport { results: job.skipped(), failure: unmade?.err() });
        }
    };
    let mut report = check(room, site, job, turns).await;
    if let Ok(GateReport { failure: Some(failure), .. }) = &mut report {
        checkout.explain(failure, site, &job.preparation).await;
    }
    checkout.services.stop().await;
    // A gate that was cut off may have been half way through an install.
    let setup = checkout.setup.filter(|_| report.is_ok());
    slot.give_back(site, Warm { worktree: checkout.worktree, setup, session_of: None }).await;
    report
}

async fn check(room: &Room, site: Site<'_>, job: &GateJob, turns: &Turns) -> Result<GateReport> {
    let mut results = job.skipped();
    for (index, gate) in job.gates.iter().enumerate() {
        let name = format!("{}-{}.log", job.label, job.earlier + index + 1);
        let mut waits = PORT_WAITS.into_iter();
        let (failed, took) = loop {
            let mut log = logs::Writer::create(&job.artifacts.join(&name))?;
            log.show(job.live.as_ref(), format!("the {} gate", gate.name));
            job.live.iter().for_each(|live| live.write(&room.mask.whole(&format!("$ {}\n", gate.command))));
            let (failed, took) = turns.run(gate, room, &mut log, site).await?;
            let has_clashed = failed.as_ref().is_some_and(|it| remedy::is_port_clash(&it.evidence));
            let Some(wait) = waits.next().filter(|_| has_clashed) else { break (failed, took) };
            locked(&turns.alone).insert(gate.command.to_string());
            site.stop.run_until_cancelled(tokio::time::sleep(wait)).await.ok_or(Stopped)?;
        };
        let result = &mut results[index];
        (result.duration_ms, result.log) = (Some(took.as_millis() as u64), Some(name));
        result.status = if failed.is_some() { GateStatus::Fail } else { GateStatus::Pass };
        if let Some(Failed { how, evidence }) = failed {
            let failure = Failure::new(FailureCode::GateFailed, format!("The {} gate {how}.", gate.name));
            return Ok(GateReport { results, failure: Some(failure.with_evidence(evidence)) });
        }
    }
    Ok(GateReport { results, failure: None })
}

impl Turns {
    async fn run(
        &self,
        gate: &Gate,
        room: &Room,
        log: &mut logs::Writer,
        site: Site<'_>,
    ) -> Result<(Option<Failed>, Duration)> {
        let is_alone = locked(&self.alone).contains(&gate.command.to_string());
        let turn = async {
            if is_alone {
                (Some(self.running.write().await), None)
            } else {
                (None, Some(self.running.read().await))
            }
        };
        let _turn = site.stop.run_until_cancelled(turn).await.ok_or(Stopped)?;
        let began = Instant::now();
        let failed = room.check(&gate.command.argv(), log, gate.timeout_seconds, site.stop).await?;
        Ok((failed, began.elapsed()))
    }
}
