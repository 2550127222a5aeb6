//! Compares two runs' versions of a task's change, which may stand on different bases.

use anyhow::{Context, Result};
use api::{CommitId, Run};
use domain::same_change;
use git::Repo;

/// Whether both add and remove the same lines.
pub(crate) async fn are_same(repo: &Repo, old: &Run, new: &Run) -> Result<bool> {
    let Some((old_commit, new_commit)) = old.commit.as_ref().zip(new.commit.as_ref()) else {
        return Ok(false);
    };
    let (old_files, new_files) =
        (repo.changed_files(&old.base, old_commit), repo.changed_files(&new.base, new_commit));
    let (old_files, new_files, differing) =
        tokio::try_join!(old_files, new_files, repo.changed_paths(old_commit, new_commit))?;
    let is_by_agent = old.written_by.unwrap_or(old.id) != new.written_by.unwrap_or(new.id);
    Ok(same_change::is_same(&old_files, &new_files, &differing, is_by_agent))
}

/// The commit of `old`, as it would be on the base of `new`. A diff from it shows none of other tasks' work.
pub(crate) async fn on_base_of(repo: &Repo, old: &Run, new: &Run) -> Result<CommitId> {
    let commit = old.commit.clone().context("The run has no commit")?;
    if old.base == new.base || old.id.task != new.id.task {
        return Ok(commit);
    }
    let merged = repo.merge_onto(&new.base, &old.base, &commit).await?;
    repo.commit(&merged.tree, &[&new.base], &format!("{} on the base of {}", old.id, new.id)).await
}
