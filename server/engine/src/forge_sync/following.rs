//! Looks at each open pull request, until it is merged or closed.

use anyhow::Result;
use api::{PullReview, PullStatus};
use domain::Task;
use domain::board::pull_chains::{self, Beneath};
use domain::board::{pull_repairs, pull_requests};
use domain::task::{OpenedPull, PullRequest};
use forge::{ForgeError, PullState, PushedCommit};
use git::refs;
use tracing::Instrument;

use super::repairs::{self, Look};
use super::{ended_pulls, pulls};
use crate::workspace::{Connection, Workspace};

/// An error with one does not hold up the others.
pub(super) async fn look_at_all(workspace: &Workspace, connection: &Connection) -> Result<()> {
    let mut outcomes = Vec::new();
    for task in pulls::with_pull_requests(&workspace.db).await? {
        if let Some(PullRequest::Open(pull)) = &task.pull_request {
            outcomes.push(
                look_at(workspace, connection, &task, pull)
                    .instrument(tracing::error_span!("task", id = %task.id))
                    .await,
            );
        }
    }
    outcomes.push(ended_pulls::clean_up(workspace).await);
    outcomes.into_iter().collect()
}

async fn look_at(
    workspace: &Workspace,
    connection: &Connection,
    task: &Task,
    pull: &OpenedPull,
) -> Result<()> {
    let (Workspace { db, repo, .. }, forge, thread) = (workspace, &connection.forge, &pull.thread);
    let PullState { status, base } = match forge.pull(thread).await {
        Err(ForgeError::Gone(_)) => PullState { status: PullStatus::Closed, base: None },
        state => state?,
    };
    if status != PullStatus::Open {
        let related = pull_chains::related(&db.state().await?.forge, task.id);
        return db
            .edit(&related, |board| {
                pull_requests::ended(board, task.id, thread.number, status == PullStatus::Merged)
            })
            .await;
    }
    let config = workspace.config.load()?;
    let base_name = keep_on_chain(
        workspace,
        connection,
        task,
        pull,
        (base, workspace.branches.name_of(&config, &task.base_branch).await?),
    )
    .await?;

    let source = connection.hosted(&connection.repository).await?;
    let head = repo.fetch(&source, &pull.branch, &refs::pushed(&pull.branch)).await?;
    let at = PushedCommit { pull: thread, source: &connection.repository, commit: &head };
    let (checks, reviews) = (forge.checks(at).await?, forge.reviews(thread).await?);
    let shown_checks = Vec::from_iter(checks.iter().map(|check| check.shown.clone()));
    let shown_reviews =
        Vec::from_iter(reviews.iter().map(|it| PullReview { author: it.author.clone(), status: it.status }));
    if (&shown_checks, &shown_reviews) != (&pull.checks, &pull.reviews) {
        db.edit(&[task.id], |board| {
            pull_repairs::show(board, task.id, &pull.branch, shown_checks, shown_reviews)
        })
        .await?;
    }

    let base =
        repo.fetch(&connection.hosted(&thread.repository).await?, &base_name, refs::FOLLOWED_BASE).await?;
    let look = Look {
        workspace,
        connection,
        config,
        task: task.id,
        branch: &pull.branch,
        source,
        at,
        base_name,
        base,
    };
    repairs::go_on(&look, &checks, &reviews).await
}

/// Returns the pull request's base. Once the one before it in its chain has ended, it moves onto what that stood on.
async fn keep_on_chain(
    workspace: &Workspace,
    connection: &Connection,
    task: &Task,
    pull: &OpenedPull,
    (present, usual): (Option<String>, String),
) -> Result<String> {
    let board = pulls::board_for(&workspace.db, task).await?;
    let wanted = match pull_chains::beneath(&board.workspace.forge, &board.tasks, task.id)? {
        Beneath::PullBranch(name) => name,
        Beneath::BaseBranch | Beneath::NotYet => usual,
    };
    match present {
        Some(name) if name != wanted && name.starts_with(domain::PULL_BRANCH_PREFIX) => {
            connection.forge.set_pull_base(&pull.thread, &wanted).await?;
            Ok(wanted)
        }
        // A person may have chosen another base.
        present => Ok(present.unwrap_or(wanted)),
    }
}
