//! Builds a commit that holds the integration branch and some changes that have not merged.

use anyhow::{Context, Result};
use api::{CommitId, RunId, TaskId, Work};
use domain::BaseBranch;
use domain::board::Board;
use git::Repo;

use crate::workspace::Workspace;

/// The board and the integration tip as they were at one moment.
pub(super) struct Snapshot {
    pub board: Board,
    pub tip: CommitId,
    /// The tasks that the tip holds, though the board does not say so yet.
    pub just_merged: Vec<TaskId>,
}

impl Snapshot {
    pub async fn take(workspace: &Workspace, of: &BaseBranch, also: &[TaskId]) -> Result<Self> {
        let (board, tip) = loop {
            let tip = workspace.branches.integration_tip(of).await?;
            let board = workspace.db.read().await?.board(also)?;
            if tip == workspace.branches.integration_tip(of).await? {
                break (board, tip);
            }
        };
        let mut just_merged = Vec::new();
        for (id, intended) in
            Vec::from_iter(board.tasks.open().filter_map(|it| Some((it.id, it.merge.commit()?))))
        {
            just_merged.extend(workspace.repo.is_ancestor(intended, &tip).await?.then_some(id));
        }
        Ok(Self { board, tip, just_merged })
    }

    /// The tip with the changes of `runs` on top. `None` if one of them conflicts.
    pub async fn base_with(&self, workspace: &Workspace, runs: &[RunId]) -> Result<Option<CommitId>> {
        let mut changes = Vec::new();
        for &id in runs.iter().filter(|run| !self.just_merged.contains(&run.task)) {
            let run = workspace.db.read().await?.run(id)?;
            changes.push(Work {
                run: id,
                base: run.base,
                commit: run.commit.context("The run has no commit")?,
            });
        }
        apply_all(&workspace.repo, &self.tip, &changes).await
    }
}

/// `None` if one of the changes conflicts. Those that were made on top of each other are applied in one step.
pub(super) async fn apply_all(repo: &Repo, onto: &CommitId, changes: &[Work]) -> Result<Option<CommitId>> {
    let mut top = onto.clone();
    for series in changes.chunk_by(|below, above| below.commit == above.base) {
        let whole = Work { base: series[0].base.clone(), ..series[series.len() - 1].clone() };
        let Ok(applied) = apply(repo, &top, &whole).await? else { return Ok(None) };
        top = applied;
    }
    Ok(Some(top))
}

/// A commit with the change on top of `onto`, or else the files that conflict.
pub(super) async fn apply(
    repo: &Repo,
    onto: &CommitId,
    change: &Work,
) -> Result<Result<CommitId, Vec<String>>> {
    if *onto == change.base {
        return Ok(Ok(change.commit.clone()));
    }
    let merged = repo.merge_onto(onto, &change.base, &change.commit).await?;
    Ok(match merged.conflicts {
        Some(files) => Err(files),
        None => Ok(repo.commit(&merged.tree, &[onto], &format!("Apply {}", change.run)).await?),
    })
}
