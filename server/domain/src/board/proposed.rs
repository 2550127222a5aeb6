//! `sdlc/proposed`: the integration branch with every waiting change on top. A change is checked there before it
//! is offered for review, so that a clash is repaired before anyone reads it. Each base branch has its own.

use std::collections::{BTreeMap, BTreeSet};

use api::{CommitId, Result, RunId, State, TaskId};

use super::clashes::{self, Clash};
use super::definition::Board;
use super::stacks::Stacks;
use super::verification;
use super::workspace_state::LastProposed;
use crate::task::Stage;
use crate::{BaseBranch, Task};

fn is_waiting(task: &Task) -> bool {
    task.stage == Stage::Proposing || task.progress().is_waiting_change()
}

/// The changes that belong in `sdlc/proposed`, each after those beneath it. Those that were checked before come
/// first, so that a clash sends the newer change back.
pub fn members<'a>(board: &'a Board, of: &BaseBranch) -> Vec<&'a Task> {
    let (tasks, stacks) = (&board.tasks, Stacks::of(board));
    let earlier = board.workspace.base(of).proposed.as_ref().map_or(&[][..], |last| &last.changes);
    let positions = BTreeMap::from_iter(earlier.iter().zip(0..));
    let position = |task: &Task| positions.get(&task.work_run()?).copied();
    let is_still_checked = |id: TaskId| tasks.loaded[&id].stage == Stage::Proven;
    let is_wanted = |task: &&Task| {
        task.base_branch == *of
            && stacks.is_current(task.id)
            && !task.kind.is_system()
            && (is_waiting(task) || position(task).is_some())
            && !task.stack.tasks().chain([task.id]).any(is_still_checked)
    };
    let wanted = tasks.open().filter(is_wanted).flat_map(|task| task.stack.tasks().chain([task.id]));
    let mut members = Vec::from_iter(BTreeSet::from_iter(wanted).iter().map(|id| &*tasks.loaded[id]));
    members.sort_by_cached_key(|task| {
        (position(task).unwrap_or(usize::MAX), task.stack.on.len(), task.updated_at)
    });
    members
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    UpToDate,
    /// The integration branch has moved, or a change has left.
    Outdated,
    /// A change waits for this check before it can be reviewed.
    Awaited,
}

pub fn need(board: &Board, of: &BaseBranch, tip: &CommitId) -> Need {
    if board.workspace.work_ahead == 0 {
        return Need::UpToDate;
    }
    let members = members(board, of);
    let runs = Vec::from_iter(members.iter().filter_map(|task| task.work_run()));
    match &board.workspace.base(of).proposed {
        _ if members.iter().any(|task| task.stage == Stage::Proposing) => Need::Awaited,
        Some(last) if last.on == *tip && last.changes == runs => Need::UpToDate,
        None if runs.is_empty() => Need::UpToDate,
        _ => Need::Outdated,
    }
}

/// How many changes show as waiting although they must be checked again.
pub fn count_to_check_again(board: &Board, of: &BaseBranch, tip: &CommitId) -> usize {
    let waiting =
        || members(board, of).into_iter().filter(|task| task.progress().is_waiting_change()).count();
    if need(board, of, tip) == Need::Outdated { waiting() } else { 0 }
}

/// Sends the change of `run` back, unless it or what it clashed with has changed since. One that is about to merge
/// is left to the merge queue. Returns whether it was sent back.
pub fn clashed(
    board: &mut Board,
    run: RunId,
    with: &[RunId],
    clash: Clash,
    max_attempts: u32,
) -> Result<bool> {
    let stacks = Stacks::of(board);
    let is_latest = |run: &RunId| {
        let task = board.tasks.find(run.task).filter(|task| task.work_run() == Some(*run));
        task.is_some_and(|task| task.state == State::Done || stacks.is_current(task.id))
    };
    if !with.iter().chain([&run]).all(is_latest) || !is_waiting(board.tasks.get(run.task)?) {
        return Ok(false);
    }
    let with = with.iter().map(|run| run.task).collect();
    clashes::send_back(board, run.task, Clash { with, ..clash }, max_attempts).map(|()| true)
}

/// Records that `changes` were checked on top of `tip`, and lets those that waited for it go on.
pub fn checked(board: &mut Board, of: &BaseBranch, tip: CommitId, changes: Vec<RunId>) -> Result<()> {
    for &run in &changes {
        let task = board.tasks.find(run.task);
        if task.is_some_and(|task| task.stage == Stage::Proposing && task.work_run() == Some(run)) {
            verification::accept_or_ask(board, run.task)?;
        }
    }
    // A task that has waited for this check tries its base again. If that still fails, a person is asked.
    let has_waited = |task: &&Task| {
        !task.stack.unsound_base.is_empty() && task.stack.unsound_base.iter().all(|run| changes.contains(run))
    };
    for id in Vec::from_iter(board.tasks.open().filter(has_waited).map(|task| task.id)) {
        board.tasks.get_mut(id)?.stack.unsound_base.clear();
    }
    board.workspace.base_mut(of).proposed = Some(LastProposed { on: tip, changes });
    Ok(())
}
