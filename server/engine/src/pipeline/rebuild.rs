//! Starts the integration branch afresh from a rewritten base, and queues the unlanded changes again.

use anyhow::{Context, Result};
use domain::Task;
use domain::board::create::SystemChange;
use domain::board::{create, merge_queue};
use domain::task::Kind;
use git::refs;
use git::refs::Update;

use super::job::Job;

/// The old positions are saved in the transaction that moves the branch, and the rest is read from them.
/// So a rebuild that was cut off can simply run again.
pub(super) async fn run(job: &Job, task: &Task) -> Result<()> {
    let (workspace, repo) = (&job.workspace, &job.workspace.repo);
    let (old_tip_ref, old_base_ref) = (refs::saved(task.id, "integration"), refs::saved(task.id, "base"));
    if repo.resolve(&old_tip_ref).await?.is_none() {
        let branches = workspace.branches.tips(&job.config, &job.base_branch).await?;
        let (old, new) = (&branches.integration.commit, &branches.base.commit);
        job.edit_synced(|board| merge_queue::set_intent(&mut board.tasks, task.id, Some(new.clone())))
            .await?;
        let updates = [
            Update::Create(&old_tip_ref, old),
            Update::Create(&old_base_ref, &branches.synced_base),
            Update::Swap { name: &refs::integration(&job.base_branch), from: old, to: new },
            Update::Set(&refs::synced_base(&job.base_branch), new),
        ];
        if let Err(refusal) = repo.update_refs("rebuild", &updates).await {
            job.edit(|board| merge_queue::set_intent(&mut board.tasks, task.id, None)).await?;
            return Err(refusal);
        }
    }

    let old_tip = repo.resolve(&old_tip_ref).await?.context("The old integration tip is gone")?;
    let old_base = repo.resolve(&old_base_ref).await?.context("The old base is gone")?;
    let tip = workspace.branches.integration_tip(&job.base_branch).await?;
    let mut merges = repo.task_merges(&old_tip, &[&old_base, &tip]).await?;
    // After a squash merge, the base holds the changes up to some merge under other commits.
    for landed in (0..merges.len()).rev() {
        if repo.already_has(&tip, &old_base, &merges[landed].0).await? {
            merges.drain(..=landed);
            break;
        }
    }
    let mut unlanded = Vec::new();
    for (merge, id) in merges {
        let before = repo.resolve(&format!("{merge}^1")).await?.context("A merge has no parent")?;
        let original = workspace.db.read().await?.tasks([id])?.pop().map(|original| original.spec.objective);
        let objective = format!("Apply {id} again: {}", original.unwrap_or_else(|| merge.to_string()));
        unlanded.push(SystemChange {
            kind: Kind::Reapply,
            base_branch: job.base_branch.clone(),
            objective,
            base: before,
            commit: merge,
        });
    }
    job.edit(|board| {
        for change in unlanded {
            create::add_system_change(board, change, &workspace.path, |run| {
                workspace.run_folders.text_of(run)
            });
        }
        merge_queue::merged(board, task.id, tip, &[])
    })
    .await
}
