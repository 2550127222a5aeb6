//! Moves a finished change onto a new base, with no agent. The move is a run of its own, which is then gated.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use api::config::Config;
use api::{CommitId, Failure, FailureCode, Role, Run, RunStatus, Work, text};
use domain::Task;
use domain::board::clashes::{self, Clash};
use domain::board::{progress, restack};
use domain::conflicts::lock_files;
use domain::gate_order::Purpose;
use git::refs::{self, Update};

use super::job::Job;
use super::stacked_base::Snapshot;
use crate::versions;

/// Returns the task as it is afterwards, or `None` if it had to go back to an agent.
pub(super) async fn move_if_needed(job: &Job, task: Task) -> Result<Option<Task>> {
    if task.links.depends_on.is_empty() && !task.is_stacked() && !task.stack.is_stale {
        return Ok(Some(task));
    }
    let workspace = &job.workspace;
    let snapshot = Snapshot::take(workspace, &task.base_branch, &[task.id]).await?;
    let Some(beneath) = restack::new_base(&snapshot.board, task.id)? else { return Ok(Some(task)) };
    let Some(base) = snapshot.base_with(workspace, &beneath).await? else {
        job.edit(|board| restack::avoid_base(&mut board.tasks, task.id, beneath)).await?;
        return Ok(Some(task));
    };
    let work = task.work.as_ref().context("The task has no commit to move")?;
    if workspace.repo.changes(&work.base, &work.commit).await?.is_empty() {
        return job.edit(|board| restack::ask_again(board, task.id)).await.map(|()| None);
    }
    let merged = workspace.repo.merge_onto(&base, &work.base, &work.commit).await?;
    let mut commit = workspace.repo.amend(&work.commit, &merged.tree, Some(&base)).await?;
    if let Some(conflicts) = merged.conflicts {
        let Some(regenerated) = regenerate(job, work, &base, &commit, &conflicts).await? else {
            let detail = format!(
                "It conflicts with the new version of what it stands on in {}.",
                text::list(&conflicts)
            );
            let clash = Clash::new(Failure::new(FailureCode::MergeConflict, detail), conflicts, &[]);
            job.edit(|board| clashes::call_agent(board, task.id, clash, job.config.execution.max_attempts))
                .await?;
            return Ok(None);
        };
        commit = regenerated;
    }
    let run = save_as_run(job, work, base, commit).await?;
    job.edit(|board| {
        restack::moved(board, run, beneath)?;
        board.tasks.get(task.id).cloned().map(Some)
    })
    .await
}

/// The refs are written before the row. After a crash between the two, the change simply moves again.
async fn save_as_run(job: &Job, work: &Work, base: CommitId, commit: CommitId) -> Result<Run> {
    let (workspace, repo) = (&job.workspace, &job.workspace.repo);
    let id = job.edit(|board| progress::next_run_id(&mut board.tasks, job.task)).await?;
    repo.update_refs("move a change", &[Update::Set(&refs::run(id), &commit)]).await?;
    repo.point_task_branch(job.task, &commit).await?;

    let old = workspace.db.read().await?.run(work.run)?;
    let lines = repo.changes(&base, &commit).await?.iter().map(|file| file.added + file.removed).sum();
    let mut run = Run {
        status: RunStatus::Completed,
        attempt: old.attempt,
        commit: Some(commit),
        lines_changed: Some(lines),
        checklist: old.checklist.clone(),
        warnings: old.warnings.clone(),
        summary: old.summary.clone(),
        written_by: old.written_by.or(Some(old.id)),
        ..Run::new(id, Role::System, base, runner::now(), workspace.run_folders.text_of(id))
    };
    if versions::are_same(repo, &old, &run).await? {
        run.second_opinion = old.second_opinion;
    }
    let tx = workspace.db.write_unsynced().await?;
    let draft = tx.draft(old.id)?;
    tx.put_draft(id, &draft)?;
    tx.commit()?;
    Ok(run)
}

/// Has the package manager write each lock file again, from the base's version and the merged manifest. It runs as
/// a gate does, whose edits come back as a patch. `None` if another file conflicts too, or a command fails.
async fn regenerate(
    job: &Job,
    work: &Work,
    base: &CommitId,
    marked: &CommitId,
    conflicts: &[String],
) -> Result<Option<CommitId>> {
    let (workspace, repo) = (&job.workspace, &job.workspace.repo);
    let changed = repo.changed_paths(&work.base, &work.commit).await?;
    let commands =
        Option::<Vec<_>>::from_iter(conflicts.iter().map(|path| lock_files::regeneration(path, &changed)));
    let Some(commands) = commands.filter(|commands| !commands.is_empty()) else { return Ok(None) };

    let tree = repo.tree_with(marked, base, &BTreeSet::from_iter(conflicts.iter().cloned())).await?;
    let mut commit = repo.amend(marked, &tree, None).await?;
    for (path, command) in conflicts.iter().zip(commands) {
        // Setup would install from the lock file that is out of date.
        let config =
            Config { gates: vec![command], setup: Vec::new(), services: Vec::new(), ..job.config.clone() };
        let mut request =
            workspace.gates.job(&config, &commit, workspace.run_folders.of(work.run), Purpose::Lock);
        request.own_files = BTreeSet::from([path.clone()]);
        let own_files = request.own_files.clone();
        let report = workspace.gates.run(request, &config, &job.stop).await?;
        match report.edit {
            Some(edit) if edit.has_passed => {
                let tree = repo
                    .tree_with(&commit, &repo.patched_tree(&commit, edit.patch).await?, &own_files)
                    .await?;
                commit = repo.amend(&commit, &tree, None).await?;
            }
            None if report.failure.is_none() => {}
            _ => return Ok(None),
        }
    }
    Ok(Some(commit))
}
