//! Gates and pushes a task's branch, and opens its pull request.

use anyhow::{Context, Result};
use api::config::Config;
use api::{CommitId, Failure, FailureCode, GateResult};
use domain::Task;
use domain::board::pull_chains::{self, Beneath};
use domain::board::{Board, pull_requests};
use domain::forge::{PullBody, template};
use domain::gate_order::Purpose;
use domain::task::OpenedPull;
use forge::{ForgeError, NewPull, OpenedThread};
use git::{Hosted, Repo, TryLater, refs};
use runner::Stopped;
use tracing::Instrument;

use super::pull_branch::{self, PullBranch};
use crate::workspace::{Connection, Database, Flakes, Workspace};

pub(super) async fn with_pull_requests(db: &Database) -> Result<Vec<Task>> {
    let ids = db.state().await?.forge.pull_requests;
    db.read().await?.tasks(ids)
}

/// With the chain that the task is in.
pub(super) async fn board_for(db: &Database, task: &Task) -> Result<Board> {
    let related = pull_chains::related(&db.state().await?.forge, task.id);
    db.read().await?.board(&related)
}

pub(super) fn is_passing(error: &anyhow::Error) -> bool {
    error.is::<TryLater>()
        || matches!(error.downcast_ref(), Some(ForgeError::Unavailable(_) | ForgeError::Failed(_)))
}

pub(super) async fn open_wanted(workspace: &Workspace, connection: &Connection) -> Result<()> {
    let (db, mut outcome) = (&workspace.db, Ok(()));
    for task in with_pull_requests(db).await?.into_iter().filter(pull_requests::is_opening) {
        let span = tracing::error_span!("task", id = %task.id);
        let failure = match open(workspace, connection, &task).instrument(span).await {
            Ok(None) => continue,
            Ok(Some(failure)) => failure,
            Err(error) if workspace.stopping.is_cancelled() => return Err(error),
            Err(error) if is_passing(&error) => {
                outcome = Err(error);
                continue;
            }
            Err(error) => {
                Failure::new(FailureCode::Internal, format!("{error:#}. Mend the cause, then try again."))
            }
        };
        let version = task.planning.version();
        let related = pull_chains::related(&db.state().await?.forge, task.id);
        db.edit(&related, |board| pull_requests::could_not_open(board, task.id, version, failure)).await?;
    }
    outcome
}

/// Every step can be repeated, so an attempt that was cut off simply runs again.
async fn open(workspace: &Workspace, connection: &Connection, task: &Task) -> Result<Option<Failure>> {
    let (Workspace { repo, db, stopping, .. }, forge) = (workspace, &connection.forge);
    let (config, board) = (workspace.config.load()?, board_for(db, task).await?);
    let base_name = match pull_chains::beneath(&board.workspace.forge, &board.tasks, task.id)? {
        Beneath::BaseBranch => workspace.branches.name_of(&config, &task.base_branch).await?,
        Beneath::PullBranch(name) => name,
        Beneath::Missing => return Ok(None),
    };
    let fetch = async {
        repo.fetch(&connection.hosted(&connection.upstream).await?, &base_name, refs::FETCHED_BASE).await
    };
    let base = stopping.run_until_cancelled(fetch).await.ok_or(Stopped)??;
    let base_label = format!("{}'s {base_name}", forge.name());
    let branch = match pull_branch::build(workspace, &config, task.id, &base, &base_label).await? {
        Ok(branch) => branch,
        Err(failure) => return Ok(Some(failure)),
    };
    // Each pull request of a chain needs the branch before it as its base, and a fork's branch cannot be one.
    let wants_chain = config.pull_requests.chain || board.workspace.forge.chains.contains_key(&task.id);
    if wants_chain && task.is_parent() && !connection.is_fork() {
        let steps = Vec::from_iter(branch.steps.iter().map(|step| step.id));
        let (related, version) = ([&[task.id], &steps[..]].concat(), task.planning.version());
        return db
            .edit(&related, |board| pull_chains::begin(board, task.id, version, steps))
            .await
            .map(|()| None);
    }
    let gates = match run_gates(workspace, &config, &branch).await? {
        Ok(results) => results,
        Err(failure) => {
            let detail = format!("Its steps alone do not pass on {base_label}. {}", failure.detail);
            return Ok(Some(Failure { detail, ..failure }));
        }
    };

    let body = describe(workspace, connection, &board, task, (&base, &branch), &gates).await?;
    let title = if task.is_parent() { task.title.clone() } else { repo.subject(&branch.tip).await? };
    let publish = async {
        let name = push(repo, &connection.hosted(&connection.repository).await?, &base, &branch).await?;
        let pull = NewPull {
            title: &title,
            body: &body,
            source: &connection.repository,
            branch: &name,
            base: &base_name,
        };
        anyhow::Ok((forge.open_pull_request(&connection.upstream, pull).await?, name))
    };
    let (OpenedThread { thread, updated_at }, name) =
        stopping.run_until_cancelled(publish).await.ok_or(Stopped)??;

    let tx = db.write().await?;
    let mut board = tx.board(&[task.id])?;
    tx.put_thread(&forge.sequence_of(&thread), thread.number, task.id, &updated_at)?;
    board.workspace.forge.read_comments_from(&updated_at);
    pull_requests::opened(&mut board, task.id, task.planning.version(), OpenedPull::new(thread, name))?;
    db.store(tx, board).await.map(|()| None)
}

async fn run_gates(
    workspace: &Workspace,
    config: &Config,
    branch: &PullBranch,
) -> Result<Result<Vec<GateResult>, Failure>> {
    let run = branch.steps.last().and_then(Task::work_run).context("A merged step has no run")?;
    let job = workspace.gates.job(config, &branch.tip, workspace.run_folders.of(run), Purpose::PullRequest);
    let report = workspace.gates.run_unless_passed(job, config, Flakes::USUAL, &workspace.stopping).await?;
    Ok(report.failure.map_or(Ok(report.results), Err))
}

/// Returns the name that the branch got. One of that name with other files, which a person may have pushed to, stays.
async fn push(repo: &Repo, to: &Hosted, base: &CommitId, branch: &PullBranch) -> Result<String> {
    let (mut name, mut tries) = (branch.name.clone(), 1);
    while repo.has_remote_branch(to, &name).await? {
        let there = repo.fetch(to, &name, &refs::pushed(&name)).await?;
        if repo.tree(&there).await? == repo.tree(&branch.tip).await? {
            return Ok(name);
        }
        tries += 1;
        name = format!("{}-{tries}", branch.name);
    }
    let signed = repo.sign_all(&repo.user().await?, &branch.tip, &[base]).await?;
    repo.push(to, base, &signed, &name).await.map(|()| name)
}

async fn describe(
    workspace: &Workspace,
    connection: &Connection,
    board: &Board,
    task: &Task,
    (base, branch): (&CommitId, &PullBranch),
    gates: &[GateResult],
) -> Result<String> {
    let template = match template::find(&workspace.repo.paths(base).await?) {
        Some(path) => workspace.repo.file_text(base, path).await?,
        None => String::new(),
    };
    let ends_chain =
        board.workspace.forge.chain_with(task.id).filter(|(_, steps)| steps.last() == Some(&task.id));
    let issue = board.tasks.get(ends_chain.map_or(task.id, |(plan, _)| plan))?.origin.issue();
    let closes =
        issue.map(|issue| format!("{}{issue}", if connection.is_fork() { &issue.repository } else { "" }));
    let (tx, mut steps) = (workspace.db.read().await?, Vec::new());
    for step in &branch.steps {
        let proof = if let Some(run) = step.work_run() { tx.run(run)?.proof } else { None };
        steps.push((step.clone(), proof));
    }
    Ok(PullBody { task, closes, template: &template, steps: &steps, gates }.markdown())
}
