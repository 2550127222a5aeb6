//! The gates of a task's change, and whether a failure is the change's or the base's.

use anyhow::Result;
use api::config::Gate;
use api::{CommitId, FailureCode, GateResult, RunId};
use domain::acceptance;
use domain::board::failures::CheckFailure;
use runner::GateReport;

use super::job::Job;

impl Job {
    /// Gates `commit`. If it fails, also finds out whether `base` fails in the same place.
    pub(super) async fn run_gates_and_compare_with_base(
        &self,
        run: RunId,
        label: &str,
        commit: &CommitId,
        base: &CommitId,
    ) -> Result<(Vec<GateResult>, Option<CheckFailure>)> {
        self.compare_with_base(run, self.run_affected_gates(run, label, commit, base).await?, base).await
    }

    /// For a report with a failure, runs the same gates on `base`.
    pub(super) async fn compare_with_base(
        &self,
        run: RunId,
        report: GateReport,
        base: &CommitId,
    ) -> Result<(Vec<GateResult>, Option<CheckFailure>)> {
        let Some(mut failure) = report.failure.clone() else { return Ok((report.results, None)) };
        let was_affected =
            |gate: &Gate| report.results.iter().any(|it| it.gate == gate.name && !it.unaffected);
        let on_base = self.run_selected_gates(run, "base", base, was_affected).await?;
        let red_base_gate =
            report.failed_gate().filter(|&gate| on_base.failed_gate() == Some(gate)).map(str::to_owned);
        // Setup works without the change, so the change broke it, and an agent can mend that.
        if on_base.failure.is_none_or(|failure| failure.code != FailureCode::SetupFailed) {
            failure.code = FailureCode::GateFailed;
        }
        Ok((report.results, Some(CheckFailure { failure, red_base_gate })))
    }

    /// Runs the gates that the change from `since` to `commit` affects.
    pub(super) async fn run_affected_gates(
        &self,
        run: RunId,
        label: &str,
        commit: &CommitId,
        since: &CommitId,
    ) -> Result<GateReport> {
        let changed = match self.config.gates.iter().all(|gate| gate.paths.is_empty()) {
            true => Vec::new(),
            false => self.workspace.repo.changed_paths(since, commit).await?,
        };
        self.run_selected_gates(run, label, commit, |gate| acceptance::gate_applies(gate, &changed)).await
    }

    /// The report has a result for every gate of the config.
    async fn run_selected_gates(
        &self,
        run: RunId,
        label: &str,
        commit: &CommitId,
        is_wanted: impl Fn(&Gate) -> bool,
    ) -> Result<GateReport> {
        let Self { workspace, stop, .. } = self;
        let mut config = self.config.clone();
        config.gates.retain(is_wanted);
        let job = workspace.gates.job(&config, commit, workspace.run_folders.of(run), label);
        let GateReport { results, failure } = workspace.gates.run_unless_passed(job, &config, stop).await?;
        let result = |gate: &Gate| {
            let unaffected = || GateResult { unaffected: true, ..GateResult::skipped(gate.name.clone()) };
            results.iter().find(|result| result.gate == gate.name).cloned().unwrap_or_else(unaffected)
        };
        Ok(GateReport { results: self.config.gates.iter().map(result).collect(), failure })
    }
}
