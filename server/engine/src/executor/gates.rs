//! Runs the gates in order on a clean checkout of one commit, stopping at the first failure.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use domain::config::Gate;
use domain::{Failure, FailureCode, GateResult, GateStatus};

use super::process::Launcher;
use super::{GateJob, GateReport, Site};
use crate::logs;

pub(super) async fn run(
    launcher: &Launcher,
    site: Site<'_>,
    job: &GateJob,
    dir: &Path,
) -> Result<GateReport> {
    tokio::fs::create_dir_all(&job.artifacts).await?;
    let fresh_log = |name: String| {
        let path = job.artifacts.join(&name);
        std::fs::remove_file(&path).ok();
        (name, path)
    };
    let skipped = |gate: &Gate| GateResult::not_run(gate.name.clone(), GateStatus::Skipped);
    let mut results: Vec<_> = job.gates.iter().map(skipped).collect();

    let (_, setup_log) = fresh_log(format!("{}-setup.log", job.label));
    if let Err(failure) = job.preparation.make(launcher, site, (dir, &job.commit), &setup_log).await? {
        return Ok(GateReport { results, failure: Some(failure) });
    }
    for (index, gate) in job.gates.iter().enumerate() {
        let (name, log) = fresh_log(format!("{}-{}.log", job.label, index + 1));
        let began = Instant::now();
        let command = launcher.command(&gate.command.argv(), dir, &job.preparation.pass_env);
        let failed = launcher.check(command, &log, gate.timeout_seconds, site.stop).await?;
        let result = &mut results[index];
        (result.duration_ms, result.log) = (Some(began.elapsed().as_millis() as u64), Some(name));
        result.status = if failed.is_some() { GateStatus::Fail } else { GateStatus::Pass };
        if let Some(how) = failed {
            let failure = Failure::new(FailureCode::GateFailed, format!("The {} gate {how}.", gate.name));
            return Ok(GateReport {
                results,
                failure: Some(failure.with_evidence(logs::evidence(&log, dir)?)),
            });
        }
    }
    Ok(GateReport { results, failure: None })
}
