//! Setup and the gates run once on the base before an agent starts from it, so that none is paid to work on a
//! project whose checks cannot pass.

use anyhow::Result;
use domain::board::Checked;
use domain::config::Config;
use domain::remedy::{self, Facts};
use domain::{CommitId, Failure};
use tokio_util::sync::CancellationToken;

use super::Job;
use crate::branches::Branches;
use crate::executor::{GateJob, Preparation, Stopped};
use crate::logs::LiveOutput;
use crate::workspace::Workspace;

const NO_KNOWN_CAUSE: &str = "No change can pass until the base does, so commit a fix or correct the gate.";

#[derive(Default)]
pub(crate) struct BaseChecks {
    /// Tasks that start together share one check.
    turn: tokio::sync::Mutex<()>,
    pub output: LiveOutput,
}

/// Changes with the user's commits and with the settings, and not with what the engine merges: that has passed.
pub(super) fn key(config: &Config, branches: &Branches) -> String {
    let terms = serde_json::json!([branches.synced_base, config.gates, Preparation::from(config)]);
    crate::digest(terms.to_string())
}

/// Whether the job's task may start. If not, it has been moved on.
pub(super) async fn lets_start(job: &mut Job) -> Result<bool> {
    let workspace = job.workspace.clone();
    if !job.config.execution.check_base || job.config.commands().next().is_none() {
        return Ok(true);
    }
    let _turn = job.stop.run_until_cancelled(workspace.base_checks.turn.lock()).await.ok_or(Stopped)?;
    // The check that this job waited for may have taken a gate out.
    Config { gates: job.config.gates, format: job.config.format, .. } = workspace.config()?;
    let branches = workspace.branches(&job.config).await?;
    let mut board = workspace.read().await?.board(&[job.task]).await?;
    let known = key(&job.config, &branches);
    board.know_base(&known);
    let task = board.task(job.task)?;
    if !task.needs_checked_base() || board.workspace.checked_base.as_ref() == Some(&known) {
        return Ok(true);
    }
    if board.waits_for_base(task) {
        return job.edit(|board| board.wait_for_base(job.task)).await.map(|()| false);
    }
    let tip = &branches.integration.commit;
    let failed = match workspace.has_passed(&job.config, tip).await? {
        true => None,
        false => workspace.check_base(&mut job.config, tip, &job.stop).await?,
    };
    let (key, has_passed) = (key(&job.config, &branches), failed.is_none());
    let recorded = job.edit(|board| match failed {
        Some(checked) => board.base_failed(job.task, key, checked, &branches.base_name),
        None => {
            board.base_passed(key);
            Ok(())
        }
    });
    recorded.await.map(|()| has_passed)
}

impl Workspace {
    /// For `sdlc doctor`, which trusts no earlier result. Its pass is remembered, so the next task need not wait.
    pub(crate) async fn recheck_base(
        &self,
        config: &mut Config,
        commit: &CommitId,
    ) -> Result<Option<Checked>> {
        let _turn = self.base_checks.turn.lock().await;
        self.check_base(config, commit, &self.stopping).await
    }

    /// A detected lint or type check is a guess. One that fails here is taken out of the config.
    async fn check_base(
        &self,
        config: &mut Config,
        commit: &CommitId,
        stop: &CancellationToken,
    ) -> Result<Option<Checked>> {
        let guessed = self.read().await?.workspace_state().await?.guessed_gates;
        let (logs, output) = (self.shared.data.dir.base_check(&self.id), &self.base_checks.output);
        tokio::fs::remove_dir_all(&logs).await.ok();
        tokio::fs::create_dir_all(&logs).await?;
        output.clear();
        loop {
            let mut job = GateJob::new(config, commit.clone(), logs.clone(), "base", self.shared.machine);
            job.live = Some(output.clone());
            output.set_step(Some("the checkout".to_owned()));
            let report = self.run_and_remember(job, config, stop).await;
            output.set_step(None);
            let report = report?;
            let failed_gate = report.failed_gate().map(str::to_owned);
            let Some(mut failure) = report.failure else { return Ok(None) };
            let mut gates = config.gates.iter();
            let gate = gates.find(|gate| Some(&gate.name) == failed_gate.as_ref());
            let Some(guess) = gate.filter(|gate| guessed.contains_key(&gate.command.to_string())).cloned()
            else {
                let remedy = self.remedy(&failure, config).await.or(gate.map(|_| NO_KNOWN_CAUSE.to_owned()));
                failure.detail.extend(remedy.map(|remedy| format!(" {remedy}")));
                return Ok(Some(Checked { failure, red_base_gate: failed_gate }));
            };
            let formatter = guessed[&guess.command.to_string()].as_deref();
            self.remove_gate(&guess.name, formatter).await?;
            config.format.retain(|command| Some(&*command.to_string()) != formatter);
            config.gates.retain(|gate| gate.name != guess.name);
            let note =
                format!("Left out the detected {} gate, since `{}` already fails", guess.name, guess.command);
            output.write(&format!("{}{note}\n", remedy::NOTE));
            self.note(note).await?;
        }
    }

    async fn remedy(&self, failure: &Failure, config: &Config) -> Option<String> {
        let mut given = Preparation::from(config);
        given.expand_copies(&self.repo.root);
        let mut ignored = self.repo.ignored().await.unwrap_or_default();
        ignored.retain(|path| !given.copy_files.iter().any(|copied| copied.starts_with(path)));
        let home = std::env::home_dir().unwrap_or_default().display().to_string();
        let facts = Facts { is_sandboxed: self.is_sandboxed(config).await, home, ignored };
        remedy::for_output(failure.evidence.as_deref()?, &facts)
    }
}
