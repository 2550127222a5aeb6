//! What becomes of a run once its agent has ended, or its server has.

use anyhow::Result;
use domain::board::Board;
use domain::config::Config;
use domain::plan::Plan;
use domain::{CommitId, Failure, FailureCode, Role, Run, RunStatus, Task, TaskId, Work, agents};

use super::Job;
use crate::executor::{AgentReport, Ending};
use crate::git::refs;
use crate::workspace::Workspace;
use crate::{logs, now};

/// What an agent that claims to be done has handed back.
enum Product {
    Change,
    Plan(Plan),
    Report(String),
}

pub(super) async fn conclude(job: &Job, task: &Task, mut run: Run, report: AgentReport) -> Result<()> {
    let AgentReport { ending, commit, usage, plan } = report;
    let price = run.model.as_ref().and_then(|model| job.config.pricing.get(model));
    let priced = usage.tokens.zip(price).map(|(tokens, price)| price.of(tokens.input, tokens.output));
    (run.tokens, run.cost_usd) = (usage.tokens.map(|tokens| tokens.total), usage.cost_usd.or(priced));
    run.duration_ms = Some((now() - run.started_at).max(0) as u64);
    attach(&job.workspace, task, &mut run, commit).await?;

    let product = match run.role {
        Role::Architect => read_plan(plan, &job.config).map(Product::Plan),
        _ if task.is_report() => {
            logs::final_message(&job.workspace.run_dir(run.id))?.map(Product::Report).ok_or_else(|| {
                Failure::new(FailureCode::NoChanges, "The agent finished without saying anything.")
            })
        }
        _ => Ok(Product::Change),
    };
    let record = job.workspace.edit(std::slice::from_ref(&task.id), |board| {
        let is_wanted = job.is_current(board) && board.task(task.id)?.state.is_running();
        if job.is_current(board) {
            keep_work(board, &run)?;
        }
        run.status = match (ending, product) {
            _ if !is_wanted => RunStatus::Cancelled,
            (Ending::Finished, Ok(product)) => {
                hand_in(board, task.id, product).map(|()| RunStatus::Completed)?
            }
            (Ending::RateLimited, _) => board.rate_limited(task.id).map(|()| RunStatus::Interrupted)?,
            (Ending::Stopped, _) => board.interrupt(task.id).map(|()| RunStatus::Interrupted)?,
            (Ending::Failed(failure), _) | (Ending::Finished, Err(failure)) => {
                let failure = run.failure.insert(Failure { profile: run.profile.clone(), ..failure }).clone();
                board.fail(task.id, failure, job.config.execution.max_attempts).map(|()| RunStatus::Failed)?
            }
        };
        board.save_run(run);
        Ok(!job.is_current(board) || board.task(task.id)?.is_discarded)
    });
    // A replan deleted the branch while this run was still ending, and `attach` has made it again.
    if record.await? {
        job.workspace.repo.point_task_branch(task.id, None).await?;
    }
    Ok(())
}

fn hand_in(board: &mut Board, task: TaskId, product: Product) -> domain::Result<()> {
    match product {
        Product::Plan(plan) => board.adopt_plan(task, plan),
        Product::Report(report) => board.keep_report(task, report).and_then(|()| board.agent_finished(task)),
        Product::Change => board.agent_finished(task),
    }
}

/// The plan itself is the evidence, since the next attempt starts in a clean worktree.
fn read_plan(text: Option<String>, config: &Config) -> Result<Plan, Failure> {
    const MOST_EVIDENCE: usize = 24 * 1024;
    let text =
        text.ok_or_else(|| Failure::new(FailureCode::InvalidPlan, "The Architect wrote no plan file."))?;
    let checked = Plan::parse(&text).and_then(|plan| {
        plan.profiles().try_for_each(|profile| agents::require_profile(config, profile))?;
        Ok(plan)
    });
    checked.map_err(|error| {
        Failure::new(FailureCode::InvalidPlan, error.detail)
            .with_evidence(text[..text.floor_char_boundary(MOST_EVIDENCE)].to_owned())
    })
}

async fn attach(workspace: &Workspace, task: &Task, run: &mut Run, commit: Option<CommitId>) -> Result<()> {
    if let Some(commit) = &commit {
        // Only work that may merge gets a branch.
        if run.role == Role::Worker && !task.is_report() && !task.is_discarded {
            workspace.repo.point_task_branch(task.id, Some(commit)).await?;
        }
        let changes = workspace.repo.changes(&run.base, commit).await?;
        run.lines_changed = Some(changes.iter().map(|file| file.added + file.removed).sum());
    }
    run.commit = commit;
    Ok(())
}

/// The Architect's edits stay under its run's ref, and never become the task's work.
fn keep_work(board: &mut Board, run: &Run) -> domain::Result<()> {
    let commit = run.commit.clone().filter(|_| run.role == Role::Worker);
    commit.map_or(Ok(()), |commit| board.keep_work(Work { run: run.id, base: run.base.clone(), commit }))
}

/// Closes the books on a task whose job died with an earlier process. The executor has saved its files by now.
pub(super) async fn recover(workspace: &Workspace, id: TaskId) -> Result<()> {
    let task = workspace.read().await?.task(id).await?;
    let mut runs = workspace.read().await?.runs(id).await?;
    runs.retain(|run| run.status == RunStatus::Running);
    for run in &mut runs {
        let commit = workspace.repo.resolve(&refs::run(run.id)).await?;
        attach(workspace, &task, run, commit).await?;
    }
    workspace
        .edit(&[id], |board| {
            let is_running = board.task(id)?.state.is_running();
            for run in runs {
                if task.phase == domain::Phase::Build {
                    keep_work(board, &run)?;
                }
                let status = if is_running { RunStatus::Interrupted } else { RunStatus::Cancelled };
                board.save_run(Run { status, ..run });
            }
            if is_running { board.interrupt(id) } else { Ok(()) }
        })
        .await
}
