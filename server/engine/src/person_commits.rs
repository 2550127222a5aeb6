//! Turns a commit that a person made on a task's branch into a run of that task.
//!
//! The row is stored first and the refs after it. If a crash falls between them, the next look finds that the
//! task's work already holds the commit, and only writes the refs.

use anyhow::{Context, Result};
use api::{CommitId, RunId, TaskId, Work};
use domain::Task;
use domain::board::person_commits;
use git::refs::{self, Update};

use crate::workspace::Workspace;

/// Takes the new commits of those of `tasks` for which `may_take` holds. Returns the runs that it made.
pub(crate) async fn take_where(
    workspace: &Workspace,
    tasks: &[TaskId],
    may_take: fn(&Task) -> bool,
) -> Result<Vec<RunId>> {
    let mut runs = Vec::new();
    for (id, tip) in workspace.repo.person_commits(tasks).await? {
        let task = workspace.db.read().await?.task(id)?;
        if let Some(work) = task.work.as_ref().filter(|_| may_take(&task)) {
            runs.extend(take(workspace, &task, work, &tip).await?);
        }
    }
    Ok(runs)
}

/// For a person who is about to act on the task's last run. Returns what to tell them, if a newer one was made.
pub(crate) async fn take_before_acting(workspace: &Workspace, task: TaskId) -> Result<Option<String>> {
    let runs = take_where(workspace, &[task], person_commits::is_awaited).await?;
    Ok(runs.first().map(|run| {
        format!("sdlc/task/{task} has a new commit, which is now the run {run}. Review that once its gates have passed.")
    }))
}

/// The row of a person's run whose commit is made.
pub(crate) async fn new_run(
    workspace: &Workspace,
    id: RunId,
    (base, commit): (CommitId, CommitId),
    person: Option<&str>,
) -> Result<api::Run> {
    let lines =
        workspace.repo.changes(&base, &commit).await?.iter().map(|file| file.added + file.removed).sum();
    Ok(api::Run {
        status: api::RunStatus::Completed,
        commit: Some(commit),
        lines_changed: Some(lines),
        person: person.map(api::text::title).filter(|name| !name.is_empty()),
        ..api::Run::new(id, api::Role::Person, base, runner::now(), workspace.run_folders.text_of(id))
    })
}

async fn take(workspace: &Workspace, task: &Task, work: &Work, tip: &CommitId) -> Result<Option<RunId>> {
    let (repo, integration) = (&workspace.repo, workspace.branches.integration_tip(&task.base_branch).await?);
    if repo.is_ancestor(tip, &work.commit).await? || repo.is_ancestor(tip, &integration).await? {
        return write_refs(workspace, work.run, &work.commit, tip).await.map(|()| None);
    }
    let (change, warning) = match on_top_of_latest_run(workspace, task, work, tip).await? {
        Ok(change) => (change, None),
        Err(warning) => ((base_of(workspace, task, work, tip).await?, tip.clone()), warning),
    };
    let lines = repo.changes(&change.0, &change.1).await?.iter().map(|file| file.added + file.removed).sum();
    let commit = change.1.clone();
    let loaded = [task.id];
    let stored = workspace.db.edit(&loaded, |board| {
        let now = board.tasks.get(task.id)?;
        if (now.state, now.waiting_on, &now.work) != (task.state, task.waiting_on, &task.work) {
            return Ok(None);
        }
        let run = person_commits::take(board, task.id, change, |run| workspace.run_folders.text_of(run))?;
        let id = run.id;
        board.save_run(api::Run { lines_changed: Some(lines), warnings: Vec::from_iter(warning), ..run });
        Ok(Some(id))
    });
    let Some(run) = stored.await? else { return Ok(None) };
    write_refs(workspace, run, &commit, tip).await.map(|()| Some(run))
}

/// Where the person's commit leaves the integration branch, or else the base of the stacked run that it builds on.
async fn base_of(workspace: &Workspace, task: &Task, work: &Work, tip: &CommitId) -> Result<CommitId> {
    let (repo, integration) = (&workspace.repo, workspace.branches.integration_tip(&task.base_branch).await?);
    let runs = workspace.db.read().await?.runs(task.id)?;
    for run in runs.into_iter().rev().filter(|run| run.role.writes_change()) {
        if repo.is_ancestor(&run.base, tip).await? && !repo.is_ancestor(&run.base, &integration).await? {
            return Ok(run.base);
        }
    }
    Ok(repo.merge_base(tip, &integration).await.unwrap_or_else(|_| work.base.clone()))
}

/// A branch that is checked out does not follow later runs, so a person may have built on an earlier one. Returns the
/// base and the commit of both pieces of work together. Otherwise the person's commit stands alone, maybe with a warning.
async fn on_top_of_latest_run(
    workspace: &Workspace,
    task: &Task,
    work: &Work,
    tip: &CommitId,
) -> Result<Result<(CommitId, CommitId), Option<String>>> {
    let repo = &workspace.repo;
    let runs = workspace.db.read().await?.runs(task.id)?;
    let mut built_on = None;
    for commit in runs.iter().rev().filter_map(|run| run.commit.as_ref()) {
        if repo.is_ancestor(commit, tip).await? {
            built_on = Some(commit);
            break;
        }
    }
    let Some(earlier) = built_on.filter(|&commit| *commit != work.commit && task.candidates.is_empty())
    else {
        return Ok(Err(None));
    };
    let merged = repo.merge_onto(&work.commit, earlier, tip).await?;
    if merged.conflicts.is_some() {
        return Ok(Err(Some(format!(
            "This commit conflicts with {}, so it lacks that run's edits.",
            work.run
        ))));
    }
    let commit = repo.commit(&merged.tree, &[&work.commit, tip], &task.title).await?;
    Ok(Ok((work.base.clone(), commit)))
}

async fn write_refs(workspace: &Workspace, run: RunId, commit: &CommitId, tip: &CommitId) -> Result<()> {
    let (run_ref, taken_ref) = (refs::run(run), refs::taken(run.task, tip));
    let updates = [Update::Set(&run_ref, commit), Update::Set(&taken_ref, tip)];
    workspace.repo.update_refs("take a commit", &updates).await.context("Cannot save a person's commit")?;
    workspace.repo.point_task_branch(run.task, commit).await
}
