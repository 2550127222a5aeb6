//! The actions that start and pause work: queue, dispatch, retry, pause and resume.

use std::collections::BTreeSet;

use api::{Result, State, TaskId, text};

use super::definition::Board;
use super::dependencies::{waiting_edges, with_steps, with_steps_and_prerequisites};
use super::holds;
use super::tasks::Tasks;
use crate::Task;
use crate::graph::Graph;
use crate::lifecycle::{Actor, Move};
use crate::task::Start;

pub(super) fn can_queue(task: &Task) -> bool {
    task.state == State::Backlog && task.start == Start::NotAsked
}

pub(super) fn can_dispatch(task: &Task) -> bool {
    is_before_its_run(task) && !task.start.is_requested()
}

fn is_before_its_run(task: &Task) -> bool {
    matches!(task.state, State::Backlog | State::Blocked | State::Ready)
}

fn all_open(tasks: &Tasks) -> BTreeSet<TaskId> {
    tasks.open().map(|task| task.id).collect()
}

/// Queues one task with its steps, or else every task.
pub(super) fn queue(tasks: &mut Tasks, only: Option<TaskId>) -> Result<String> {
    if let Some(id) = only {
        Move::Queue.check(id, tasks.get(id)?.state, Actor::Engine)?;
    }
    let mut queued = 0;
    for id in only.map_or_else(|| all_open(tasks), |root| with_steps(tasks, root)) {
        if can_queue(tasks.get(id)?) {
            let task = tasks.get_mut(id)?;
            task.start = Start::Queued;
            queued += usize::from(!task.is_parent());
        }
    }
    Ok(format!("Queued {}.", text::count(queued, "task")))
}

/// Requests a run of one task with its steps and prerequisites, or else of every task.
pub(super) fn dispatch(board: &mut Board, only: Option<TaskId>) -> Result<String> {
    let tasks = &mut board.tasks;
    if let Some(task) = only.map(|id| tasks.get(id)).transpose()?.filter(|task| !is_before_its_run(task)) {
        Move::Assign.check(task.id, task.state, Actor::Engine)?;
    }
    holds::release(&mut board.workspace);

    let mut requested = 0;
    let chains = Graph::new(waiting_edges(tasks)).chain_lengths();
    for id in only.map_or_else(|| all_open(tasks), |root| with_steps_and_prerequisites(tasks, root)) {
        if can_dispatch(tasks.get(id)?) {
            let task = tasks.get_mut(id)?;
            task.start.request();
            requested += usize::from(!task.is_parent());
        }
        let chain = chains.get(&id).map_or(0, |&length| length as u32);
        if chain > tasks.get(id)?.links.chain {
            tasks.get_mut(id)?.links.chain = chain;
        }
    }
    Ok(format!("Requested a run of {}.", text::count(requested, "task")))
}

/// Sends a task back to READY with a fresh allowance of attempts.
pub(super) fn run_again<'a>(
    board: &'a mut Board,
    id: TaskId,
    step: Move,
    note: Option<&str>,
) -> Result<&'a mut Task> {
    holds::release(&mut board.workspace);
    let task = board.move_task(id, step, Actor::Person, "Sent back to run again")?;
    task.start.request();
    task.attempts.forgiven = task.attempts.used;
    task.next_run.feedback.extend(note.map(str::to_owned));
    Ok(task)
}

pub(super) fn set_paused(board: &mut Board, paused: bool) -> String {
    let message = if paused { "Paused: running agents finish, and no new one starts." } else { "Resumed." };
    if std::mem::replace(&mut board.workspace.paused, paused) != paused {
        board.events.note(message);
    }
    message.to_owned()
}
