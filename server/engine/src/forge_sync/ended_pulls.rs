//! What is left to do once a pull request that was followed has ended.

use anyhow::{Context, Result};
use domain::board::create::{self, SystemChange};
use domain::board::pull_repairs;
use domain::forge::Followed;
use domain::task::{Kind, PullRequest};
use domain::{BaseBranch, Task};
use git::refs::{self, Update};

use crate::workspace::Workspace;

pub(super) async fn clean_up(workspace: &Workspace) -> Result<()> {
    let db = &workspace.db;
    let mut state = db.state().await?.forge;
    for (branch, followed) in std::mem::take(&mut state.followed) {
        let task = db.read().await?.task(followed.task)?;
        let changes = match &task.pull_request {
            Some(PullRequest::Open(pull)) if pull.branch == branch => continue,
            Some(PullRequest::Merged(pull)) if pull.branch == branch => {
                missing_repairs(workspace, &task, &followed).await?
            }
            _ => Vec::new(),
        };
        if !db.edit(&[], |board| pull_repairs::cancel_all(board, &branch)).await? {
            continue;
        }
        let unanswered = Vec::from_iter(followed.under_way.map(|repair| repair.task));
        let forgotten = db.edit(&unanswered, |board| {
            pull_repairs::forget(board, &branch);
            for change in changes {
                create::add_system_change(board, change, &workspace.path, |run| {
                    workspace.run_folders.text_of(run)
                });
            }
            Ok(())
        });
        forgotten.await?;
        workspace.branches.delete_gathered(&BaseBranch::named(&branch)).await?;
        // The next of a chain may still have to take its last commit in.
        if state.chain_with(task.id).is_none() {
            workspace
                .repo
                .update_refs("pull request ended", &[Update::Delete(&refs::pushed(&branch))])
                .await?;
        }
    }
    Ok(())
}

/// The integration branch has the task's steps without their repairs, and would conflict with the forge's base branch.
async fn missing_repairs(
    workspace: &Workspace,
    task: &Task,
    followed: &Followed,
) -> Result<Vec<SystemChange>> {
    let (repo, tip) = (&workspace.repo, workspace.branches.integration_tip(&task.base_branch).await?);
    let (repairs, mut changes) = (workspace.db.read().await?.tasks(followed.pushed.clone())?, Vec::new());
    for repair in repairs.iter().filter(|repair| !repair.kind.is_system()) {
        let Some(commit) = repair.merge.commit().cloned() else { continue };
        let base = repo.resolve(&format!("{commit}^")).await?.context("A repair has no parent")?;
        if !repo.already_has(&tip, &base, &commit).await? {
            let objective = format!("Apply {} again: {}", repair.id, repair.title);
            changes.push(SystemChange {
                kind: Kind::Reapply,
                base_branch: task.base_branch.clone(),
                objective,
                base,
                commit,
            });
        }
    }
    Ok(changes)
}
