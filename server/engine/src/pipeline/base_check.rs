//! Runs setup and the gates on the base before any agent starts, so that no money goes into a project whose
//! gates cannot pass.

use std::path::Path;

use anyhow::Result;
use api::config::Config;
use api::{CommitId, Failure};
use domain::board::failures::CheckFailure;
use domain::board::holds;
use domain::gate_order::Purpose;
use domain::remedy;
use domain::remedy::Facts;
use runner::{Preparation, Stopped};
use tokio_util::sync::CancellationToken;

use super::job::Job;
use crate::workspace::{BranchTips, Flakes, Workspace};

const NO_KNOWN_CAUSE: &str = "No change can pass until the base does, so commit a fix or correct the gate.";

/// Identifies one check. The user's commits and the settings change it. The engine's merges do not, since they
/// have passed the gates already.
pub(super) fn key(root: &Path, config: &Config, branches: &BranchTips) -> String {
    let preparation = Preparation::from(config);
    let terms = serde_json::json!([
        branches.synced_base,
        config.gates,
        preparation,
        preparation.outside_inputs(root)
    ]);
    domain::digest(terms.to_string())
}

/// Whether the job's task may start. If not, it has been failed or sent back to wait.
pub(super) async fn allows_start(job: &mut Job) -> Result<bool> {
    let workspace = job.workspace.clone();
    if !job.config.execution.check_base || job.config.commands().next().is_none() {
        return Ok(true);
    }
    let _guard = job.stop.run_until_cancelled(workspace.gates.base_check_lock.lock()).await.ok_or(Stopped)?;
    // The check that this job waited for may have taken a gate out.
    Config { gates: job.config.gates, format: job.config.format, .. } = workspace.config.load()?;
    let branches = workspace.branches.tips(&job.config, &job.base_branch).await?;
    let mut board = workspace.db.read().await?.board(&[job.task])?;
    let known = key(&workspace.repo.root, &job.config, &branches);
    holds::forget_outdated_red_base(board.workspace.base_mut(&job.base_branch), &known);
    let task = board.tasks.get(job.task)?;
    if !holds::needs_checked_base(task)
        || board.workspace.base(&job.base_branch).checked_base.as_ref() == Some(&known)
    {
        return Ok(true);
    }
    if holds::waits_for_base(&board, task) {
        return job
            .edit(|board| holds::put_off_run(board, job.task, api::WaitingOn::Base))
            .await
            .map(|()| false);
    }
    let tip = &branches.integration.commit;
    let failed = match workspace.gates.has_passed(&job.config, tip).await? {
        true => None,
        false => check(&workspace, &mut job.config, tip, &job.stop).await?,
    };
    let (key, has_passed) = (key(&workspace.repo.root, &job.config, &branches), failed.is_none());
    let recorded = job.edit(|board| match failed {
        Some(checked) => holds::base_failed(board, job.task, key, checked, &branches.base_name),
        None => {
            holds::base_passed(&mut board.workspace, &job.base_branch, key);
            Ok(())
        }
    });
    recorded.await.map(|()| has_passed)
}

/// For `sdlc doctor`, which trusts no earlier result. Its pass is remembered, so the next task need not wait.
pub(crate) async fn check_again(
    workspace: &Workspace,
    config: &mut Config,
    commit: &CommitId,
) -> Result<Option<CheckFailure>> {
    let _guard = workspace.gates.base_check_lock.lock().await;
    check(workspace, config, commit, &workspace.stopping).await
}

/// A detected lint or type check is a guess. One that fails here is taken out of the config.
async fn check(
    workspace: &Workspace,
    config: &mut Config,
    commit: &CommitId,
    stop: &CancellationToken,
) -> Result<Option<CheckFailure>> {
    let mut guessed = workspace.db.state().await?.guessed_gates;
    guessed.retain(|_, _| !workspace.config.is_away());
    let (logs, output) =
        (workspace.shared.data.dir.base_check(&workspace.id), &workspace.gates.base_check_output);
    tokio::fs::remove_dir_all(&logs).await.ok();
    tokio::fs::create_dir_all(&logs).await?;
    output.clear();
    loop {
        let mut job = workspace.gates.job(config, commit, logs.clone(), Purpose::Base);
        job.live = Some(output.clone());
        output.set_step(Some("the checkout".to_owned()));
        let report = workspace.gates.run_and_remember(job, config, Flakes::ON_THE_BASE, stop).await;
        output.set_step(None);
        let report = report?;
        let failed_gate = report.failed_gate().map(str::to_owned);
        let Some(mut failure) = report.failure else { return Ok(None) };
        let mut gates = config.gates.iter();
        let gate = gates.find(|gate| Some(&gate.name) == failed_gate.as_ref());
        let Some(guess) = gate.filter(|gate| guessed.contains_key(&gate.command.to_string())).cloned() else {
            let remedy =
                find_remedy(workspace, &failure, config).await.or(gate.map(|_| NO_KNOWN_CAUSE.to_owned()));
            failure.detail.extend(remedy.map(|remedy| format!(" {remedy}")));
            return Ok(Some(CheckFailure { red_base_gate: failed_gate, ..failure.into() }));
        };
        let formatter = guessed[&guess.command.to_string()].as_deref();
        workspace.config.remove_gate(&guess.name, formatter).await?;
        config.format.retain(|command| Some(&*command.to_string()) != formatter);
        config.gates.retain(|gate| gate.name != guess.name);
        let note =
            format!("Left out the detected {} gate, since `{}` already fails", guess.name, guess.command);
        output.write(&format!("{}{note}\n", remedy::NOTE));
        workspace.db.note(note).await?;
    }
}

async fn find_remedy(workspace: &Workspace, failure: &Failure, config: &Config) -> Option<String> {
    let mut given = Preparation::from(config);
    given.expand_copies(&workspace.repo.root);
    let mut ignored = workspace.repo.ignored().await.unwrap_or_default();
    ignored.retain(|path| !given.copy_files.iter().any(|copied| copied.starts_with(path)));
    let home = std::env::home_dir().unwrap_or_default().display().to_string();
    let facts = Facts { is_sandboxed: workspace.executor.is_sandboxed(config).await, home, ignored };
    remedy::for_output(failure.evidence.as_deref()?, &facts)
}
