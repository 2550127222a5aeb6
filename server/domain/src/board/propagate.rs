//! The moves that follow from other tasks' states, made after every change.

use std::collections::BTreeMap;

use api::{EscalationKind, Result, State, TaskId, WaitingOn, text};

use super::definition::Board;
use super::dependencies::{blocker, prerequisites_are_done};
use super::stacks::Stacks;
use super::tasks::{StepCounts, Tasks};
use super::{pull_requests, restack, verification};
use crate::Task;
use crate::lifecycle::{Actor, Move};
use crate::task::{Stage, Start};

/// Goes on until no loaded task moves.
pub(super) fn run(board: &mut Board) {
    loop {
        let before = position(board);
        restack::forget_ended(&mut board.tasks);
        let stacks = Stacks::of(board);
        let steps = step_counts(&board.tasks, &stacks);
        for id in Vec::from_iter(board.tasks.open().map(|task| task.id)) {
            let task = &board.tasks.loaded[&id];
            let updated = match task.state {
                State::Backlog | State::Blocked if task.is_parent() => {
                    update_parent(board, id, steps.get(&id).copied().unwrap_or_default())
                }
                State::Backlog | State::Blocked | State::Ready => update_unstarted(board, &stacks, id),
                State::Verifying | State::Accepted | State::Merging => update_written(board, &stacks, id),
                _ => Ok(()),
            };
            updated.expect("each move is chosen from the state that it is legal in");
        }
        if position(board) == before {
            return;
        }
    }
}

/// Changes with every move, and when a parent becomes proven or stops being so.
fn position(board: &Board) -> (usize, Vec<TaskId>) {
    let proven = board.tasks.open().filter(|task| task.is_parent() && task.is_proven());
    (board.events.added.len(), proven.map(|task| task.id).collect())
}

fn step_counts(tasks: &Tasks, stacks: &Stacks) -> BTreeMap<TaskId, StepCounts> {
    let mut counts = tasks.unloaded.steps.clone();
    for step in tasks.all().filter(|task| task.planning.earlier_plan.is_none()) {
        let Some(parent) = step.links.parent else { continue };
        let counts = counts.entry(parent).or_default();
        counts.open += usize::from(!step.state.is_final());
        counts.proven += usize::from(stacks.is_current(step.id) || (step.is_parent() && step.is_proven()));
        counts.cancelled += usize::from(step.state == State::Cancelled);
    }
    counts
}

fn block(board: &mut Board, id: TaskId, (other, state): (TaskId, State)) -> Result<()> {
    let message = format!("Blocked by {other} ({})", state.label().to_lowercase());
    board.move_task(id, Move::Block, Actor::Engine, message).map(drop)
}

fn update_unstarted(board: &mut Board, stacks: &Stacks, id: TaskId) -> Result<()> {
    let task = board.tasks.get(id)?;
    let can_start = || stacks.may_start(&board.tasks, task);
    match (task.state, blocker(&board.tasks, task)) {
        (State::Ready, Some(blocker)) if !task.is_with_architect() => block(board, id, blocker)?,
        (State::Ready, _) if task.take_over.is_some() => {
            board.tasks.set_waiting_on(id, Some(WaitingOn::HandBack))
        }
        (State::Ready, _) if task.waiting_on == Some(WaitingOn::Prerequisites) && can_start() => {
            board.tasks.set_waiting_on(id, None);
        }
        (State::Ready, _) => {}
        (State::Backlog, Some(blocker)) => block(board, id, blocker)?,
        (State::Blocked, None) => {
            board.move_task(id, Move::Unblock, Actor::Engine, "No longer blocked").map(drop)?
        }
        (State::Backlog, None) if task.stage == Stage::Written && can_start() => {
            restack::begin(board, id, "Goes on with the change that it had")?;
        }
        (State::Backlog, None) if task.start != Start::NotAsked && can_start() => {
            board.move_task(id, Move::Queue, Actor::Engine, "Ready to run")?;
        }
        _ => board.tasks.set_waiting_on(id, (!can_start()).then_some(WaitingOn::Prerequisites)),
    }
    Ok(())
}

fn update_written(board: &mut Board, stacks: &Stacks, id: TaskId) -> Result<()> {
    let (tasks, task) = (&board.tasks, board.tasks.get(id)?);
    if task.merge.has_started() {
        return Ok(());
    }
    if let Some(blocker) = blocker(tasks, task) {
        return block(board, id, blocker);
    }
    if task.is_being_checked() {
        return Ok(());
    }
    let stands_alone = !task.is_stacked() && !task.stack.is_stale && prerequisites_are_done(tasks, task);
    if task.state == State::Accepted && task.is_unchanged && stands_alone {
        return board
            .move_task(id, Move::FinishUnchanged, Actor::Engine, "Done, with nothing to change")
            .map(drop);
    }
    if stacks.move_for(tasks, task).is_some() {
        return restack::begin(board, id, "What it stands on has changed, so it moves");
    }
    match task.state {
        // Nothing can be learnt from a check on top of a version that is being replaced.
        State::Verifying if task.stage == Stage::Proposing && !can_be_proposed(board, stacks, task) => {
            verification::accept_or_ask(board, id)?;
        }
        State::Merging if !stacks.is_mergeable(id) => {
            board.move_task(
                id,
                Move::Requeue,
                Actor::Engine,
                "A change beneath it has left the merge queue",
            )?;
        }
        State::Accepted if !stacks.is_mergeable(id) => {
            board.tasks.set_waiting_on(id, Some(WaitingOn::Prerequisites))
        }
        State::Accepted if task.progress().waits_for_changes_beneath() => {
            board.tasks.set_waiting_on(id, None)
        }
        _ => {}
    }
    Ok(())
}

fn can_be_proposed(board: &Board, stacks: &Stacks, task: &Task) -> bool {
    board.workspace.work_ahead > 0 && stacks.is_current(task.id)
}

fn update_parent(board: &mut Board, id: TaskId, steps: StepCounts) -> Result<()> {
    let is_proven = steps.open > 0 && steps.proven == steps.open && steps.cancelled == 0;
    if board.tasks.get(id)?.is_proven() != is_proven {
        board.tasks.get_mut(id)?.stage = if is_proven { Stage::Proven } else { Stage::AsItsState };
    }
    if steps.open > 0 {
        board.tasks.set_waiting_on(id, Some(WaitingOn::Steps));
    } else if steps.cancelled == 0 {
        if !pull_requests::keeps_parent_open(board, id)? {
            board.move_task(id, Move::FinishParent, Actor::Engine, "Every step is merged")?;
        }
    } else {
        let title = format!("{id} ended with {} cancelled", text::count(steps.cancelled, "step"));
        let detail = "Whatever merged stays merged, however you decide.".to_owned();
        board.escalate(id, EscalationKind::StepsCancelled, title, detail)?;
    }
    Ok(())
}
