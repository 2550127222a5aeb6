//! Builds the branch of a pull request: one task's steps alone, on the forge's base branch.

use anyhow::{Context, Result};
use api::config::Config;
use api::{CommitId, Failure, FailureCode, TaskId, text};
use domain::{PULL_BRANCH_PREFIX, Task};

use crate::history::messages;
use crate::workspace::Workspace;

pub(super) struct PullBranch {
    pub name: String,
    pub tip: CommitId,
    /// Those that the base lacked, one commit each.
    pub steps: Vec<Task>,
}

/// A step's merge has all of its integration branch behind it, so only its own change is taken.
/// `base_label` is what messages call the base.
pub(super) async fn build(
    Workspace { repo, db, .. }: &Workspace,
    config: &Config,
    task: TaskId,
    base: &CommitId,
    base_label: &str,
) -> Result<Result<PullBranch, Failure>> {
    let tx = db.read().await?;
    let family = tx.families(&[task])?;
    let steps = tx.tasks(family)?;
    let merged = tx.still_merged(steps)?;
    drop(tx);

    let user = repo.user().await?;
    let merges: Vec<_> = merged.iter().filter_map(|step| step.merge.commit()).collect();
    let mut branch = PullBranch { name: String::new(), tip: base.clone(), steps: Vec::new() };
    for merge in repo.in_order(&merges, base).await? {
        let step = merged.iter().find(|it| it.merge.commit() == Some(&merge)).context("No such step")?;
        let before = repo.resolve(&format!("{merge}^1")).await?.context("A merge has no parent")?;
        let applied = repo.merge_onto(&branch.tip, &before, &merge).await?;
        if let Some(files) = applied.conflicts {
            let (id, files) = (step.id, text::list(files));
            let detail = format!(
                "{id} conflicts with {base_label} in {files}. Push the work that it builds on, or replan."
            );
            return Ok(Err(Failure::new(FailureCode::MergeConflict, detail)));
        }
        if applied.tree != repo.tree(&branch.tip).await? {
            let (work, runs) =
                (step.work.as_ref().context("A merged step has no work")?, db.read().await?.runs(step.id)?);
            let message =
                match messages::checked(repo, config, messages::whole(repo, step, work, &runs).await?).await?
                {
                    Ok(message) => message,
                    Err(refusal) => return Ok(Err(refusal)),
                };
            branch.tip = repo.commit_as(&user, &applied.tree, &[&branch.tip], &message).await?;
            branch.name = format!("{PULL_BRANCH_PREFIX}{task}-{}", merge.short());
            branch.steps.push(step.clone());
        }
    }
    if branch.steps.is_empty() {
        return Ok(Err(Failure::new(FailureCode::NoChanges, format!("{base_label} already has all of it."))));
    }
    Ok(Ok(branch))
}
