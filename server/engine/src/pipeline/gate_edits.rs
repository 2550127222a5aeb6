//! Takes a gate's edits to a change's own files into that change.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use api::{CommitId, Run, text};
use domain::Task;
use domain::board::progress;
use git::refs::{self, Update};
use runner::GateEdit;

use super::job::Job;

/// Gives `run` a new commit. If a crash comes before its row is stored, the gate runs again on the old one.
pub(super) async fn take(
    job: &Job,
    task: &Task,
    run: &mut Run,
    (gate, edit): (&str, GateEdit),
    own_files: &BTreeSet<String>,
) -> Result<CommitId> {
    let (repo, old) = (&job.workspace.repo, run.commit.clone().context("The run has no commit")?);
    // The patch may come from a worker, so it is not trusted to stay within those files.
    let tree = repo.tree_with(&old, &repo.patched_tree(&old, edit.patch).await?, own_files).await?;
    let note = format!("Took in the {gate} gate's edits to {}", text::list(&edit.paths));
    let commit = match run.role != api::Role::Person {
        true => repo.amend(&old, &tree, None).await?,
        false => repo.commit(&tree, &[&old], &note).await?,
    };
    let before = refs::saved(run.id, &format!("before-gate-{}", old.short()));
    repo.update_refs(
        "take a gate's edits",
        &[Update::Set(&before, &old), Update::Set(&refs::run(run.id), &commit)],
    )
    .await?;
    repo.point_task_branch(task.id, &commit).await?;
    let changes = repo.changes(&run.base, &commit).await?;
    run.lines_changed = Some(changes.iter().map(|file| file.added + file.removed).sum());
    run.commit = Some(commit.clone());
    job.edit(|board| progress::replace_work(board, run, note)).await?;
    Ok(commit)
}
