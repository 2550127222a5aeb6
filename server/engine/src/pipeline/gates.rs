//! The gates of a task's change, and whether a failure is the change's, the base's or a flake.

use std::collections::BTreeSet;

use anyhow::Result;
use api::config::{Config, Gate};
use api::{CommitId, FailureCode, GateResult, RunId};
use domain::acceptance;
use domain::board::failures::CheckFailure;
use domain::flaky::{self, Reruns};
use domain::gate_order::{Purpose, Turn};
use runner::{GateJob, GateReport};

use super::job::Job;
use crate::workspace::Flakes;

/// Some of the config's gates on one commit.
#[derive(Clone)]
pub(super) struct GateRun<'a> {
    job: &'a Job,
    /// The job's config, with only the gates that are to run.
    config: Config,
    pub request: GateJob,
    pub flakes: Flakes,
}

impl<'a> GateRun<'a> {
    /// The logs go in the folder of `run`, and their names start with `purpose`.
    pub fn new(
        job: &'a Job,
        run: RunId,
        purpose: Purpose,
        commit: &CommitId,
        is_wanted: impl Fn(&Gate) -> bool,
    ) -> Self {
        let mut config = job.config.clone();
        config.gates.retain(is_wanted);
        let mut request =
            job.workspace.gates.job(&config, commit, job.workspace.run_folders.of(run), purpose);
        request.turn = Turn::new(purpose, job.chain);
        Self { job, config, request, flakes: Flakes { reruns: Reruns::Usual, suspect: Some(run.task) } }
    }

    /// The gates that the change from `since` to `commit` affects.
    pub async fn affected(
        job: &'a Job,
        run: RunId,
        purpose: Purpose,
        commit: &CommitId,
        since: &CommitId,
    ) -> Result<Self> {
        let changed = match job.config.gates.iter().all(|gate| gate.paths.is_empty()) {
            true => Vec::new(),
            false => job.workspace.repo.changed_paths(since, commit).await?,
        };
        Ok(Self::new(job, run, purpose, commit, |gate| acceptance::gate_applies(gate, &changed)))
    }

    /// Adds these gates of the job's config, if they are not among those to run.
    pub fn and_also(self, names: &[String], run: RunId) -> Self {
        let is_wanted = |gate: &Gate| self.config.gates.contains(gate) || names.contains(&gate.name);
        Self::new(self.job, run, self.request.turn.purpose, &self.request.commit, is_wanted)
    }

    pub fn with_own_files(mut self, files: BTreeSet<String>) -> Self {
        self.request.own_files = files;
        self
    }

    /// The report has a result for every gate of the job's config.
    pub async fn run(&self) -> Result<GateReport> {
        let Job { workspace, stop, config, .. } = self.job;
        let report =
            workspace.gates.run_unless_passed(self.request.clone(), &self.config, self.flakes, stop).await?;
        let result = |gate: &Gate| {
            let unaffected = || GateResult { unaffected: true, ..GateResult::skipped(gate.name.clone()) };
            report.results.iter().find(|result| result.gate == gate.name).cloned().unwrap_or_else(unaffected)
        };
        Ok(GateReport { results: config.gates.iter().map(result).collect(), ..report })
    }

    /// For a report of this run in which a gate failed at its only try: runs the gates again, if that gate allows it.
    pub async fn run_again_after(&self, first: GateReport, reruns: Reruns) -> Result<GateReport> {
        let failed = first.results.iter().find(|result| Some(&*result.gate) == first.failed_gate());
        let allows_retry =
            |name: &str| self.config.gates.iter().any(|gate| gate.name == name && gate.retries > 0);
        if first.edit.is_some()
            || !failed.is_some_and(|it| it.earlier_logs.is_empty() && allows_retry(&it.gate))
        {
            return Ok(first);
        }
        let mut again = Self { flakes: Flakes { reruns, ..self.flakes }, ..self.clone() };
        again.request.label += "-again";
        let mut second = again.run().await?;
        let recorded = Vec::from_iter(second.results.iter().filter(|it| it.flaky).map(|it| it.gate.clone()));
        flaky::join_runs(&first.results, &mut second.results);
        let unrecorded =
            Vec::from_iter(second.results.iter().filter(|it| !recorded.contains(&it.gate)).cloned());
        self.job.workspace.gates.record_flakes(&unrecorded, self.flakes.suspect).await?;
        Ok(second)
    }
}

/// Runs the gates on the commit that a change started from, unless it has passed all of them before.
pub(super) async fn run_on_base(
    job: &Job,
    run: RunId,
    base: &CommitId,
    is_wanted: impl Fn(&Gate) -> bool,
) -> Result<GateReport> {
    if job.workspace.gates.has_passed(&job.config, base).await? {
        return Ok(GateReport::default());
    }
    GateRun { flakes: Flakes::ON_THE_BASE, ..GateRun::new(job, run, Purpose::Base, base, is_wanted) }
        .run()
        .await
}

/// For a report with a failure, finds out whether `base` fails in the same place.
pub(super) async fn compare_with_base(
    job: &Job,
    run: RunId,
    report: &GateReport,
    base: &CommitId,
) -> Result<Option<CheckFailure>> {
    let Some(mut failure) = report.failure.clone() else { return Ok(None) };
    if report.edit.is_some() {
        return Ok(Some(failure.into()));
    }
    let was_affected = |gate: &Gate| report.results.iter().any(|it| it.gate == gate.name && !it.unaffected);
    let on_base = run_on_base(job, run, base, was_affected).await?;
    let red_base_gate =
        report.failed_gate().filter(|&gate| on_base.failed_gate() == Some(gate)).map(str::to_owned);
    // Setup works without the change, so the change broke it, and an agent can mend that.
    if on_base.failure.is_none_or(|failure| failure.code != FailureCode::SetupFailed) {
        failure.code = FailureCode::GateFailed;
    }
    let tip = match red_base_gate {
        Some(_) => Some(job.workspace.branches.integration_tip(&job.base_branch).await?),
        None => None,
    };
    Ok(Some(CheckFailure { red_base_gate, tip, ..failure.into() }))
}
