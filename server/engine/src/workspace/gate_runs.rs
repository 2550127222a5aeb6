//! Runs gates within the limit, and remembers the trees that have passed them and the gates that have flaked.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use api::config::Config;
use api::{CommitId, GateResult, TaskId};
use domain::flaky::Reruns;
use domain::gate_order::{Purpose, Turn};
use git::Repo;
use runner::logs::LiveOutput;
use runner::{GateJob, GateReport, Preparation, Stopped};
use tokio_util::sync::CancellationToken;

use super::database::Database;
use super::executor::WorkspaceExecutor;
use super::job_limit::{JobLimit, Permit};
use super::machine_watch::MachineWatch;

pub(crate) struct Gates {
    executor: Arc<WorkspaceExecutor>,
    db: Arc<Database>,
    repo: Repo,
    machine: Arc<MachineWatch>,
    limit: JobLimit<Turn>,
    /// Held while the base is checked, so that tasks that start together share one check.
    pub base_check_lock: tokio::sync::Mutex<()>,
    pub base_check_output: LiveOutput,
}

/// How a job treats a gate that fails and then passes.
#[derive(Clone, Copy)]
pub(crate) struct Flakes {
    pub reruns: Reruns,
    /// The task whose own change is gated, and so may be the cause.
    pub suspect: Option<TaskId>,
}

impl Flakes {
    pub const ON_THE_BASE: Self = Self { reruns: Reruns::OnTheBase, suspect: None };
    pub const USUAL: Self = Self { reruns: Reruns::Usual, suspect: None };
}

impl Gates {
    pub fn new(
        executor: Arc<WorkspaceExecutor>,
        db: Arc<Database>,
        repo: Repo,
        machine: Arc<MachineWatch>,
    ) -> Self {
        Self {
            executor,
            db,
            repo,
            machine,
            limit: JobLimit::default(),
            base_check_lock: Default::default(),
            base_check_output: LiveOutput::default(),
        }
    }

    /// A job for all gates of `config`. `purpose` starts the name of each log in the folder `logs`.
    pub fn job(&self, config: &Config, commit: &CommitId, logs: PathBuf, purpose: Purpose) -> GateJob {
        GateJob::new(config, commit.clone(), logs, purpose, self.executor.machine)
    }

    pub async fn run(&self, job: GateJob, config: &Config, stop: &CancellationToken) -> Result<GateReport> {
        let _slot = self.take_slot(&job, config, stop).await?;
        self.run_in_slot(job, stop).await
    }

    async fn take_slot(
        &self,
        job: &GateJob,
        config: &Config,
        stop: &CancellationToken,
    ) -> Result<Permit<'_, Turn>> {
        let most = self.executor.gate_slots(config);
        tracing::debug!(label = job.label, "Gate job waits for a slot");
        let urgency = job.turn.urgency(self.executor.has_spare_gate_slot(config));
        let slot = self.limit.take_with(most, job.turn, urgency);
        Ok(stop.run_until_cancelled(slot).await.ok_or(Stopped)?)
    }

    async fn run_in_slot(&self, job: GateJob, stop: &CancellationToken) -> Result<GateReport> {
        let logs = job.artifacts.display().to_string();
        let report = self.executor.run_gates(job, stop).await?;
        report.failure.iter().try_for_each(|failure| self.machine.rule_out_for(&logs, failure))?;
        Ok(report)
    }

    /// A later gate may need what an earlier one built, so a pass is remembered for the list as a whole.
    async fn pass_key(&self, config: &Config, commit: &CommitId) -> Result<String> {
        let preparation = Preparation::from(config);
        let terms = (
            self.repo.tree(commit).await?,
            &config.gates,
            preparation.outside_inputs(&self.repo.root),
            preparation,
        );
        Ok(domain::digest(serde_json::to_vec(&terms)?))
    }

    pub async fn has_passed(&self, config: &Config, commit: &CommitId) -> Result<bool> {
        // Each worker has its own values of those variables, and the server cannot tell when they change.
        if !config.execution.pass_env.is_empty() && self.executor.worker_pool().is_some() {
            return Ok(false);
        }
        let key = self.pass_key(config, commit).await?;
        self.db.read().await?.has_gate_pass(&key)
    }

    /// `job` must be for the gates of `config`.
    pub async fn run_unless_passed(
        &self,
        job: GateJob,
        config: &Config,
        flakes: Flakes,
        stop: &CancellationToken,
    ) -> Result<GateReport> {
        if job.gates.is_empty() || self.has_passed(config, &job.commit).await? {
            let results = job.gates.into_iter().map(|gate| GateResult::cached_pass(gate.name));
            return Ok(GateReport { results: results.collect(), ..GateReport::default() });
        }
        self.run_and_remember(job, config, flakes, stop).await
    }

    pub async fn run_and_remember(
        &self,
        mut job: GateJob,
        config: &Config,
        flakes: Flakes,
        stop: &CancellationToken,
    ) -> Result<GateReport> {
        let key = self.pass_key(config, &job.commit).await?;
        // Flakes are read and recorded within the slot, so that a job knows of those seen while it waited.
        let slot = self.take_slot(&job, config, stop).await?;
        let (commit, is_for_proof, known) =
            (job.commit.clone(), job.judges_only_tests, self.db.state().await?.flaky_gates);
        for gate in &mut job.gates {
            gate.retries = known.retries(gate, flakes.reruns, runner::now());
        }
        let report = self.run_in_slot(job, stop).await?;
        self.record_flakes(&report.results, flakes.suspect).await?;
        drop(slot);
        // A remembered pass would hide a gate's edits from the next job, for which they may be its own files.
        let is_plain_pass =
            report.failure.is_none() && report.results.iter().all(|it| it.dropped_edits.is_empty());
        // The key is made again, since a copied file may have changed while the job waited or ran.
        if is_plain_pass && !is_for_proof && key == self.pass_key(config, &commit).await? {
            let tx = self.db.write_unsynced().await?;
            tx.put_gate_pass(&key)?;
            tx.commit()?;
        }
        Ok(report)
    }

    pub async fn record_flakes(&self, results: &[GateResult], suspect: Option<TaskId>) -> Result<()> {
        if !results.iter().any(|result| result.flaky) {
            return Ok(());
        }
        self.db
            .edit(&[], |board| {
                board.workspace.flaky_gates.record(results, suspect, board.now);
                let names =
                    api::text::list(results.iter().filter(|result| result.flaky).map(|result| &result.gate));
                board.events.note(format!("Flaky: {names} failed, and then passed on the same tree"));
                Ok(())
            })
            .await
    }
}
