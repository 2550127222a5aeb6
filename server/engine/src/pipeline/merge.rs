//! The merge queue: put the waiting merges on top of each other, gate the last, record the intent, then move the
//! branch. When the last fails, bisection finds the first that does, and all before it merge.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use api::{CommitId, Failure, FailureCode, GateResult, State, TaskId, Work, text};
use domain::Task;
use domain::board::clashes::{self, Clash};
use domain::board::failures::CheckFailure;
use domain::board::{failures, merge_queue};
use domain::flaky::Reruns;
use domain::gate_order::Purpose;
use domain::risk::ChangedFile;
use domain::task::Kind;
use git::refs;
use git::refs::Update;
use runner::GateReport;

use super::gates::{self, GateRun};
use super::job::{Job, was_stopped};
use super::{merge_commit, rebuild, reverts};
use crate::person_commits;
use crate::workspace::Flakes;

/// One task's merge, on top of those before it.
struct PendingMerge<'a> {
    job: &'a Job,
    task: Task,
    work: Work,
    parent: CommitId,
    commit: CommitId,
}

/// The jobs share one `stop`. Whichever task is left over stays in the queue for the next tick.
pub(super) async fn run(jobs: Vec<Job>) -> Result<()> {
    match merge(&jobs).await {
        // An error fails the first task, so that task is tried alone to see whether the error is its own.
        Err(error) if jobs.len() > 1 && !was_stopped(&error) => merge(&jobs[..1]).await,
        outcome => outcome,
    }
}

async fn merge(jobs: &[Job]) -> Result<()> {
    let (first, workspace) = (&jobs[0], &jobs[0].workspace);
    let ids: Vec<_> = jobs.iter().map(|job| job.task).collect();
    let tasks = workspace.db.edit_in_job(workspace.db.write_unsynced().await?, &ids, |board| {
        let begin =
            |job: &Job| merge_queue::begin(board, job.task).and_then(|()| board.tasks.get(job.task).cloned());
        jobs.iter().map(begin).collect::<api::Result<Vec<_>>>()
    });
    let tasks = tasks.await?;
    if tasks[0].kind == Kind::Rebuild {
        return rebuild::run(first, &tasks[0]).await;
    }
    let tip = workspace.branches.integration_tip(&first.base_branch).await?;
    if let Some(intended) = tasks[0].merge.commit() {
        // An earlier job ended between recording its intent and recording the result.
        return match workspace.repo.is_ancestor(intended, &tip).await? {
            true => delete_branches_and_record(first, vec![(first.task, intended.clone())]).await,
            false => first.edit(|board| merge_queue::set_intent(&mut board.tasks, first.task, None)).await,
        };
    }
    workspace.repo.expect_update(&reflog_message(&ids));
    bisect(&chain(jobs, tasks, &tip).await?).await
}

fn reflog_message(tasks: &[TaskId]) -> String {
    format!("merge {}", text::list(tasks))
}

/// Merges each task onto the one before it. Empty if the first conflicts, and was sent back.
async fn chain<'a>(jobs: &'a [Job], tasks: Vec<Task>, tip: &CommitId) -> Result<Vec<PendingMerge<'a>>> {
    let mut merges: Vec<PendingMerge> = Vec::new();
    let user = jobs[0].workspace.repo.known_user().await?;
    for (job, task) in jobs.iter().zip(tasks) {
        let repo = &job.workspace.repo;
        let work = task.work.clone().context("The task has no commit to merge")?;
        if !task.stack.tasks().all(|beneath| merges.iter().any(|pending| pending.task.id == beneath)) {
            continue;
        }
        let parent = merges.last().map_or(tip, |pending| &pending.commit).clone();
        let merged = repo.merge_onto(&parent, &work.base, &work.commit).await?;
        match &merged.conflicts {
            Some(files) if merges.is_empty() => {
                let detail = format!(
                    "It conflicts with {} ({}) in {}.",
                    job.base_branch.integration(),
                    tip.short(),
                    text::list(files)
                );
                let failure = Failure::new(FailureCode::MergeConflict, detail);
                send_back(
                    job,
                    &work,
                    Vec::new(),
                    CheckFailure { is_clash: true, ..failure.into() },
                    files.clone(),
                )
                .await?;
                break;
            }
            // It stays in the queue, since the merge that it conflicts with may yet fail its gates.
            Some(_) => continue,
            None => {}
        }
        match merge_commit::make(job, &user, (&task, &work), &parent, &merged).await? {
            Ok(commit) => merges.push(PendingMerge { job, task, work, parent, commit }),
            Err(refusal) => {
                send_back(job, &work, Vec::new(), refusal.into(), Vec::new()).await?;
                break;
            }
        }
    }
    Ok(merges)
}

/// A failure on the way is not run again, since only the last one decides. That one is, before its change goes back.
async fn bisect(merges: &[PendingMerge<'_>]) -> Result<()> {
    // `merges[..merged]` are on the branch. If `failed` is set, `merges[end - 1]` is the earliest known to fail.
    let (mut merged, mut end, mut failed) = (0, merges.len(), None);
    while merged + usize::from(failed.is_some()) < end {
        let upto = if failed.is_some() { (merged + end) / 2 } else { end };
        let gates = gates_of(&merges[merged..upto]).await?;
        let report = gates.run().await?;
        if report.failure.is_some() {
            (end, failed) = (upto, Some((gates, report)));
        } else if move_branch(&merges[merged..upto], report.results).await? {
            merged = upto;
        } else {
            return Ok(());
        }
    }
    let Some((gates, report)) = failed else { return Ok(()) };
    let report = gates.run_again_after(report, Reruns::Usual).await?;
    match report.failure {
        Some(_) => send_back_failed(&merges[end - 1], report).await,
        None => move_branch(&merges[merged..end], report.results).await.map(drop),
    }
}

/// The gates that these merges affect, on the last of them.
async fn gates_of<'a>(merges: &[PendingMerge<'a>]) -> Result<GateRun<'a>> {
    let last = &merges[merges.len() - 1];
    let gates =
        GateRun::affected(last.job, last.work.run, Purpose::Merge, &last.commit, &merges[0].parent).await?;
    // A gate may well reformat the user's own commits, or what a revert brings back. Nobody could repair that.
    let mut own_files = BTreeSet::new();
    for PendingMerge { job, work, .. } in merges.iter().filter(|pending| !pending.task.kind.is_system()) {
        let files = job.workspace.repo.listed_files(&work.base, &work.commit).await?;
        own_files.extend(files.iter().flat_map(ChangedFile::paths).map(str::to_owned));
    }
    let mut gates = gates.with_own_files(own_files);
    gates.flakes = Flakes { reruns: Reruns::OnlyIfKnownFlaky, suspect: None };
    Ok(gates)
}

async fn send_back_failed(
    PendingMerge { job, work, parent, .. }: &PendingMerge<'_>,
    report: GateReport,
) -> Result<()> {
    let checked = gates::compare_with_base(job, work.run, &report, parent).await?;
    let mut checked = checked.context("The gates gave no failure")?;
    let failure = &mut checked.failure;
    failure.detail = format!(
        "It fails together with {} ({}). {}",
        job.base_branch.integration(),
        parent.short(),
        failure.detail
    );
    if failure.code == FailureCode::GateFailed {
        failure.code = FailureCode::MergeGateFailed;
    }
    let has_moved = job.workspace.repo.tree(parent).await? != job.workspace.repo.tree(&work.base).await?;
    checked.is_clash =
        has_moved && checked.red_base_gate.is_none() && failure.code == FailureCode::MergeGateFailed;
    send_back(job, work, report.results, checked, Vec::new()).await
}

/// Moves the branch to the last merge, whose tree has passed. Returns whether it moved.
async fn move_branch(merges: &[PendingMerge<'_>], results: Vec<GateResult>) -> Result<bool> {
    let (PendingMerge { job, parent: from, .. }, last) = (&merges[0], &merges[merges.len() - 1]);
    let workspace = &job.workspace;
    // The gates took time. If the branch was moved or checked out meanwhile, the next tick starts over.
    let now = workspace.branches.tips(&job.config, &job.base_branch).await?.integration;
    if now.commit != *from || now.checkout.is_some() || !record_intent(merges, results).await? {
        return Ok(false);
    }
    let tags: Vec<_> =
        merges.iter().map(|pending| refs::accepted(pending.task.id, job.config.history.tags)).collect();
    let (integration, synced_base) =
        (refs::integration(&job.base_branch), refs::synced_base(&job.base_branch));
    let mut updates = vec![Update::Swap { name: &integration, from, to: &last.commit }];
    updates.extend(tags.iter().zip(merges).map(|(tag, pending)| Update::Create(tag, &pending.commit)));
    if let Kind::Sync(synced) = &last.task.kind {
        updates.push(Update::Set(&synced_base, synced));
    }
    let ids = Vec::from_iter(merges.iter().map(|pending| pending.task.id));
    let reason = reflog_message(&ids);
    let commits = Vec::from_iter(merges.iter().map(|pending| (pending.task.id, pending.commit.clone())));
    // The move fails unless each task's branch is still at the commit that was accepted.
    let checked_out = workspace.repo.checked_out_tasks(&ids).await?;
    let branches = Vec::from_iter(ids.iter().copied().map(refs::task_branch));
    let mut all = updates.clone();
    all.extend(branches.iter().zip(merges).map(|(name, PendingMerge { task, work, .. })| {
        match checked_out.contains(&task.id) {
            true => Update::Verify(name, &work.commit),
            false => Update::DeleteAt(name, &work.commit),
        }
    }));
    if workspace.repo.update_refs(&reason, &all).await.is_ok() {
        return record_merged(job, commits).await.map(|()| true);
    }
    if !workspace.repo.person_commits(&ids).await?.is_empty() {
        withdraw_intent(merges).await?;
        person_commits::take_where(workspace, &ids, |task| task.state == State::Merging).await?;
        return Ok(false);
    }
    // Deleting a branch takes a lock on all packed refs, which must not hold up a merge.
    match workspace.repo.update_refs(&reason, &updates).await {
        Ok(()) => delete_branches_and_record(job, commits).await.map(|()| true),
        Err(refusal) => after_refusal(merges, refusal).await.map(|()| false),
    }
}

/// False if one of the tasks was replanned meanwhile.
async fn record_intent(merges: &[PendingMerge<'_>], results: Vec<GateResult>) -> Result<bool> {
    let workspace = &merges[0].job.workspace;
    let tx = workspace.db.write().await?;
    let mut board = tx.board(&[])?;
    if !merges.iter().all(|pending| pending.job.is_current(&board)) {
        return Ok(false);
    }
    let last = merges[merges.len() - 1].task.id;
    for (position, pending) in (1..).zip(merges) {
        let mut run = tx.run(pending.work.run)?;
        run.merge_gates = if position == merges.len() {
            results.clone()
        } else {
            merge_queue::gated_with_batch(&results, last)
        };
        board.save_run(run);
        merge_queue::set_intent(&mut board.tasks, pending.task.id, Some(pending.commit.clone()))?;
    }
    workspace.db.store_in_job(tx, board).await.map(|()| true)
}

async fn withdraw_intent(merges: &[PendingMerge<'_>]) -> Result<()> {
    let withdrawn = merges[0].job.workspace.db.edit(&[], |board| {
        merges.iter().try_for_each(|it| merge_queue::set_intent(&mut board.tasks, it.task.id, None))
    });
    withdrawn.await
}

async fn after_refusal(merges: &[PendingMerge<'_>], refusal: anyhow::Error) -> Result<()> {
    let (PendingMerge { job, parent: from, work, .. }, workspace) = (&merges[0], &merges[0].job.workspace);
    let tip = workspace.branches.integration_tip(&job.base_branch).await?;
    // Git outlives a server that is killed, so that server's own move may have arrived late.
    // A colleague's commits on the base branch may name tasks of the same numbers.
    let base = workspace.branches.tips(&job.config, &job.base_branch).await?.base.commit;
    let mut arrived = workspace.repo.task_merges(&tip, &[&work.base, &base]).await?;
    arrived.retain(|(_, task)| merges.iter().any(|pending| pending.task.id == *task));
    withdraw_intent(merges).await?;
    if !arrived.is_empty() {
        return delete_branches_and_record(
            job,
            arrived.into_iter().map(|(commit, task)| (task, commit)).collect(),
        )
        .await;
    }
    // If a fast-forward moved the branch first, the next tick simply starts over.
    if tip == *from { Err(refusal) } else { Ok(()) }
}

async fn delete_branches_and_record(job: &Job, merges: Vec<(TaskId, CommitId)>) -> Result<()> {
    let tasks = Vec::from_iter(merges.iter().map(|(task, _)| *task));
    if let Err(error) = job.workspace.repo.delete_task_branches(&tasks).await {
        tracing::warn!("Cannot delete the branch of {}: {error:#}", text::list(&tasks));
    }
    record_merged(job, merges).await
}

async fn record_merged(job: &Job, merges: Vec<(TaskId, CommitId)>) -> Result<()> {
    let (workspace, tasks) = (&job.workspace, Vec::from_iter(merges.iter().map(|(task, _)| *task)));
    let mut kept = BTreeMap::new();
    let stored = workspace.db.read().await?.tasks(tasks.clone())?;
    for (task, work) in stored.iter().filter_map(|task| Some((task, task.work.as_ref()?))) {
        kept.insert(task.id, reverts::kept_files(workspace, task, work).await?);
    }
    let tx = workspace.db.write_unsynced().await?;
    let mut board = tx.board(&tasks)?;
    for (task, commit) in merges {
        let mut revert = task;
        while let Some(undone) = board.tasks.get(revert)?.undoes() {
            tx.extend(&mut board, [undone])?;
            revert = undone;
        }
        merge_queue::merged(&mut board, task, commit, &kept.remove(&task).unwrap_or_default())?;
    }
    workspace.db.store(tx, board).await
}

async fn send_back(
    job: &Job,
    work: &Work,
    results: Vec<GateResult>,
    checked: CheckFailure,
    conflicts: Vec<String>,
) -> Result<()> {
    let mut run = job.workspace.db.read().await?.run(work.run)?;
    let clash = Clash::new(checked.failure.clone(), conflicts, &results);
    (run.merge_gates, run.failure) = (results, Some(checked.failure.clone()));
    job.edit(|board| {
        board.save_run(run);
        let max_attempts = job.config.execution.max_attempts;
        match checked.is_clash {
            true => clashes::send_back(board, job.task, clash, max_attempts),
            false => failures::fail(board, job.task, checked, max_attempts),
        }
    })
    .await
}
