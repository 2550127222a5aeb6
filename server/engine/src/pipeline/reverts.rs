//! Whether a revert that an agent has repaired still takes its change out.

use anyhow::{Context, Result};
use api::Work;
use domain::Task;
use domain::board::revert;

use crate::workspace::Workspace;

/// The files in which `work` leaves the change that `task` is to undo. Empty for any other kind of task.
pub(super) async fn kept_files(workspace: &Workspace, task: &Task, work: &Work) -> Result<Vec<String>> {
    // A revert's first run is the engine's own, and exact.
    let Some(original) = task.undoes().filter(|_| work.run.number > 1) else { return Ok(Vec::new()) };
    let original = workspace.db.read().await?.task(original)?;
    let merge = original.merge.commit().context("The reverted task has no merge")?;
    let repo = &workspace.repo;
    let undone = repo.changed_files(&repo.first_parent(merge).await?, merge).await?;
    Ok(revert::kept_files(&undone, &repo.changed_files(&work.base, &work.commit).await?))
}
