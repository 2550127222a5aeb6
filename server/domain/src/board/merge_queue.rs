//! The order in which accepted changes merge, and the steps of one merge.

use api::{CommitId, GateResult, Result, State, TaskId, WaitingOn};

use super::definition::Board;
use super::pull_requests;
use super::tasks::Tasks;
use crate::lifecycle::{Actor, Move};
use crate::task::Merge;
use crate::{BaseBranch, Task};

/// A larger batch would save few gate runs, and its bisection would cost more.
const MAX_BATCH_SIZE: usize = 64;

/// The tasks in the merge queues of all base branches, in no particular order.
pub fn members(tasks: &Tasks) -> impl Iterator<Item = &Task> {
    let accepted = tasks.open().filter(|task| matches!(task.state, State::Accepted | State::Merging));
    accepted.filter(|task| !task.progress().waits_for_changes_beneath())
}

/// The changes to gate together. A merge that was cut off goes first, then the engine's own changes, then the
/// oldest. A sync, a rebuild and a merge that was cut off go alone. A change comes after all beneath it.
pub fn next_batch(tasks: &Tasks, of: &BaseBranch) -> Vec<TaskId> {
    let mut queue: Vec<_> = members(tasks).filter(|task| task.base_branch == *of).collect();
    queue.sort_by_key(|task| {
        let is_fresh = (!task.merge.has_started(), task.state != State::Merging);
        (is_fresh, !task.kind.is_system(), task.stack.on.len(), task.updated_at, task.id)
    });
    let can_share = |task: &&&Task| !task.merge.has_started() && !task.kind.follows_base();
    let size = queue.iter().take_while(can_share).count().clamp(1, MAX_BATCH_SIZE);
    let mut batch = Vec::new();
    for task in queue.into_iter().take(size) {
        if task.merge.has_started() || task.stack.tasks().all(|beneath| batch.contains(&beneath)) {
            batch.push(task.id);
        }
    }
    batch
}

/// Marks the queues of the `held` base branches as held up by a checkout of their integration branch, and frees the rest.
pub fn set_held(tasks: &mut Tasks, held: &[BaseBranch]) {
    let queue: Vec<_> = members(tasks).map(|task| (task.id, held.contains(&task.base_branch))).collect();
    queue
        .into_iter()
        .for_each(|(id, is_held)| tasks.set_waiting_on(id, is_held.then_some(WaitingOn::Checkout)));
}

pub fn begin(board: &mut Board, id: TaskId) -> Result<()> {
    let task = board.tasks.get(id)?;
    if task.state != State::Merging {
        let message = format!("Checking it together with {}", task.base_branch.integration());
        board.move_task(id, Move::BeginMerge, Actor::Engine, message)?;
    }
    Ok(())
}

/// The results for a merge in the middle of a batch. The gates gave `results` on the merge of `last`, and not on it.
pub fn gated_with_batch(results: &[GateResult], last: TaskId) -> Vec<GateResult> {
    let not_run = |result: &GateResult| GateResult {
        unaffected: result.unaffected,
        gated_with_batch: (!result.unaffected).then_some(last),
        ..GateResult::skipped(result.gate.clone())
    };
    results.iter().map(not_run).collect()
}

/// Recorded before the branch moves, and withdrawn with `None` if it did not. While set, cancel is refused.
pub fn set_intent(tasks: &mut Tasks, id: TaskId, commit: Option<CommitId>) -> Result<()> {
    Move::Merge.check(id, tasks.get(id)?.state, Actor::Engine)?;
    tasks.get_mut(id)?.merge = commit.map_or(Merge::NotStarted, Merge::Intended);
    Ok(())
}

/// For a revert, the task that it undoes must be loaded too, as must any that this one undoes in turn.
/// `kept` are the files in which the undone change is still there.
pub fn merged(board: &mut Board, id: TaskId, commit: CommitId, kept: &[String]) -> Result<()> {
    let message =
        format!("Merged into {} as {}", board.tasks.get(id)?.base_branch.integration(), commit.short());
    let task = board.move_task(id, Move::Merge, Actor::Engine, message)?;
    task.merge = Merge::Merged(commit);
    if let Some(original) = task.undoes().filter(|_| !kept.is_empty()) {
        board.events.decision(
            original,
            format!("{id} has merged, but keeps this change in {}", api::text::list(kept)),
        );
    } else if let Some(original) = task.undoes() {
        mark_reverted(board, original, id)?;
    }
    pull_requests::begin_if_wanted(board, id)
}

/// Records the commit that holds a merged change since its integration branch was made ready for landing.
pub fn replace_commit(tasks: &mut Tasks, id: TaskId, new: CommitId) -> Result<()> {
    if let Merge::Merged(commit) | Merge::Reverted { commit, .. } = &mut tasks.get_mut(id)?.merge {
        *commit = new;
    }
    Ok(())
}

/// A revert that is taken out brings back what it undid, which may be a revert too.
fn mark_reverted(board: &mut Board, original: TaskId, by: TaskId) -> Result<()> {
    let (mut next, mut is_out) = (Some(original), true);
    while let Some(id) = next {
        let task = board.tasks.get_mut(id)?;
        let Some(commit) = task.merge.commit().cloned() else { break };
        next = task.undoes();
        task.merge = if is_out { Merge::Reverted { commit, by } } else { Merge::Merged(commit) };
        board.events.decision(id, format!("{} by {by}", if is_out { "Reverted" } else { "Brought back" }));
        is_out = !is_out;
    }
    Ok(())
}
