//! The merge queue's one job: build the merge, gate it, record the intent, then move the branch.

use anyhow::{Context, Result};
use domain::board::Checked;
use domain::{CommitId, Failure, FailureCode, Run, Task, TaskKind, Work, text};

use super::{Job, rebuild};
use crate::git::refs::{self, Update};
use crate::git::{Merged, Repo};

pub(super) async fn run(job: Job) -> Result<()> {
    let workspace = &job.workspace;
    let task =
        job.edit(|board| board.begin_merge(job.task).and_then(|()| board.task(job.task).cloned())).await?;
    if task.kind == TaskKind::Rebuild {
        return rebuild::run(&job, &task).await;
    }
    let tip = workspace.integration_tip().await?;
    if let Some(intended) = &task.merge_commit {
        // An earlier job ended between recording its intent and recording the result.
        return match workspace.repo.is_ancestor(intended, &tip).await? {
            true => finish(&job, intended.clone()).await,
            false => job.edit(|board| board.intend_merge(task.id, None)).await,
        };
    }

    let work = task.work.as_ref().context("The task has no commit to merge")?;
    let mut run = workspace.read().await?.run(work.run).await?;
    let merged = workspace.repo.merge_onto(&tip, &work.base, &work.commit).await?;
    if let Some(files) = &merged.conflicts {
        let detail =
            format!("It conflicts with sdlc/integration ({}) in {}.", tip.short(), text::list(files));
        return send_back(&job, run, Failure::new(FailureCode::MergeConflict, detail).into()).await;
    }
    let commit = merge_commit(&workspace.repo, &task, work, &tip, &merged).await?;
    let failed;
    (run.merge_gates, failed) = job.check(run.id, "merge", &commit, &tip).await?;
    if let Some(mut checked) = failed {
        let failure = &mut checked.failure;
        failure.detail =
            format!("It fails together with sdlc/integration ({}). {}", tip.short(), failure.detail);
        if failure.code == FailureCode::GateFailed {
            failure.code = FailureCode::MergeGateFailed;
        }
        return send_back(&job, run, checked).await;
    }

    // The gates took time. If the branch was moved or checked out meanwhile, the next tick starts over.
    let now = workspace.branches(&job.config).await?.integration;
    if now.commit != tip || now.checkout.is_some() {
        return Ok(());
    }
    job.edit(|board| {
        board.save_run(run);
        board.intend_merge(task.id, Some(commit.clone()))
    })
    .await?;
    move_branch(&job, &task, &tip, commit).await
}

async fn merge_commit(
    repo: &Repo,
    task: &Task,
    work: &Work,
    tip: &CommitId,
    merged: &Merged,
) -> Result<CommitId> {
    let parents: Vec<_> = std::iter::once(tip).chain(merged.shares_history.then_some(&work.commit)).collect();
    // A sync is the user's own work, so it does not count among the changes to land.
    let message = if task.kind == TaskKind::Sync {
        task.title.clone()
    } else {
        Repo::merge_message(task.id, &task.title)
    };
    repo.commit(&merged.tree, &parents, &message).await
}

async fn move_branch(job: &Job, task: &Task, tip: &CommitId, commit: CommitId) -> Result<()> {
    let workspace = &job.workspace;
    let tag = refs::accepted_tag(task.id);
    let mut updates =
        vec![Update::Swap { name: refs::INTEGRATION, from: tip, to: &commit }, Update::Create(&tag, &commit)];
    updates.extend(task.sync_commit.as_ref().map(|synced| Update::Set(refs::SYNCED_BASE, synced)));
    let Err(refusal) = workspace.repo.update_refs(&format!("merge {}", task.id), &updates).await else {
        return finish(job, commit).await;
    };
    let now = workspace.integration_tip().await?;
    if now == commit {
        return finish(job, commit).await;
    }
    job.edit(|board| board.intend_merge(task.id, None)).await?;
    // Losing the race against a fast-forward is no fault.
    if now == *tip { Err(refusal) } else { Ok(()) }
}

async fn finish(job: &Job, commit: CommitId) -> Result<()> {
    if let Err(error) = job.workspace.repo.point_task_branch(job.task, None).await {
        tracing::warn!("Cannot delete the branch of {}: {error:#}", job.task);
    }
    job.edit(|board| board.merged(job.task, commit)).await
}

async fn send_back(job: &Job, run: Run, checked: Checked) -> Result<()> {
    job.edit(|board| {
        board.save_run(Run { failure: Some(checked.failure.clone()), ..run });
        board.fail(job.task, checked, job.config.execution.max_attempts)
    })
    .await
}
