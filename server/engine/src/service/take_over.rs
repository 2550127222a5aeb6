//! Gives a person a worktree for a task, and takes their work back.

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use api::config::Config;
use api::{
    Action, ActionOutcome, ChangedTask, Error, Result, Role, Run, RunId, RunStatus, TakenWorktree, TaskId,
    text,
};
use domain::agents::Launch;
use domain::board::{Board, progress, take_over};
use domain::{Task, left_out};
use runner::{Reuse, RunCommit, TakeOverJob};
use tracing::Instrument;

use crate::pipeline::starting_point;
use crate::shared::Mode;
use crate::workspace::Workspace;

/// Goes on to its end even if the caller leaves.
pub(super) async fn take(
    workspace: &Arc<Workspace>,
    id: TaskId,
    candidate: Option<RunId>,
) -> Result<ActionOutcome> {
    let (background, span, workspace) =
        (workspace.shared.background.clone(), workspace.span.clone(), workspace.clone());
    let taken = async move {
        let _turn = workspace.take_over_turn(id).await;
        let (config, worktree) = (workspace.config.load()?, worktree_in_use(&workspace, id).await?);
        let worktree = if let Some(worktree) = worktree {
            worktree
        } else {
            prepare(&workspace, &config, id, candidate).await?
        };
        let resume = worktree
            .resume_command
            .iter()
            .map(|command| format!("To go on with its agent's session: {command}"));
        let opening =
            format!("{id} is yours, in {}. When you are done, run `sdlc hand-back {id}`.", worktree.path);
        let message = Vec::from_iter([opening].into_iter().chain(resume).chain(worktree.warnings)).join("\n");
        let changed = vec![ChangedTask { id, state: workspace.db.read().await?.task(id)?.state }];
        Ok(ActionOutcome { message, changed, path: Some(worktree.path), ..ActionOutcome::default() })
    };
    background.spawn(taken.instrument(span)).await.context("The take-over failed")?
}

async fn worktree_in_use(workspace: &Workspace, id: TaskId) -> Result<Option<TakenWorktree>> {
    let task = workspace.db.read().await?.task(id)?;
    Ok(take_over::worktree_of(&task).ok().filter(|worktree| Path::new(&worktree.path).is_dir()).cloned())
}

async fn prepare(
    workspace: &Workspace,
    config: &Config,
    id: TaskId,
    candidate: Option<RunId>,
) -> Result<TakenWorktree> {
    if workspace.shared.mode != Mode::Schedule && has_running_run(workspace, id).await? {
        let detail = format!(
            "A run of {id} was cut off, and its work is not saved yet. Start `sdlc serve`, and try again."
        );
        return Err(Error::refused(detail));
    }
    workspace.db.edit(&[id], |board| take_over::begin(board, id)).await?;
    await_end_of_jobs(workspace, id).await?;
    let task = workspace.db.edit(&[id], |board| take_over::choose_start(board, id, candidate)).await?;
    let start = starting_point::for_person(workspace, &task).await?;
    let session = last_session(workspace, &task).await?;
    let job = TakeOverJob {
        key: format!("{id} {}", task.take_over.as_ref().map_or(0, |taken| taken.since)),
        start: start.commit,
        preparation: config.into(),
        reuse: Reuse { unfinished: vec![id], ..Reuse::up_to(u32::MAX, config) },
        wanted: session.as_ref().and_then(|run| Some(run.session.as_ref()?.worktree.clone())),
    };
    let wanted = job.wanted.clone();
    let (dir, failure) = workspace.executor.take_over(job).await?;
    let (path, is_in_place) = (dir.display().to_string(), wanted.as_ref().map(|name| dir.ends_with(name)));
    let resume_command = session.filter(|_| is_in_place == Some(true)).and_then(|run| {
        Some(Launch::of(config, run.profile.as_deref()?).preset()?.resume_command(&path, &run.session?.id))
    });
    let warnings = [
        (!start.conflicts.is_empty())
            .then(|| format!("Resolve the conflict markers in {}.", text::list(&start.conflicts))),
        failure.map(|failure| format!("Setup failed, so run it yourself. {}", failure.detail)),
        (is_in_place == Some(false))
            .then(|| "The agent's session cannot be resumed, since its worktree is in use.".to_owned()),
    ];
    let worktree = TakenWorktree {
        path,
        base: start.base,
        resume_command,
        warnings: warnings.into_iter().flatten().collect(),
    };
    let record = |board: &mut Board| {
        progress::hand_over_conflicts(&mut board.tasks, id, start.conflicts)?;
        take_over::record_worktree(board, id, worktree.clone())
    };
    workspace.db.edit(&[id], record).await?;
    Ok(worktree)
}

async fn has_running_run(workspace: &Workspace, id: TaskId) -> Result<bool> {
    Ok(workspace.db.read().await?.runs(id)?.iter().any(|run| run.status == RunStatus::Running))
}

/// The scheduler stops the jobs of a task that is taken over. Once they have ended, the agent's work is saved.
async fn await_end_of_jobs(workspace: &Workspace, id: TaskId) -> Result<()> {
    if workspace.shared.mode == Mode::RecordOnly {
        return Ok(());
    }
    let mut busy = workspace.tasks_with_jobs.subscribe();
    workspace.db.wake_scheduler.notify_one();
    loop {
        let ticked = workspace.stopping.run_until_cancelled(busy.changed()).await;
        ticked
            .ok_or_else(|| {
                Error::refused("The server is stopping. Take the task over again once it is back.")
            })?
            .ok();
        let has_job = busy.borrow_and_update().contains(&id);
        if !has_job && !has_running_run(workspace, id).await? {
            return Ok(());
        }
    }
}

/// The newest run on this machine in which the agent of the task's work had a session.
async fn last_session(workspace: &Workspace, task: &Task) -> Result<Option<Run>> {
    let runs = workspace.db.read().await?.runs(task.id)?;
    let is_of_work =
        |run: &Run| run.role == Role::Worker && (run.candidate.is_none() || Some(run.id) == task.work_run());
    Ok(runs
        .into_iter()
        .rfind(|run| is_of_work(run) && run.session.is_some())
        .filter(|run| run.worker.is_none()))
}

pub(super) async fn hand_back(workspace: &Workspace, action: &Action) -> Result<ActionOutcome> {
    let id = action.task()?;
    let _turn = workspace.take_over_turn(id).await;
    let task = workspace.db.read().await?.task(id)?;
    let TakenWorktree { path, base, .. } = take_over::worktree_of(&task)?.clone();
    if !Path::new(&path).is_dir() {
        return Err(Error::refused(format!("{path} is gone. Run `sdlc take {id}` for a new worktree.")));
    }
    let run = workspace.db.edit(&[id], |board| progress::next_run_id(&mut board.tasks, id)).await?;
    let result = RunCommit {
        run,
        parents: std::iter::once(&base).chain(task.kind.sync_commit()).cloned().collect(),
        message: format!("{}\n\nSdlc-Run: {run}", task.title),
        artifacts: workspace.run_folders.of(run),
    };
    let (commit, left_out) = runner::save_taken(&workspace.repo, Path::new(&path), result).await?;
    let run = Run {
        warnings: left_out.iter().map(left_out::warning).collect(),
        left_out,
        ..crate::person_commits::new_run(workspace, run, (base, commit.clone()), action.person.as_deref())
            .await?
    };
    let tx = workspace.db.write().await?;
    let mut board = tx.board(&[id])?;
    let message = take_over::hand_back(&mut board, run, action.note_to_pass_on())?;
    let outcome = workspace.db.store_action(tx, board, message).await?;

    workspace.repo.point_task_branch(id, &commit).await?;
    runner::release_taken(&workspace.repo, Path::new(&path)).await?;
    Ok(outcome)
}
