//! A commit that a person makes on a task's branch. It becomes a run of the task, and is gated like any other.

use api::{CommitId, Result, Role, Run, RunId, RunStatus, State, TaskId, Work};

use super::definition::Board;
use super::progress;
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
    board.tasks.get_mut(id)?.runs.lead = Some(run);
    let message = format!("A person committed on sdlc/task/{id}. That is now the run {run}");
    let task = board.move_task(id, Move::TakeCommit, Actor::Person, message)?;
    task.work = Some(Work { run, base: base.clone(), commit: commit.clone() });
    (task.needs_approval, task.failure, task.candidates) = (true, None, Vec::new());
    task.attempts.forgiven = task.attempts.used;
    (task.review.approved, task.review.viewed) = (None, None);
    task.stack.is_stale |= task.next_run.catch_up && task.is_stacked();
    let started = Run::new(run, Role::Person, base, board.now, artifacts_dir(run));
    Ok(Run { status: RunStatus::Completed, commit: Some(commit), ..started })
}
