//! Makes the unlanded commits fit to land: on a straight line in the style `squash`, and signed if the user signs.
//!
//! The integration branch keeps its tree, so no gate needs to run again.

use anyhow::{Context, Result};
use api::config::{Config, HistoryStyle};
use api::{CommitId, Error};
use domain::board::merge_queue;
use git::refs::{self, Update};
use git::{CannotSign, Repo, User};

use crate::workspace::{BranchTips, Workspace};

/// `to` is the commit of the integration branch that is to land. Returns the one that now stands for it.
pub(crate) async fn prepare(
    workspace: &Workspace,
    config: &Config,
    tips: &BranchTips,
    to: &CommitId,
) -> Result<CommitId> {
    let (repo, base, old) = (&workspace.repo, &tips.base.commit, &tips.integration.commit);
    let user = repo.user().await?;
    let straight = match config.history.style {
        HistoryStyle::Squash => straighten(repo, &user, base, old).await?,
        HistoryStyle::Merge => None,
    };
    let new = match repo.sign_all(&user, straight.as_ref().unwrap_or(old), &[base]).await {
        Err(error) if error.is::<CannotSign>() => {
            return Err(Error::refused(format!("Nothing landed. {error}.")).into());
        }
        signed => signed?,
    };
    if new == *old {
        return Ok(to.clone());
    }
    replace(workspace, tips, &new).await?;
    if to == old {
        return Ok(new);
    }
    let last = repo.task_merges(to, &[base]).await?.pop().map(|(_, task)| task);
    match repo.task_merges(&new, &[base]).await?.into_iter().find(|(_, task)| Some(*task) == last) {
        Some((commit, _)) if repo.tree(&commit).await? == repo.tree(to).await? => Ok(commit),
        _ => Err(land_again().into()),
    }
}

fn land_again() -> Error {
    Error::refused("More has merged meanwhile, so nothing landed. Land again.")
}

/// The tasks' commits on top of `base`, without the merges that brought the user's commits in. `None` if there is no
/// such merge, or if one of them holds work of its own, such as a resolved conflict.
async fn straighten(repo: &Repo, user: &User, base: &CommitId, tip: &CommitId) -> Result<Option<CommitId>> {
    let (merges, changes) = (repo.merges(tip, base).await?, repo.task_merges(tip, &[base]).await?);
    if merges.is_empty() || changes.iter().any(|(commit, _)| merges.contains(commit)) {
        return Ok(None);
    }
    let mut top = base.clone();
    for (commit, _) in changes {
        let before = repo.resolve(&format!("{commit}^")).await?.context("A commit has no parent")?;
        let applied = repo.merge_onto(&top, &before, &commit).await?;
        if applied.conflicts.is_some() {
            return Ok(None);
        }
        // The base has it already if it went there through a pull request.
        if applied.tree != repo.tree(&top).await? {
            top = repo.commit_as(user, &applied.tree, &[&top], &repo.message(&commit).await?).await?;
        }
    }
    Ok((repo.tree(&top).await? == repo.tree(tip).await?).then_some(top))
}

/// The old commits keep a ref, since a crash before the rows are stored leaves the tasks naming them.
async fn replace(workspace: &Workspace, tips: &BranchTips, new: &CommitId) -> Result<()> {
    let (repo, old) = (&workspace.repo, &tips.integration.commit);
    if tips.integration.checkout.is_some() {
        let detail = format!(
            "{} is checked out, and its commits must be made again. Leave it, then land again.",
            tips.of.integration()
        );
        return Err(Error::refused(detail).into());
    }
    // Recovery looks for the commit of a merge that is not yet recorded.
    let board = workspace.db.read().await?.board(&[])?;
    if board.tasks.open().any(|task| task.base_branch == tips.of && task.merge.has_started()) {
        return Err(land_again().into());
    }
    let (changes, tagged) = (repo.task_merges(new, &[&tips.base.commit]).await?, repo.accepted_tags().await?);
    let name_of = |task| refs::accepted(task, tagged.iter().any(|(known, _)| *known == task));
    let names = Vec::from_iter(changes.iter().map(|&(_, task)| name_of(task)));
    let (branch, saved) = (refs::integration(&tips.of), refs::saved("landing", old.short()));
    let mut updates = vec![Update::Swap { name: &branch, from: old, to: new }, Update::Set(&saved, old)];
    updates.extend(names.iter().zip(&changes).map(|(name, (commit, _))| Update::Set(name, commit)));
    if let Err(error) = repo.update_refs("prepare for landing", &updates).await {
        let has_moved = workspace.branches.integration_tip(&tips.of).await? != *old;
        return Err(if has_moved { land_again().into() } else { error });
    }
    let ids = Vec::from_iter(changes.iter().map(|&(_, task)| task));
    let recorded = workspace.db.edit(&ids, |board| {
        // A task of another data directory has no row here.
        changes
            .into_iter()
            .for_each(|(commit, task)| _ = merge_queue::replace_commit(&mut board.tasks, task, commit));
        Ok(())
    });
    recorded.await
}
