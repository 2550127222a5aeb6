//! Gates as the pipeline uses them: a limit on how many run at once, remembered passes, and the red-base check.

use std::sync::Arc;

use anyhow::Result;
use domain::board::Checked;
use domain::config::{Config, Gate};
use domain::{CommitId, FailureCode, GateResult, GateStatus, RunId};
use tempfile::TempDir;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::Job;
use crate::executor::{GateJob, GateReport, Preparation, Stopped};
use crate::workspace::Workspace;

/// Like a semaphore, but the limit is the config's at the time of asking.
#[derive(Default)]
pub(crate) struct Slots(watch::Sender<u32>);

struct Slot<'a>(&'a Slots);

impl Slots {
    async fn take(&self, limit: u32) -> Slot<'_> {
        let mut taken = self.0.subscribe();
        let claim = |taken: &mut u32| {
            let is_free = *taken < limit;
            *taken += u32::from(is_free);
            is_free
        };
        while !self.0.send_if_modified(claim) {
            taken.changed().await.ok();
        }
        Slot(self)
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|taken| *taken -= 1);
    }
}

impl Workspace {
    async fn run_gates(&self, job: GateJob, config: &Config, stop: &CancellationToken) -> Result<GateReport> {
        let limit = self.gate_runners(config);
        let _slot = stop.run_until_cancelled(self.gate_slots.take(limit)).await.ok_or(Stopped)?;
        self.shared.executor.run_gates(self.site(stop), job).await
    }

    /// Runs them for no task, with their logs in a scratch folder. They run to their end even if the caller leaves.
    pub(crate) async fn try_gates(
        self: Arc<Self>,
        config: Config,
        commit: CommitId,
    ) -> Result<(GateReport, TempDir)> {
        let trial = self.shared.work.clone().spawn(async move {
            let logs = tempfile::tempdir()?;
            let job = GateJob::new(&config, commit, logs.path().to_owned(), "trial", self.shared.machine);
            Ok((self.run_gates(job, &config, &self.stopping).await?, logs))
        });
        trial.await?
    }

    /// A later gate may need what an earlier one built, so a pass is remembered for the list as a whole.
    async fn pass_key(&self, config: &Config, commit: &CommitId) -> Result<String> {
        let terms = (self.repo.tree(commit).await?, &config.gates, Preparation::from(config));
        Ok(crate::digest(serde_json::to_vec(&terms)?))
    }

    pub(super) async fn has_passed(&self, config: &Config, commit: &CommitId) -> Result<bool> {
        let key = self.pass_key(config, commit).await?;
        self.read().await?.has_gate_pass(&key).await
    }

    /// Runs the gates, unless this tree has passed them before. `job` is for the gates of `config`.
    pub(crate) async fn prove(
        &self,
        job: GateJob,
        config: &Config,
        stop: &CancellationToken,
    ) -> Result<GateReport> {
        if job.gates.is_empty() || self.has_passed(config, &job.commit).await? {
            let results = job.gates.into_iter().map(|gate| GateResult::not_run(gate.name, GateStatus::Pass));
            return Ok(GateReport { results: results.collect(), failure: None });
        }
        self.run_and_remember(job, config, stop).await
    }

    pub(super) async fn run_and_remember(
        &self,
        job: GateJob,
        config: &Config,
        stop: &CancellationToken,
    ) -> Result<GateReport> {
        let key = self.pass_key(config, &job.commit).await?;
        let report = self.run_gates(job, config, stop).await?;
        if report.failure.is_none() {
            let mut tx = self.write_progress().await?;
            tx.put_gate_pass(&key).await?;
            tx.commit().await?;
        }
        Ok(report)
    }
}

impl Job {
    /// Gates `commit`. If it fails, also finds out whether `base` fails in the same place.
    pub(super) async fn check(
        &self,
        run: RunId,
        label: &str,
        commit: &CommitId,
        base: &CommitId,
    ) -> Result<(Vec<GateResult>, Option<Checked>)> {
        self.blame(run, self.gate(run, label, commit, base).await?, base).await
    }

    pub(super) async fn blame(
        &self,
        run: RunId,
        report: GateReport,
        base: &CommitId,
    ) -> Result<(Vec<GateResult>, Option<Checked>)> {
        let Some(mut failure) = report.failure.clone() else { return Ok((report.results, None)) };
        let was_affected =
            |gate: &Gate| report.results.iter().any(|it| it.gate == gate.name && !it.unaffected);
        let on_base = self.gate_with(run, "base", base, was_affected).await?;
        let red_base_gate =
            report.failed_gate().filter(|&gate| on_base.failed_gate() == Some(gate)).map(str::to_owned);
        // Setup works without the change, so the change broke it, and an agent can mend that.
        if on_base.failure.is_none_or(|failure| failure.code != FailureCode::SetupFailed) {
            failure.code = FailureCode::GateFailed;
        }
        Ok((report.results, Some(Checked { failure, red_base_gate })))
    }

    /// Runs the gates that the change from `since` to `commit` affects.
    pub(super) async fn gate(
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
        self.gate_with(run, label, commit, |gate| gate.is_affected_by(&changed)).await
    }

    /// The report has a result for every gate of the config.
    async fn gate_with(
        &self,
        run: RunId,
        label: &str,
        commit: &CommitId,
        is_wanted: impl Fn(&Gate) -> bool,
    ) -> Result<GateReport> {
        let Self { workspace, stop, .. } = self;
        let mut config = self.config.clone();
        config.gates.retain(is_wanted);
        let job =
            GateJob::new(&config, commit.clone(), workspace.run_dir(run), label, workspace.shared.machine);
        let GateReport { results, failure } = workspace.prove(job, &config, stop).await?;
        let result = |gate: &Gate| {
            let unaffected = || GateResult {
                unaffected: true,
                ..GateResult::not_run(gate.name.clone(), GateStatus::Skipped)
            };
            results.iter().find(|result| result.gate == gate.name).cloned().unwrap_or_else(unaffected)
        };
        Ok(GateReport { results: self.config.gates.iter().map(result).collect(), failure })
    }
}
