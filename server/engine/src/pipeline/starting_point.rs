//! The commit that the next piece of work on a task starts from, whether an agent or a person does it.

use anyhow::Result;
use api::{CommitId, Error, RunId};
use domain::Task;

use super::stacked_base::Snapshot;
use crate::workspace::Workspace;

pub(crate) struct StartingPoint {
    /// What the run's change is measured from.
    pub base: CommitId,
    /// What the worktree holds at first.
    pub commit: CommitId,
    pub conflicts: Vec<String>,
}

/// `base` holds every prerequisite's change, merged or not.
pub(super) async fn on(workspace: &Workspace, task: &Task, base: &CommitId) -> Result<StartingPoint> {
    let tip = base.clone();
    Ok(match &task.work {
        None => StartingPoint { base: tip.clone(), commit: tip, conflicts: Vec::new() },
        Some(work) if task.next_run.catch_up => {
            let merged = workspace.repo.merge_onto(&tip, &work.base, &work.commit).await?;
            let commit = workspace.repo.commit(&merged.tree, &[&tip], &task.title).await?;
            StartingPoint { base: tip, commit, conflicts: merged.conflicts.unwrap_or_default() }
        }
        Some(work) => {
            StartingPoint { base: work.base.clone(), commit: work.commit.clone(), conflicts: Vec::new() }
        }
    })
}

/// The changes that its new base must hold. Work that goes on where it stands needs no new base.
pub(super) fn changes_beneath(task: &Task) -> Vec<RunId> {
    let goes_on_in_place = task.work.is_some() && task.candidates.is_empty() && !task.next_run.catch_up;
    if goes_on_in_place { Vec::new() } else { task.stack.on.clone() }
}

pub(crate) async fn for_person(workspace: &Workspace, task: &Task) -> Result<StartingPoint> {
    let base = Snapshot::take(workspace, &task.base_branch, &[])
        .await?
        .base_with(workspace, &changes_beneath(task))
        .await?;
    let clash = || {
        Error::refused(format!(
            "The changes beneath {} conflict. Take it over again once they are repaired.",
            task.id
        ))
    };
    on(workspace, task, &base.ok_or_else(clash)?).await
}
