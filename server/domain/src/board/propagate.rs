//! The moves that follow from other tasks' states, made after every change.

use std::collections::BTreeMap;

use api::{EscalationKind, Result, State, TaskId, WaitingOn, text};

use super::definition::Board;
use super::dependencies::{blocks_dependents, may_start};
use super::pull_requests;
use super::tasks::{StepCounts, Tasks};
use crate::lifecycle::{Actor, Move};
use crate::task::Start;

/// Goes on until no loaded task moves.
pub(super) fn run(board: &mut Board) {
    loop {
        let before = board.events.added.len();
        let steps = step_counts(&board.tasks);
        let waiting = board.tasks.open().filter(|task| matches!(task.state, State::Backlog | State::Blocked));
        for (id, is_parent) in waiting.map(|task| (task.id, task.is_parent())).collect::<Vec<_>>() {
            let updated = match is_parent {
                true => update_parent(board, id, steps.get(&id).copied().unwrap_or_default()),
                false => update_task(board, id),
            };
            updated.expect("each move is chosen from the state that it is legal in");
        }
        if board.events.added.len() == before {
            return;
        }
    }
}

fn step_counts(tasks: &Tasks) -> BTreeMap<TaskId, StepCounts> {
    let mut counts = tasks.unloaded.steps.clone();
    for step in tasks.loaded.values().filter(|task| task.planning.earlier_plan.is_none()) {
        let Some(parent) = step.links.parent else { continue };
        let counts = counts.entry(parent).or_default();
        counts.open += usize::from(!step.state.is_final());
        counts.cancelled += usize::from(step.state == State::Cancelled);
    }
    counts
}

fn update_task(board: &mut Board, id: TaskId) -> Result<()> {
    let task = board.tasks.get(id)?;
    let prerequisites =
        task.links.depends_on.iter().filter_map(|&other| Some((other, board.tasks.state_of(other)?)));
    let blocker = prerequisites.filter(|&(_, state)| blocks_dependents(state)).min();
    let can_start = may_start(&board.tasks, task);

    match (task.state, blocker) {
        (State::Backlog, Some((other, state))) => {
            let message = format!("Blocked by {other} ({})", state.label().to_lowercase());
            board.move_task(id, Move::Block, Actor::Engine, message)?;
        }
        (State::Blocked, None) => {
            board.move_task(id, Move::Unblock, Actor::Engine, "No longer blocked")?;
        }
        (State::Backlog, None) if can_start && task.start != Start::NotAsked => {
            board.move_task(id, Move::Queue, Actor::Engine, "Ready to run")?;
        }
        _ => board.tasks.set_waiting_on(id, (!can_start).then_some(WaitingOn::Prerequisites)),
    }
    Ok(())
}

fn update_parent(board: &mut Board, id: TaskId, steps: StepCounts) -> Result<()> {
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
