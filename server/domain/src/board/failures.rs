//! What follows from a failure: a repair, an escalation, or a wait for a person to retry.

use api::{CommitId, EscalationKind, Failure, FailureCode, Result, TaskId};

use super::definition::Board;
use crate::Task;
use crate::acceptance::is_same_failure;
use crate::lifecycle::{Actor, Move};
use crate::task::Merge;

/// A failure, and whether it is the task's fault.
pub struct CheckFailure {
    pub failure: Failure,
    /// The gate that failed, if the commit that the work started from fails it too.
    pub red_base_gate: Option<String>,
    /// Where the integration branch was when that gate failed.
    pub tip: Option<CommitId>,
    /// The change had passed, and fails only together with other work that has come since.
    pub is_clash: bool,
}

impl From<Failure> for CheckFailure {
    fn from(failure: Failure) -> Self {
        Self { failure, red_base_gate: None, tip: None, is_clash: false }
    }
}

/// An Architect whose plan is not valid gets one more attempt.
pub(super) fn attempt_limit(task: &Task, configured: u32) -> u32 {
    if task.is_with_architect() { 2 } else { configured }
}

fn proposed_holds_all_beneath(board: &Board, task: &Task, tip: Option<CommitId>) -> bool {
    let last = board.workspace.base(&task.base_branch).proposed.as_ref();
    let last = last.filter(|last| tip.is_none_or(|tip| tip == last.on));
    task.stack.on.iter().all(|run| last.is_some_and(|last| last.changes.contains(run)))
}

pub fn fail(board: &mut Board, id: TaskId, failed: impl Into<CheckFailure>, max_attempts: u32) -> Result<()> {
    let CheckFailure { failure, red_base_gate, tip, is_clash } = failed.into();
    let is_repairable = !matches!(
        failure.code,
        FailureCode::SetupFailed | FailureCode::AgentUnavailable | FailureCode::Internal
    );
    let is_from_merging = matches!(failure.code, FailureCode::MergeConflict | FailureCode::MergeGateFailed);

    let is_checked_together = proposed_holds_all_beneath(board, board.tasks.get(id)?, tip);
    let task = board.move_task(id, Move::Fail, Actor::Engine, &failure.detail)?;
    let is_repeat =
        !is_clash && task.failure.as_ref().is_some_and(|earlier| is_same_failure(earlier, &failure));
    let red_base_gate = red_base_gate.filter(|_| !task.may_mend_its_base());
    // The changes beneath it may clash with each other, which `sdlc/proposed` is about to find and have repaired.
    let has_unsound_base = red_base_gate.is_some() && !is_checked_together;
    let is_free = is_clash || (is_from_merging && task.attempts.merge_failures == 0);
    task.attempts.used += u32::from(is_repairable && !is_free && red_base_gate.is_none());
    task.attempts.merge_failures += u32::from(is_from_merging);
    task.next_run.catch_up |= is_from_merging;
    (task.failure, task.merge) = (Some(failure.clone()), Merge::NotStarted);
    let (used, max_attempts) = (task.attempts.since_retry(), attempt_limit(task, max_attempts));

    let has_replaced_base = red_base_gate.is_some() && task.stack.is_stale;
    // This tells the agent, and keeps a later failure of its own from counting as the same one again.
    if let Some(kept) = task.failure.as_mut().filter(|_| has_replaced_base || has_unsound_base) {
        kept.detail.push_str(" It failed without this change too, on an earlier base.");
    }

    if has_replaced_base {
        let message =
            "What it stood on failed too and has changed since, so it starts again on the new version";
        board.move_task(id, Move::Repair, Actor::Engine, message)?;
    } else if has_unsound_base {
        task.stack.unsound_base = task.stack.on.clone();
        board.move_task(
            id,
            Move::Repair,
            Actor::Engine,
            "The changes beneath it fail together, so it waits for them",
        )?;
    } else if let Some(gate) = red_base_gate {
        let title = format!("The {gate} gate already fails without {id}");
        let detail = "No change can pass until the base does. Fix it first, edit the gate in Settings and \
                      try again, or disable the gate.";
        let escalation = board.escalate(id, EscalationKind::RedBase, title, detail.to_owned())?;
        (escalation.evidence, escalation.gate) = (failure.evidence, Some(gate));
    } else if is_repairable && is_repeat {
        let title = format!("{id} failed the same way twice");
        let detail = format!("{} A note for the agent may help it past this.", failure.detail);
        board.escalate(id, EscalationKind::RepeatedFailure, title, detail)?.evidence = failure.evidence;
    } else if is_clash {
        board.move_task(id, Move::Repair, Actor::Engine, "Sent back for repair on top of that work")?;
    } else if is_repairable && used < max_attempts {
        let message = format!("Sent back for repair, attempt {} of {max_attempts}", used + 1);
        board.move_task(id, Move::Repair, Actor::Engine, message)?;
    }
    Ok(())
}
