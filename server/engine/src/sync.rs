//! Keeps each integration branch up with the user's commits on its base branch.

use anyhow::Result;
use api::config::Config;
use domain::BaseBranch;
use domain::board::create::SystemChange;
use domain::board::{WorkspaceState, create};
use domain::sync::{Ancestry, SyncStep};
use domain::task::Kind;
use git::refs::Update;
use git::{Repo, refs};

use crate::workspace::{BranchTips, Workspace};

/// The workspace's own base branch comes first. Another one that was deleted is left out, and holds nothing up.
pub(crate) async fn run_all(
    workspace: &Workspace,
    config: &Config,
    state: &WorkspaceState,
) -> Result<Vec<BranchTips>> {
    let mut all = vec![run(workspace, config, &BaseBranch::USUAL).await?];
    for of in state.other_bases() {
        match run(workspace, config, &of).await {
            Err(error) if error.is::<api::Error>() => forget_if_gone(workspace, &of).await?,
            tips => all.push(tips?),
        }
    }
    Ok(all)
}

/// Its refs could be in the way of a later branch's, as those of `feat` are for `feat/two`. Unlanded work keeps them.
async fn forget_if_gone(workspace: &Workspace, of: &BaseBranch) -> Result<()> {
    let Some(name) = of.0.as_ref().filter(|_| !of.is_pull_request()) else { return Ok(()) };
    let names = [refs::branch(name), refs::integration(of), refs::synced_base(of)];
    let tips = workspace.repo.cached_tips(&names.each_ref().map(String::as_str)).await?;
    let [base, integration, synced] = names.each_ref().map(|name| tips.get(name).map(|tip| &tip.commit));
    if base.is_none() && integration == synced {
        workspace.branches.delete_gathered(of).await?;
        workspace.db.edit_state(|state| state.forget_base(name)).await?;
    }
    Ok(())
}

/// The base branch that a person has named for new work, with its integration branch up to date.
pub(crate) async fn prepare(
    workspace: &Workspace,
    config: &Config,
    name: Option<&str>,
) -> Result<BaseBranch> {
    let of = workspace.branches.choose(config, name).await?;
    if of != BaseBranch::USUAL {
        for other in workspace.db.state().await?.other_bases() {
            forget_if_gone(workspace, &other).await?;
        }
        run(workspace, config, &of).await?;
    }
    Ok(of)
}

/// Returns the branches as they stand afterwards.
pub(crate) async fn run(workspace: &Workspace, config: &Config, of: &BaseBranch) -> Result<BranchTips> {
    let _guard = workspace.branches.sync_lock.lock().await;
    let mut branches = workspace.branches.tips(config, of).await?;
    if branches.synced_base == branches.base.commit {
        return Ok(branches);
    }
    let board = workspace.db.read().await?.board(&[])?;
    let is_under_way = board.tasks.open().any(|task| task.kind.follows_base() && task.base_branch == *of);
    let (base, integration) = (branches.base.commit.clone(), branches.integration.commit.clone());
    if is_under_way {
        return Ok(branches);
    }

    let name = &branches.base_name;
    let (integration_ref, synced_ref) = (refs::integration(of), refs::synced_base(of));
    let synced = Update::Set(&synced_ref, &base);
    // Another base branch may be rewritten long after its last task. There is then nothing to ask about.
    let is_idle = *of != BaseBranch::USUAL
        && integration == branches.synced_base
        && board.tasks.open().all(|task| task.base_branch != *of);
    let step =
        if is_idle { SyncStep::FastForward } else { ancestry(&workspace.repo, &branches).await?.next_step() };
    match step {
        SyncStep::UpToDate => workspace.repo.update_refs("base is merged", &[synced]).await?,
        SyncStep::FastForward if branches.integration.checkout.is_some() => {}
        SyncStep::FastForward => {
            let forward = Update::Swap { name: &integration_ref, from: &integration, to: &base };
            workspace.repo.update_refs(&format!("follow {name}"), &[forward, synced]).await?;
            let message = format!("{} followed {name} to {}", of.integration(), base.short());
            workspace.db.note(message).await?;
            branches.integration.commit = base;
        }
        SyncStep::Merge | SyncStep::Escalate
            if board.workspace.base(of).sync_offered.as_ref() == Some(&base) => {}
        step => {
            let fork = branches.synced_base.clone();
            workspace
                .db
                .edit(&[], |board| {
                    board.workspace.base_mut(of).sync_offered = Some(base.clone());
                    if step == SyncStep::Escalate {
                        return create::add_rebuild(board, of, name, &workspace.path);
                    }
                    let objective = format!("Merge your new commits on {name} into {}", of.integration());
                    let change = SystemChange {
                        kind: Kind::Sync(base.clone()),
                        base_branch: of.clone(),
                        objective,
                        base: fork,
                        commit: base,
                    };
                    create::add_system_change(board, change, &workspace.path, |run| {
                        workspace.run_folders.text_of(run)
                    });
                    Ok(())
                })
                .await?;
        }
    }
    Ok(branches)
}

async fn ancestry(repo: &Repo, branches: &BranchTips) -> Result<Ancestry> {
    let (base, integration) = (&branches.base.commit, &branches.integration.commit);
    let mut ancestry = Ancestry {
        base_in_integration: repo.is_ancestor(base, integration).await?,
        integration_in_base: repo.is_ancestor(integration, base).await?,
        base_kept_its_history: repo.is_ancestor(&branches.synced_base, base).await?,
        base_has_all_the_work: false,
    };
    if ancestry.next_step() == SyncStep::Merge {
        ancestry.base_has_all_the_work = repo.already_has(base, &branches.synced_base, integration).await?;
    }
    Ok(ancestry)
}
