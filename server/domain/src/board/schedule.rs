//! Which tasks start now, and what the others wait for.

use std::cmp::Reverse;

use api::{Result, RunId, State, WaitingOn};

use super::definition::Board;
use super::stacks::Stacks;
use super::tasks::Tasks;
use super::{clashes, holds, loading, merge_queue, restack};
use crate::lifecycle::{Actor, Move};
use crate::task::Runs;
use crate::{BaseBranch, Task, paths};

fn wants_to_start(task: &Task) -> bool {
    task.state == State::Ready && task.start.is_requested() && task.take_over.is_none()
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
pub fn is_needed(tasks: &Tasks, held: &[BaseBranch]) -> bool {
    !loading::in_wrong_lane(tasks).is_empty()
        || tasks.open().any(wants_to_start)
        || merge_queue::members(tasks)
            .any(|task| task.waiting_on.is_some() != held.contains(&task.base_branch))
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
    let mut lockers = Vec::from_iter(board.tasks.open().filter(|task| locks_paths(task)).map(|task| task.id));
    let stacks = Stacks::of(board);
    // New work should start from the user's latest commits, so their merge goes first.
    let follows_base = |task: &&Task| task.kind.is_system() && task.waiting_on.is_none();
    let moving = Vec::from_iter(
        merge_queue::members(&board.tasks).filter(follows_base).map(|task| task.base_branch.clone()),
    );

    let mut launches = Vec::new();
    for id in ready {
        let profiles = profiles_of(board.tasks.get(id)?);
        let limited_until = holds::limited_until(board, &profiles);
        if limited_until != board.tasks.get(id)?.attempts.not_before {
            board.tasks.get_mut(id)?.attempts.not_before = limited_until;
        }
        if board.workspace.work_ahead > 0 {
            clashes::follow_earlier_repairs(&mut board.tasks, &stacks, id)?;
        }
        let task = board.tasks.get(id)?;
        let base =
            if task.is_with_architect() { Some(Vec::new()) } else { stacks.base_for(&board.tasks, task) };
        // A change that is in its base need not merge first.
        let is_in_the_way = |other: &Task| {
            task.base_branch == other.base_branch
                && (paths::overlap(task.scope.paths(), other.scope.paths())
                    || clashes::share_a_contested_file(task, other))
                && !base.iter().flatten().any(|run| run.task == other.id)
        };
        let obstacles = [
            (base.is_none(), WaitingOn::Prerequisites),
            (board.workspace.paused, WaitingOn::Paused),
            (holds::waits_for_base(board, task), WaitingOn::Base),
            (holds::are_out_of_credit(board, &profiles), WaitingOn::Credit),
            (limited_until.is_some(), WaitingOn::RateLimit),
            (lockers.iter().any(|other| is_in_the_way(&board.tasks.loaded[other])), WaitingOn::Paths),
            // A task with more candidates than there are slots starts once every slot is free.
            (
                free < slots_needed(task).min(slots).max(1) || moving.contains(&task.base_branch),
                WaitingOn::Slot,
            ),
        ];
        if let Some((_, obstacle)) = obstacles.into_iter().find(|(applies, _)| *applies) {
            board.tasks.set_waiting_on(id, Some(obstacle));
            continue;
        }

        free = free.saturating_sub(slots_needed(task));
        lockers.push(id);
        let run = RunId { task: id, number: task.runs.count + 1 };
        board.tasks.get_mut(id)?.runs = Runs { count: run.number, lead: Some(run) };
        let task =
            board.move_task(id, Move::Assign, Actor::Engine, format!("Preparing a worktree for {run}"))?;
        restack::put_on(task, base.unwrap_or_default());
        launches.push(run);
    }
    Ok(launches)
}
