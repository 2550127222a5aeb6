//! Keeps each change on top of the latest version of those beneath it.

use api::{Failure, FailureCode, Result, Run, RunId, State, TaskId, WaitingOn, Work, text};

use super::definition::Board;
use super::dependencies::blocks_dependents;
use super::holds;
use super::stacks::Stacks;
use super::tasks::Tasks;
use crate::Task;
use crate::lifecycle::{Actor, Move};
use crate::task::Stage;

/// Takes the changes that have ended out of every stack. A task that only clashed with one that is stuck or
/// replanned lets go of it.
pub(super) fn forget_ended(tasks: &mut Tasks) {
    for id in Vec::from_iter(tasks.open().filter(|task| task.is_stacked()).map(|task| task.id)) {
        let mut stack = tasks.loaded[&id].stack.clone();
        for run in std::mem::take(&mut stack.on) {
            match tasks.find(run.task).filter(|beneath| beneath.state.is_final()) {
                Some(ended) => stack.is_stale |= ended.state != State::Done || ended.work_run() != Some(run),
                None => stack.on.push(run),
            }
        }
        let is_over = |state: State| state.is_final() || blocks_dependents(state);
        let is_replanned =
            |other| tasks.find(other).is_some_and(|task| task.work.is_none() || task.is_parent());
        stack
            .clashed_with
            .retain(|&other| !tasks.state_of(other).is_some_and(is_over) && !is_replanned(other));
        if tasks.loaded[&id].stack != stack
            && let Ok(task) = tasks.get_mut(id)
        {
            task.stack = stack;
        }
    }
}

/// Records the base of the run that is about to start. Earlier work is merged onto it first.
pub(super) fn put_on(task: &mut Task, base: Vec<RunId>) {
    let is_same = base.len() == task.stack.on.len() && base.iter().all(|run| task.stack.on.contains(run));
    task.next_run.catch_up |= task.work.is_some() && (task.stack.is_stale || !is_same);
    (task.stack.on, task.stack.is_stale, task.stack.unsound_base) = (base, false, Vec::new());
}

/// Sends finished work back to its gates. The job that runs them moves it first.
pub(super) fn begin(board: &mut Board, id: TaskId, why: &str) -> Result<()> {
    let task = board.tasks.get(id)?;
    let offered = task.offered_run();
    board.move_task(id, Move::Restack, Actor::Engine, why)?.review.offered = offered;
    Ok(())
}

/// The changes that the task's work should be moved onto before its gates run, lowest first.
pub fn new_base(board: &Board, id: TaskId) -> Result<Option<Vec<RunId>>> {
    Ok(Stacks::of(board).move_for(&board.tasks, board.tasks.get(id)?))
}

/// Makes `run`, which holds the same change on top of `base`, the task's work.
pub fn moved(board: &mut Board, run: Run, base: Vec<RunId>) -> Result<()> {
    let id = run.id.task;
    Move::Accept.check(id, board.tasks.get(id)?.state, Actor::Engine)?;
    let onto =
        if base.is_empty() { board.tasks.get(id)?.base_branch.integration() } else { text::list(&base) };
    let message = format!("Moved onto {onto} with no agent, as {}", run.id);
    board.events.add(api::EventKind::GatesRan, Some(id), message);
    let task = board.tasks.get_mut(id)?;
    put_on(task, base);
    task.work = run.commit.clone().map(|commit| Work { run: run.id, base: run.base.clone(), commit });
    (task.runs.lead, task.next_run.catch_up, task.stage) = (Some(run.id), false, Stage::AsItsState);
    board.save_run(run);
    Ok(())
}

/// "Nothing to change" was an answer about one base, so it cannot be moved onto another.
pub fn ask_again(board: &mut Board, id: TaskId) -> Result<()> {
    let detail =
        "It had nothing to change, but what it stood on has changed since. So it must be looked at again.";
    let task = board.move_task(id, Move::Revise, Actor::Engine, detail)?;
    (task.failure, task.review.approved, task.review.viewed) =
        (Some(Failure::new(FailureCode::NoChanges, detail)), None, None);
    Ok(())
}

/// The changes of `base` conflict with each other, so the task is not moved onto them.
pub fn avoid_base(tasks: &mut Tasks, id: TaskId, base: Vec<RunId>) -> Result<()> {
    tasks.get_mut(id)?.stack.unsound_base = base;
    Ok(())
}

/// The same, for a task whose agent was about to start.
pub fn wait_for_sound_base(board: &mut Board, id: TaskId, base: Vec<RunId>) -> Result<()> {
    holds::put_off_run(board, id, WaitingOn::Prerequisites)?;
    avoid_base(&mut board.tasks, id, base)
}

/// Whether a running agent builds on a change that will not merge. It is then stopped, and its work is kept.
pub fn has_lost_its_base(tasks: &Tasks, task: &Task) -> bool {
    let is_lost = |&id: &TaskId| matches!(tasks.state_of(id), Some(State::Cancelled | State::Blocked));
    task.state.is_running() && !task.is_with_architect() && task.links.depends_on.iter().any(is_lost)
}
