//! Makes the commit with which one change enters the integration branch.

use anyhow::Result;
use api::config::{History, HistoryStyle};
use api::{CommitId, Failure, Role, Work};
use domain::{Task, commit_message};
use git::{Merged, User};

use super::job::Job;
use crate::history::messages;

/// `merged` is `work` on top of `parent`. The failure is a message that the repository's hook refuses.
pub(super) async fn make(
    job: &Job,
    user: &User,
    (task, work): (&Task, &Work),
    parent: &CommitId,
    merged: &Merged,
) -> Result<Result<CommitId, Failure>> {
    let (repo, history) = (&job.workspace.repo, &job.config.history);
    let commit = async |second: Option<&CommitId>, message: &str| {
        let parents = Vec::from_iter(std::iter::once(parent).chain(second));
        repo.commit_as(user, &merged.tree, &parents, message).await.map(Ok)
    };
    // A base that was built for this change alone, or has been rewritten, must not come into the history.
    let may_be_parent = merged.shares_history && !user.signs;
    let is_as_released = *history == History::default();
    // It brings in other people's work, so it has no trailer and does not count among the changes to land.
    if let Some(brought_in) = task.kind.sync_commit() {
        let second = if may_be_parent && is_as_released { &work.commit } else { brought_in };
        return commit(merged.shares_history.then_some(second), &task.title).await;
    }

    let runs = job.workspace.db.read().await?.runs(task.id)?;
    if history.style == HistoryStyle::Squash {
        return match messages::checked(repo, &job.config, messages::whole(repo, task, work, &runs).await?)
            .await?
        {
            Ok(message) => commit(None, &message).await,
            Err(refusal) => Ok(Err(refusal)),
        };
    }

    let trailers = messages::trailers(task, work, &runs);
    let is_by_person = runs.iter().any(|run| run.id == work.run && run.role == Role::Person);
    let has_message = messages::written(task, work, &runs).is_some();
    let second = if may_be_parent && (is_by_person || (is_as_released && !has_message)) {
        Some(work.commit.clone())
    } else if task.kind.is_system() && !merged.shares_history {
        None
    } else {
        // Only the merge names the task, so that each task is found once in the log.
        let own_trailers = [&[("Sdlc-Run", work.run.to_string())], &trailers[1..]].concat();
        let message =
            commit_message::with_trailers(&messages::text(repo, task, work, &runs).await?, &own_trailers);
        let message = match messages::checked(repo, &job.config, message).await? {
            Ok(message) => message,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let (tree, base) = if merged.shares_history {
            (repo.tree(&work.commit).await?, &work.base)
        } else {
            (merged.tree.clone(), parent)
        };
        Some(repo.commit_as(user, &tree, &[base], &message).await?)
    };
    commit(
        second.as_ref(),
        &commit_message::with_trailers(&format!("Merge {}: {}", task.id, task.title), &trailers),
    )
    .await
}
