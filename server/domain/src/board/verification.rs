//! What follows once a change has failed no gate: it is accepted, goes back to its agent, or waits for a reviewer.

use api::config::AutoAccept;
use api::{EventKind, GateResult, Result, Risk, SecondOpinion, TaskId, WaitingOn, text};

use super::definition::Board;
use super::stacks::Stacks;
use super::tasks::Tasks;
use crate::acceptance::review_reason;
use crate::lifecycle::{Actor, Move};
use crate::second_opinion;
use crate::task::{Kind, Stage, Task};

/// What the checks of one change found.
#[derive(Clone, Copy, Default)]
pub struct Checks<'a> {
    pub gates: &'a [GateResult],
    /// The files that it touches beyond the Architect's guess.
    pub unplanned: &'a [String],
    pub is_unchanged: bool,
    pub second_opinion: Option<&'a SecondOpinion>,
}

/// From now on other tasks may build on the change, while its other checks still run.
pub fn gates_passed(tasks: &mut Tasks, id: TaskId) -> Result<()> {
    let task = tasks.get_mut(id)?;
    Move::Accept.check(id, task.state, Actor::Engine)?;
    task.stage = Stage::Proven;
    Ok(())
}

/// Why a change of this `risk` needs a verdict, if it does.
pub fn reason_for_verdict(task: &Task, risk: Risk, checks: Checks, policy: AutoAccept) -> Option<String> {
    // A flaky check needs no repair, and the answer in the thread says so.
    if checks.is_unchanged && task.base_branch.is_pull_request() {
        return None;
    }
    reason_at_any_risk(task, checks).or_else(|| review_reason(risk, checks.gates, policy))
}

pub fn verified(board: &mut Board, id: TaskId, checks: Checks, policy: AutoAccept) -> Result<()> {
    gates_passed(&mut board.tasks, id)?;
    let passed = Vec::from_iter(checks.gates.iter().filter(|it| !it.unaffected).map(|it| &it.gate));
    if !passed.is_empty() {
        board.events.add(EventKind::GatesRan, Some(id), format!("Passed {}", text::list(passed)));
    }
    let task = board.tasks.get_mut(id)?;
    (task.failure, task.next_run.conflicts, task.is_unchanged) = (None, Vec::new(), checks.is_unchanged);
    task.review.reason = reason_for_verdict(task, task.risk().unwrap_or(Risk::R4), checks, policy);
    add_reasons(task, checks);

    let objections = checks.second_opinion.map(second_opinion::objections).unwrap_or_default();
    if !objections.is_empty() && !task.review.has_sent_findings && !is_approved(task) {
        let message =
            format!("Sent back with {} of a second opinion", text::count(objections.len(), "finding"));
        (task.next_run.findings, task.review.has_sent_findings) = (objections, true);
        return board.move_task(id, Move::Revise, Actor::Engine, message).map(drop);
    }
    if will_wait(board, board.tasks.get(id)?) {
        board.tasks.get_mut(id)?.stage = Stage::Proposing;
        return Ok(());
    }
    accept_or_ask(board, id)
}

/// Whether the change will wait for a verdict, its own or another's. It is then checked in `sdlc/proposed` first.
fn will_wait(board: &Board, task: &Task) -> bool {
    let stacks = Stacks::of(board);
    let waits = (task.review.reason.is_some() && !is_approved(task))
        || !task.stack.tasks().all(|beneath| stacks.is_mergeable(beneath));
    waits && board.workspace.work_ahead > 0 && !task.kind.is_system() && !task.is_unchanged
}

fn is_approved(task: &Task) -> bool {
    task.review.approved.is_some() && task.review.approved == task.work_run()
}

pub(super) fn accept_or_ask(board: &mut Board, id: TaskId) -> Result<()> {
    let task = board.tasks.get_mut(id)?;
    let decision = match &task.review.reason {
        _ if is_approved(task) => "Its approval holds, since it adds and removes the same lines".to_owned(),
        None => format!("Accepted by policy: {}, and the gates passed", task.risk().unwrap_or(Risk::R4)),
        Some(reason) => {
            board.events.add(EventKind::ReviewRequested, Some(id), format!("Needs a review: {reason}"));
            (task.stage, task.waiting_on) = (Stage::AsItsState, Some(WaitingOn::Review));
            return Ok(());
        }
    };
    board.move_task(id, Move::Accept, Actor::Engine, "Accepted")?;
    board.events.decision(id, decision);
    Ok(())
}

/// Puts what a reviewer must know first at the top of the risk's reasons.
fn add_reasons(task: &mut Task, checks: Checks) {
    let own_reason = reason_at_any_risk(task, checks);
    let Some((assessment, reason)) = task.assessment.as_mut().zip(own_reason) else { return };
    match checks.unplanned {
        [] => assessment.raise(Risk::R1, format!("Needs a review at any risk, since {reason}")),
        files => assessment.reasons.insert(0, format!("Leaves the paths of its plan: {}", text::list(files))),
    }
    assessment.reasons.splice(..0, task.review.assumptions.iter().map(ToString::to_string));
}

fn reason_at_any_risk(task: &Task, checks: Checks) -> Option<String> {
    let reason = match () {
        () if task.spec.is_report() => "a person accepts a report",
        () if checks.is_unchanged => "there was nothing to change",
        () if !checks.unplanned.is_empty() => {
            return Some(format!(
                "it touches {}, which the plan did not expect",
                text::list(checks.unplanned)
            ));
        }
        () if !task.review.assumptions.is_empty() => "its agent had to answer its own question",
        () if task.needs_approval => "a person has asked for changes or made some",
        // A revert that applies cleanly goes straight to the merge queue, and so never comes here.
        () if task.kind == Kind::Revert => "an agent has repaired this revert",
        () => checks.second_opinion.and_then(second_opinion::reason_to_review)?,
    };
    Some(reason.to_owned())
}
