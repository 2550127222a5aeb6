//! Which tasks start now, and what the others wait for.

use std::cmp::Reverse;

use api::{Result, RunId, State, WaitingOn};

use super::definition::Board;
use super::dependencies::may_start;
use super::tasks::Tasks;
use super::{holds, loading, merge_queue};
use crate::lifecycle::{Actor, Move};
use crate::task::Runs;
use crate::{Task, paths};

fn wants_to_start(task: &Task) -> bool {
    task.state == State::Ready && task.start.is_requested()
}

/// A task locks its paths until it has merged, so that the next task on those paths starts from its result.
fn locks_paths(task: &Task) -> bool {
    task.progress().is_in_flight() && task.state != State::Ready
}

fn slots_needed(task: &Task) -> u32 {
    task.candidates.len().max(1) as u32
}

pub fn slots_in_use(tasks: &Tasks) -> u32 {
    tasks.open().filter(|task| task.state.is_running()).map(slots_needed).sum()
}

/// Whether [`assign`] or [`merge_queue::set_held`] could change a loaded task.
pub fn is_needed(tasks: &Tasks, merges_are_held: bool) -> bool {
    !loading::in_wrong_lane(tasks).is_empty()
        || tasks.open().any(wants_to_start)
        || merge_queue::members(tasks).any(|task| task.waiting_on.is_some() != merges_are_held)
}

/// Assigns what can start, longest chain first, and returns the runs to launch.
pub fn assign(
    board: &mut Board,
    slots: u32,
    profiles_of: impl Fn(&Task) -> Vec<String>,
) -> Result<Vec<RunId>> {
    let mut ready: Vec<_> =
        board.tasks.open().filter(|task| wants_to_start(task)).map(|task| task.id).collect();
    ready.sort_by_key(|id| Reverse(board.tasks.loaded[id].links.chain));

    let mut free = slots.saturating_sub(slots_in_use(&board.tasks));
    let mut locked: Vec<_> = board
        .tasks
        .open()
        .filter(|task| locks_paths(task))
        .flat_map(|task| task.scope.paths().to_vec())
        .collect();
    // New work should start from the user's latest commits, so their merge goes first.
    let base_is_moving =
        merge_queue::members(&board.tasks).any(|task| task.kind.is_system() && task.waiting_on.is_none());

    let mut launches = Vec::new();
    for id in ready {
        let profiles = profiles_of(board.tasks.get(id)?);
        let limited_until = board.workspace.usage_limits.first_free_at(&profiles, board.now);
        if limited_until > board.tasks.get(id)?.attempts.not_before {
            board.tasks.get_mut(id)?.attempts.not_before = limited_until;
        }

        let task = board.tasks.get(id)?;
        let obstacles = [
            (!may_start(&board.tasks, task), WaitingOn::Prerequisites),
            (board.workspace.paused, WaitingOn::Paused),
            (holds::waits_for_base(board, task), WaitingOn::Base),
            (holds::are_out_of_credit(board, &profiles), WaitingOn::Credit),
            (task.attempts.not_before.is_some_and(|time| board.now < time), WaitingOn::RateLimit),
            (paths::overlap(task.scope.paths(), &locked), WaitingOn::Paths),
            // A task with more candidates than there are slots starts once every slot is free.
            (free < slots_needed(task).min(slots).max(1) || base_is_moving, WaitingOn::Slot),
        ];
        if let Some((_, obstacle)) = obstacles.into_iter().find(|(applies, _)| *applies) {
            board.tasks.set_waiting_on(id, Some(obstacle));
            continue;
        }

        free = free.saturating_sub(slots_needed(task));
        locked.extend_from_slice(task.scope.paths());
        let run = RunId { task: id, number: task.runs.count + 1 };
        board.tasks.get_mut(id)?.runs = Runs { count: run.number, lead: Some(run) };
        let task =
            board.move_task(id, Move::Assign, Actor::Engine, format!("Preparing a worktree for {run}"))?;
        task.attempts.not_before = None;
        launches.push(run);
    }
    Ok(launches)
}
