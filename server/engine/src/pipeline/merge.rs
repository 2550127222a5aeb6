//! The merge queue: chain the waiting merges, gate the last, record the intent, then move the branch.
//! When the last fails, bisection finds the first that does, and all before it land.

use anyhow::{Context, Result};
use domain::board::Checked;
use domain::{CommitId, Failure, FailureCode, GateResult, Task, TaskId, TaskKind, Work, text};

use super::{Job, is_silent, rebuild};
use crate::executor::GateReport;
use crate::git::Repo;
use crate::git::refs::{self, Update};

/// One task's merge, on top of those before it.
struct Link<'a> {
    job: &'a Job,
    task: Task,
    work: Work,
    parent: CommitId,
    commit: CommitId,
}

/// The jobs share one `stop`. Whichever task is left over stays in the queue for the next tick.
pub(super) async fn run(jobs: Vec<Job>) -> Result<()> {
    match merge(&jobs).await {
        // A fault is charged to the first task, so it must be that task's own.
        Err(fault) if jobs.len() > 1 && !is_silent(&fault) => merge(&jobs[..1]).await,
        outcome => outcome,
    }
}

async fn merge(jobs: &[Job]) -> Result<()> {
    let (first, workspace) = (&jobs[0], &jobs[0].workspace);
    let ids: Vec<_> = jobs.iter().map(|job| job.task).collect();
    let tasks = workspace.edit_in_job(workspace.write_progress().await?, &ids, |board| {
        let begin = |job: &Job| board.begin_merge(job.task).and_then(|()| board.task(job.task).cloned());
        jobs.iter().map(begin).collect::<domain::Result<Vec<_>>>()
    });
    let tasks = tasks.await?;
    if tasks[0].kind == TaskKind::Rebuild {
        return rebuild::run(first, &tasks[0]).await;
    }
    let tip = workspace.integration_tip().await?;
    if let Some(intended) = &tasks[0].merge_commit {
        // An earlier job ended between recording its intent and recording the result.
        return match workspace.repo.is_ancestor(intended, &tip).await? {
            true => finish(first, vec![(first.task, intended.clone())]).await,
            false => first.edit(|board| board.intend_merge(first.task, None)).await,
        };
    }
    bisect(&chain(jobs, tasks, &tip).await?).await
}

/// Empty if a task was sent back instead.
async fn chain<'a>(jobs: &'a [Job], tasks: Vec<Task>, tip: &CommitId) -> Result<Vec<Link<'a>>> {
    let mut links: Vec<Link> = Vec::new();
    for (job, task) in jobs.iter().zip(tasks) {
        let repo = &job.workspace.repo;
        let work = task.work.clone().context("The task has no commit to merge")?;
        let parent = links.last().map_or(tip, |link| &link.commit).clone();
        let merged = repo.merge_onto(&parent, &work.base, &work.commit).await?;
        match &merged.conflicts {
            Some(files) if links.is_empty() => {
                let (at, files) = (tip.short(), text::list(files));
                let detail = format!("It conflicts with sdlc/integration ({at}) in {files}.");
                send_back(job, &work, Vec::new(), Failure::new(FailureCode::MergeConflict, detail).into())
                    .await?;
                break;
            }
            // What it conflicts with may yet fail its gates.
            Some(_) => continue,
            None => {}
        }
        let parents =
            Vec::from_iter(std::iter::once(&parent).chain(merged.shares_history.then_some(&work.commit)));
        // A sync is the user's own work, so it does not count among the changes to land.
        let is_sync = task.kind == TaskKind::Sync;
        let message = if is_sync { task.title.clone() } else { Repo::merge_message(task.id, &task.title) };
        let commit = repo.commit(&merged.tree, &parents, &message).await?;
        links.push(Link { job, task, work, parent, commit });
    }
    Ok(links)
}

async fn bisect(links: &[Link<'_>]) -> Result<()> {
    // All before `landed` are on the branch, and the one before `end` is the first that is known to fail.
    let (mut landed, mut end, mut failed) = (0, links.len(), None);
    while landed + usize::from(failed.is_some()) < end {
        let upto = if failed.is_some() { (landed + end) / 2 } else { end };
        let last = &links[upto - 1];
        let report = last.job.gate(last.work.run, "merge", &last.commit, &links[landed].parent).await?;
        if report.failure.is_some() {
            (end, failed) = (upto, Some(report));
        } else if land(&links[landed..upto], report.results).await? {
            landed = upto;
        } else {
            return Ok(());
        }
    }
    match failed {
        Some(report) => blame(&links[end - 1], report).await,
        None => Ok(()),
    }
}

async fn blame(Link { job, work, parent, .. }: &Link<'_>, report: GateReport) -> Result<()> {
    let (results, checked) = job.blame(work.run, report, parent).await?;
    let mut checked = checked.context("The gates gave no failure")?;
    let failure = &mut checked.failure;
    failure.detail =
        format!("It fails together with sdlc/integration ({}). {}", parent.short(), failure.detail);
    if failure.code == FailureCode::GateFailed {
        failure.code = FailureCode::MergeGateFailed;
    }
    send_back(job, work, results, checked).await
}

/// Moves the branch to the last link, whose tree has passed. Returns whether it moved.
async fn land(links: &[Link<'_>], results: Vec<GateResult>) -> Result<bool> {
    let (Link { job, parent: from, .. }, last) = (&links[0], &links[links.len() - 1]);
    let workspace = &job.workspace;
    // The gates took time. If the branch was moved or checked out meanwhile, the next tick starts over.
    let now = workspace.branches(&job.config).await?.integration;
    if now.commit != *from || now.checkout.is_some() || !intend(links, results).await? {
        return Ok(false);
    }
    let tags: Vec<_> = links.iter().map(|link| refs::accepted_tag(link.task.id)).collect();
    let mut updates = vec![Update::Swap { name: refs::INTEGRATION, from, to: &last.commit }];
    updates.extend(tags.iter().zip(links).map(|(tag, link)| Update::Create(tag, &link.commit)));
    updates.extend(last.task.sync_commit.as_ref().map(|synced| Update::Set(refs::SYNCED_BASE, synced)));
    let ids = Vec::from_iter(links.iter().map(|link| link.task.id));
    let reason = format!("merge {}", text::list(&ids));
    let merges = Vec::from_iter(links.iter().map(|link| (link.task.id, link.commit.clone())));
    let spent = workspace.repo.free_task_branches(&ids).await?;
    let all = Vec::from_iter(updates.iter().copied().chain(spent.iter().map(|name| Update::Delete(name))));
    if workspace.repo.update_refs(&reason, &all).await.is_ok() {
        return record(job, merges).await.map(|()| true);
    }
    // Deleting a branch takes a lock on all packed refs, which must not hold up a merge.
    match workspace.repo.update_refs(&reason, &updates).await {
        Ok(()) => finish(job, merges).await.map(|()| true),
        Err(refusal) => after_refusal(links, refusal).await.map(|()| false),
    }
}

/// False when one of the tasks was taken away meanwhile.
async fn intend(links: &[Link<'_>], results: Vec<GateResult>) -> Result<bool> {
    let workspace = &links[0].job.workspace;
    let mut tx = workspace.write().await?;
    let mut board = tx.board(&[]).await?;
    if !links.iter().all(|link| link.job.is_current(&board)) {
        return Ok(false);
    }
    for (place, link) in (1..).zip(links) {
        let mut run = tx.run(link.work.run).await?;
        // The logs are in the folder of the last link's run.
        let own = |result: &GateResult| GateResult {
            log: result.log.clone().filter(|_| place == links.len()),
            ..result.clone()
        };
        run.merge_gates = results.iter().map(own).collect();
        board.save_run(run);
        board.intend_merge(link.task.id, Some(link.commit.clone()))?;
    }
    workspace.store_in_job(tx, board).await.map(|()| true)
}

async fn after_refusal(links: &[Link<'_>], refusal: anyhow::Error) -> Result<()> {
    let (Link { job, parent: from, work, .. }, workspace) = (&links[0], &links[0].job.workspace);
    let tip = workspace.integration_tip().await?;
    // Git outlives a server that is killed, so that server's own move may have arrived late.
    let mut arrived = workspace.repo.task_merges(&tip, &[&work.base]).await?;
    arrived.retain(|(_, task)| links.iter().any(|link| link.task.id == *task));
    let withdrawn =
        workspace.edit(&[], |board| links.iter().try_for_each(|it| board.intend_merge(it.task.id, None)));
    withdrawn.await?;
    if !arrived.is_empty() {
        return finish(job, arrived.into_iter().map(|(commit, task)| (task, commit)).collect()).await;
    }
    // Losing the race against a fast-forward is no fault.
    if tip == *from { Err(refusal) } else { Ok(()) }
}

async fn finish(job: &Job, merges: Vec<(TaskId, CommitId)>) -> Result<()> {
    let tasks = Vec::from_iter(merges.iter().map(|(task, _)| *task));
    if let Err(error) = job.workspace.repo.point_task_branches(&tasks, None).await {
        tracing::warn!("Cannot delete the branch of {}: {error:#}", text::list(&tasks));
    }
    record(job, merges).await
}

async fn record(job: &Job, merges: Vec<(TaskId, CommitId)>) -> Result<()> {
    let (workspace, tasks) = (&job.workspace, Vec::from_iter(merges.iter().map(|(task, _)| *task)));
    let mut tx = workspace.write_progress().await?;
    let mut board = tx.board(&tasks).await?;
    for (task, commit) in merges {
        let reverted = board.task(task)?.undoes();
        tx.extend(&mut board, reverted).await?;
        board.merged(task, commit)?;
    }
    workspace.store(tx, board).await
}

async fn send_back(job: &Job, work: &Work, results: Vec<GateResult>, checked: Checked) -> Result<()> {
    let mut run = job.workspace.read().await?.run(work.run).await?;
    (run.merge_gates, run.failure) = (results, Some(checked.failure.clone()));
    job.edit(|board| {
        board.save_run(run);
        board.fail(job.task, checked, job.config.execution.max_attempts)
    })
    .await
}
