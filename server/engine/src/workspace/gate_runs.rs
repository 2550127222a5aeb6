//! Runs gates within the limit, and remembers the trees that have passed them.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use api::config::Config;
use api::{CommitId, GateResult};
use git::Repo;
use runner::logs::LiveOutput;
use runner::{GateJob, GateReport, Preparation, Stopped};
use tokio_util::sync::CancellationToken;

use super::database::Database;
use super::executor::WorkspaceExecutor;
use super::gate_limit::GateLimit;

pub(crate) struct Gates {
    executor: Arc<WorkspaceExecutor>,
    db: Arc<Database>,
    repo: Repo,
    limit: GateLimit,
    /// Held while the base is checked, so that tasks that start together share one check.
    pub base_check_lock: tokio::sync::Mutex<()>,
    pub base_check_output: LiveOutput,
}

impl Gates {
    pub fn new(executor: Arc<WorkspaceExecutor>, db: Arc<Database>, repo: Repo) -> Self {
        Self {
            executor,
            db,
            repo,
            limit: GateLimit::default(),
            base_check_lock: Default::default(),
            base_check_output: LiveOutput::default(),
        }
    }

    /// A job for all gates of `config`. `label` starts the name of each log in the folder `logs`.
    pub fn job(&self, config: &Config, commit: &CommitId, logs: PathBuf, label: &str) -> GateJob {
        GateJob::new(config, commit.clone(), logs, label, self.executor.machine)
    }

    pub async fn run(&self, job: GateJob, config: &Config, stop: &CancellationToken) -> Result<GateReport> {
        let most = self.executor.gate_slots(config);
        let _permit = stop.run_until_cancelled(self.limit.take(most)).await.ok_or(Stopped)?;
        self.executor.run_gates(job, stop).await
    }

    /// A later gate may need what an earlier one built, so a pass is remembered for the list as a whole.
    async fn pass_key(&self, config: &Config, commit: &CommitId) -> Result<String> {
        let terms = (self.repo.tree(commit).await?, &config.gates, Preparation::from(config));
        Ok(domain::digest(serde_json::to_vec(&terms)?))
    }

    pub async fn has_passed(&self, config: &Config, commit: &CommitId) -> Result<bool> {
        let key = self.pass_key(config, commit).await?;
        self.db.read().await?.has_gate_pass(&key).await
    }

    /// `job` must be for the gates of `config`.
    pub async fn run_unless_passed(
        &self,
        job: GateJob,
        config: &Config,
        stop: &CancellationToken,
    ) -> Result<GateReport> {
        if job.gates.is_empty() || self.has_passed(config, &job.commit).await? {
            let results = job.gates.into_iter().map(|gate| GateResult::cached_pass(gate.name));
            return Ok(GateReport { results: results.collect(), failure: None });
        }
        self.run_and_remember(job, config, stop).await
    }

    pub async fn run_and_remember(
        &self,
        job: GateJob,
        config: &Config,
        stop: &CancellationToken,
    ) -> Result<GateReport> {
        let key = self.pass_key(config, &job.commit).await?;
        let report = self.run(job, config, stop).await?;
        if report.failure.is_none() {
            let mut tx = self.db.write_unsynced().await?;
            tx.put_gate_pass(&key).await?;
            tx.commit().await?;
        }
        Ok(report)
    }
}
