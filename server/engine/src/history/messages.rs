//! Finds the message of a change's commit, and has the repository's hook check it.

use anyhow::Result;
use api::config::Config;
use api::{Failure, FailureCode, Role, Run, Work};
use domain::task::Kind;
use domain::{Task, commit_message};
use git::Repo;

/// The runs whose agents wrote `work`, the newest first. Other candidates are not among them.
fn writers<'a>(work: &'a Work, runs: &'a [Run]) -> impl Iterator<Item = &'a Run> {
    let earlier = runs.iter().rev().filter(|run| run.role == Role::Worker && run.id <= work.run);
    let picked = runs.iter().find(|run| run.id == work.run).map(|run| run.written_by.unwrap_or(run.id));
    earlier.filter(move |run| run.candidate.is_none() || Some(run.id) == picked)
}

/// What the reviewer wrote, or else the agent.
pub(crate) fn written(task: &Task, work: &Work, runs: &[Run]) -> Option<String> {
    task.review
        .commit_message
        .clone()
        .or_else(|| writers(work, runs).find_map(|run| run.commit_message.clone()))
}

/// Without its trailers.
pub(crate) async fn text(repo: &Repo, task: &Task, work: &Work, runs: &[Run]) -> Result<String> {
    let original =
        match runs.first().and_then(|first| first.commit.as_ref()).filter(|_| task.kind == Kind::Reapply) {
            Some(commit) => commit_message::clean(&repo.message(commit).await?),
            None => None,
        };
    Ok(match written(task, work, runs).or(original) {
        Some(message) => message,
        None => commit_message::from_title(task, &repo.recent_subjects(&work.base).await?),
    })
}

/// The task's own trailer comes first.
pub(crate) fn trailers(task: &Task, work: &Work, runs: &[Run]) -> Vec<(&'static str, String)> {
    let writer = writers(work, runs).next();
    let all = [
        (commit_message::TASK_TRAILER, Some(task.id.to_string())),
        ("Sdlc-Agent", writer.and_then(|run| run.profile.clone())),
        ("Sdlc-Model", writer.and_then(|run| run.model.clone())),
        ("Sdlc-Approved-By", commit_message::approved_by(task)),
    ];
    all.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

pub(crate) async fn whole(repo: &Repo, task: &Task, work: &Work, runs: &[Run]) -> Result<String> {
    Ok(commit_message::with_trailers(&text(repo, task, work, runs).await?, &trailers(task, work, runs)))
}

/// With `history.checkMessage`, the hook may refuse the message, or add to it as Gerrit's does.
pub(crate) async fn checked(
    repo: &Repo,
    config: &Config,
    message: String,
) -> Result<Result<String, Failure>> {
    if !config.history.check_message {
        return Ok(Ok(message));
    }
    Ok(match repo.check_message(&message).await? {
        // Recovery finds a merge by its trailer, so an edit that takes ours out of the last paragraph is dropped.
        Ok(edited) => {
            let last_paragraph = edited.rsplit("\n\n").next().unwrap_or_default();
            let mut ours = message.lines().filter(|line| line.starts_with(commit_message::TASK_TRAILER));
            Ok(if ours.all(|line| last_paragraph.lines().any(|kept| kept == line)) {
                edited
            } else {
                message
            })
        }
        Err(said) => {
            let subject = message.lines().next().unwrap_or_default();
            let detail = format!(
                "The repository's commit-msg hook refuses the message \"{subject}\". Write another one."
            );
            Err(Failure::new(FailureCode::MessageRefused, detail).with_evidence(api::text::cut(&said, 4000)))
        }
    })
}
