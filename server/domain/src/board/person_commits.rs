//! A commit that a person makes, on a task's branch or in its diff. It becomes a run, and is gated like any other.

use api::{CommitId, Error, Result, Role, Run, RunId, RunStatus, State, TaskId, Work, is_offered};

use super::definition::Board;
use super::{candidates, progress};
use crate::Task;
use crate::lifecycle::{Actor, Move};

/// Whether the task waits for a person, and so would take their commit now. A merge looks for one by itself.
pub fn is_awaited(task: &Task) -> bool {
    let is_waiting =
        task.progress().is_waiting_change() || matches!(task.state, State::Failed | State::Escalated);
    is_waiting && task.work.is_some() && !task.is_parent() && !task.spec.is_report()
}

/// Adds the run, whose change is from `base` to `commit`, and sends the task to its gates.
pub fn take(
    board: &mut Board,
    id: TaskId,
    (base, commit): (CommitId, CommitId),
    artifacts_dir: impl FnOnce(RunId) -> String,
) -> Result<Run> {
    let run = progress::next_run_id(&mut board.tasks, id)?;
    let started = Run::new(run, Role::Person, base, board.now, artifacts_dir(run));
    let run = Run { status: RunStatus::Completed, commit: Some(commit), ..started };
    let message = format!("A person committed on sdlc/task/{id}. That is now the run {}", run.id);
    require_new_verdict(make_it_the_work(board, &run, Move::TakeCommit, &message)?);
    Ok(run)
}

/// Refuses an edit in the diff unless `commit` is what waits for a verdict. Returns that work.
pub fn work_to_edit(task: &Task, commit: &CommitId) -> Result<Work> {
    let is_waiting =
        task.progress().is_waiting_change() && is_offered(task.work.as_ref(), &task.candidates, commit);
    let work = candidates::finished_work(task).into_iter().find(|work| is_waiting && work.commit == *commit);
    work.filter(|_| !task.spec.is_report()).ok_or_else(|| {
        Error::refused(format!("That commit does not wait for review any more. Open {} again.", task.id))
    })
}

/// Makes `run`, which is `edited` with a reviewer's edit, the task's work. Returns what to tell them.
pub fn take_edit(board: &mut Board, edited: &CommitId, run: Run, path: &str) -> Result<String> {
    work_to_edit(board.tasks.get(run.id.task)?, edited)?;
    let message = format!(
        "{} edited {path}. That is now the run {}",
        run.person.as_deref().unwrap_or("A person"),
        run.id
    );
    let task = make_it_the_work(board, &run, Move::TakeCommit, &message)?;
    require_new_verdict(task);
    board.save_run(run);
    Ok(format!("{message}, which waits for a verdict once its gates have passed."))
}

pub(super) fn make_it_the_work<'a>(
    board: &'a mut Board,
    run: &Run,
    step: Move,
    message: &str,
) -> Result<&'a mut Task> {
    board.tasks.get_mut(run.id.task)?.runs.lead = Some(run.id);
    let task = board.move_task(run.id.task, step, Actor::Person, message)?;
    task.work = run.commit.clone().map(|commit| Work { run: run.id, base: run.base.clone(), commit });
    (task.failure, task.candidates) = (None, Vec::new());
    task.attempts.forgiven = task.attempts.used;
    task.stack.is_stale |= task.next_run.catch_up && task.is_stacked();
    Ok(task)
}

fn require_new_verdict(task: &mut Task) {
    (task.needs_approval, task.review.approved, task.review.viewed) = (true, None, None);
}
