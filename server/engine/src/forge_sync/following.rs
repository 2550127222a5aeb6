//! Looks at each open pull request, until it is merged or closed.

use super::refusals::Refusals;
use anyhow::Result;
use api::{PullReview, PullStatus, State};
use domain::Task;
use domain::board::pull_chains::{self, Beneath};
use domain::board::{Board, pull_repairs, pull_requests};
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
    let fetched = async {
        let source = connection.hosted(&connection.repository).await?;
        anyhow::Ok((repo.fetch(&source, &pull.branch, &refs::pushed(&pull.branch)).await?, source))
    };
    // One that has ended may have lost its branch. If not, the next of its chain needs its last commit.
    let (fetched, board) = (fetched.await, pulls::board_for(db, task).await?);
    let related = pull_chains::related(&board.workspace.forge, task.id);
    if status != PullStatus::Open {
        return db
            .edit(&related, |board| {
                pull_requests::ended(board, task.id, thread.number, status == PullStatus::Merged)
            })
            .await;
    }
    let ((head, source), config) = (fetched?, workspace.config.load()?);
    let usual = workspace.branches.name_of(&config, &task.base_branch).await?;
    let base_name = keep_on_chain(connection, &board, (task, pull), base, usual).await?;

    let (at, refusals) =
        (PushedCommit { pull: thread, source: &connection.repository, commit: &head }, Refusals::default());
    let (checks, reviews) =
        (refusals.note(forge.checks(at).await)?, refusals.note(forge.reviews(thread).await)?);
    let shown_checks = Vec::from_iter(checks.iter().map(|check| check.shown.clone()));
    let shown_reviews =
        Vec::from_iter(reviews.iter().map(|it| PullReview { author: it.author.clone(), status: it.status }));
    if (&shown_checks, &shown_reviews) != (&pull.checks, &pull.reviews)
        || !board.workspace.forge.followed.contains_key(&pull.branch)
    {
        db.edit(&[task.id], |board| {
            pull_repairs::show(board, task.id, &pull.branch, shown_checks, shown_reviews)
        })
        .await?;
    }
    if related.iter().any(|&id| board.tasks.get(id).is_ok_and(|it| it.state == State::Cancelled)) {
        return db.edit(&[], |board| pull_repairs::cancel_all(board, &pull.branch).map(drop)).await;
    }

    let base =
        repo.fetch(&connection.hosted(&thread.repository).await?, &base_name, refs::FOLLOWED_BASE).await?;
    let branch_before = pull_chains::branch_before(&board.workspace.forge, &board.tasks, task.id);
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
        branch_before,
        refusals,
    };
    repairs::go_on(&look, &checks, &reviews).await?;
    look.refusals.into_result()
}

/// Returns the pull request's base. Once the one before it in its chain has merged, it moves onto what that stood on.
async fn keep_on_chain(
    connection: &Connection,
    board: &Board,
    (task, pull): (&Task, &OpenedPull),
    present: Option<String>,
    usual: String,
) -> Result<String> {
    let (forge, present) = (&board.workspace.forge, present.unwrap_or_else(|| usual.clone()));
    // A person may have chosen another base.
    let is_ours = forge.chain_with(task.id).is_some() && present.starts_with(domain::PULL_BRANCH_PREFIX);
    let wanted = match pull_chains::beneath(forge, &board.tasks, task.id)? {
        Beneath::PullBranch(name) if is_ours => name,
        Beneath::BaseBranch if is_ours => usual,
        _ => return Ok(present),
    };
    if wanted != present {
        connection.forge.set_pull_base(&pull.thread, &wanted).await?;
    }
    Ok(wanted)
}
