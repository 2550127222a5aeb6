//! Gates and pushes a task's branch, opens its pull request, and records when that is merged or closed.

use anyhow::{Context, Result};
use api::{Failure, FailureCode, PullStatus};
use domain::Task;
use domain::board::pull_requests;
use domain::forge::pull_body;
use domain::task::OpenedPull;
use forge::{Forge, ForgeError, NewPull, OpenedThread};
use runner::Stopped;
use tracing::Instrument;

use super::pull_branch;
use super::pull_branch::PullBranch;
use crate::workspace::{Database, Flakes, Workspace};

async fn with_pull_requests(db: &Database) -> Result<Vec<Task>> {
    let ids = db.state().await?.forge.pull_requests;
    db.read().await?.tasks(ids).await
}

pub(super) async fn record_ended(db: &Database, forge: &dyn Forge) -> Result<()> {
    let mut outcome = Ok(());
    for task in with_pull_requests(db).await? {
        let Some(OpenedPull { thread, .. }) = task.pull_request.as_ref().and_then(|pull| pull.opened())
        else {
            continue;
        };
        let is_merged = match forge.pull_status(thread).await {
            Ok(PullStatus::Open) => continue,
            Ok(status) => status == PullStatus::Merged,
            Err(ForgeError::Gone(_)) => false,
            Err(error) => {
                outcome = Err(error.into());
                continue;
            }
        };
        db.edit(&[task.id], |board| pull_requests::ended(board, task.id, thread.number, is_merged)).await?;
    }
    outcome
}

pub(super) async fn open_wanted(workspace: &Workspace, forge: &dyn Forge) -> Result<()> {
    let db = &workspace.db;
    let Some(repository) = db.state().await?.forge.repository else { return Ok(()) };
    for task in with_pull_requests(db).await?.into_iter().filter(pull_requests::is_opening) {
        let span = tracing::error_span!("task", id = %task.id);
        let failure = match open(workspace, forge, &repository, &task).instrument(span).await {
            Ok(None) => continue,
            Ok(Some(failure)) => failure,
            Err(error) if workspace.stopping.is_cancelled() || is_unavailable(&error) => return Err(error),
            Err(error) => {
                Failure::new(FailureCode::Internal, format!("{error:#}. Mend the cause, then try again."))
            }
        };
        let version = task.planning.version();
        db.edit(&[task.id], |board| pull_requests::could_not_open(board, task.id, version, failure)).await?;
    }
    Ok(())
}

fn is_unavailable(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(ForgeError::Unavailable(_)))
}

/// Every step can be repeated, so an attempt that was cut off simply runs again.
async fn open(
    workspace: &Workspace,
    forge: &dyn Forge,
    repository: &str,
    task: &Task,
) -> Result<Option<Failure>> {
    let Workspace { repo, db, gates, stopping, .. } = workspace;
    let (config, credential) = (workspace.config.load()?, forge.credential());
    let base_name = workspace.branches.tips(&config).await?.base_name;
    let fetch = async {
        let url = forge.clone_url(repository).await?;
        anyhow::Ok((repo.fetch(&url, &base_name, &credential).await?, url))
    };
    let (base, url) = stopping.run_until_cancelled(fetch).await.ok_or(Stopped)??;
    let base_label = format!("{}'s {base_name}", forge.name());
    let PullBranch { name, tip, steps } =
        match pull_branch::build(repo, db, task.id, base, &base_label).await? {
            Ok(branch) => branch,
            Err(failure) => return Ok(Some(failure)),
        };

    let run = steps.last().and_then(|step| step.work.as_ref()).context("A merged step has no run")?.run;
    let job = gates.job(&config, &tip, workspace.run_folders.of(run), "pull-request");
    let report = gates.run_unless_passed(job, &config, Flakes::USUAL, stopping).await?;
    if let Some(failure) = report.failure {
        let detail = format!("Its steps alone do not pass on {base_label}. {}", failure.detail);
        return Ok(Some(Failure { detail, ..failure }));
    }

    let body = pull_body(task, &with_proofs(db, steps).await?, &report.results);
    let publish = async {
        repo.push(&url, &tip, &name, &credential).await?;
        let pull = NewPull { title: &task.title, body: &body, branch: &name, base: &base_name };
        anyhow::Ok(forge.open_pull_request(repository, pull).await?)
    };
    let OpenedThread { thread, updated_at } =
        stopping.run_until_cancelled(publish).await.ok_or(Stopped)??;

    let mut tx = db.write().await?;
    let mut board = tx.board(&[task.id]).await?;
    tx.put_thread(&thread, task.id, &updated_at).await?;
    board.workspace.forge.read_comments_from(&updated_at);
    pull_requests::opened(&mut board, task.id, task.planning.version(), OpenedPull { thread, branch: name })?;
    db.store(tx, board).await.map(|()| None)
}

async fn with_proofs(db: &Database, steps: Vec<Task>) -> Result<Vec<(Task, Option<api::Proof>)>> {
    let (mut tx, mut proven) = (db.read().await?, Vec::new());
    for step in steps {
        let proof = match &step.work {
            Some(work) => tx.run(work.run).await?.proof,
            None => None,
        };
        proven.push((step, proof));
    }
    Ok(proven)
}
