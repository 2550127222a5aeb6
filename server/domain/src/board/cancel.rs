//! Cancelling a task with its steps.

use api::{Error, Result, TaskId, text};

use super::definition::Board;
use super::dependencies::with_steps;
use super::pull_requests;
use crate::lifecycle::{Actor, Move};

pub(super) fn cancel(board: &mut Board, id: TaskId) -> Result<String> {
    let task = board.tasks.get(id)?;
    Move::Cancel.check(id, task.state, Actor::Person)?;
    if task.merge.has_started() {
        return Err(Error::refused(format!(
            "{id} is being written to {}, so it is too late to cancel.",
            task.base_branch.integration()
        )));
    }

    let mut cancelled = with_steps(&board.tasks, id);
    cancelled.retain(|step| !board.tasks.loaded[step].merge.has_started());
    for &task in &cancelled {
        board.move_task(task, Move::Cancel, Actor::Person, "Cancelled")?;
        pull_requests::abandon_if_opening(board, task)?;
    }
    let taken =
        cancelled.iter().filter_map(|id| board.tasks.loaded[id].take_over.as_ref()?.worktree.as_ref());
    let kept = String::from_iter(taken.map(|worktree| format!(" Your files stay in {}.", worktree.path)));
    Ok(format!("Cancelled {}.{kept}", text::list(cancelled)))
}
