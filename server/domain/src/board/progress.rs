//! What the engine reports as an attempt goes on, from the agent's start to the gates' result.

use api::config::AutoAccept;
use api::{
    EscalationKind, EventKind, GateResult, Result, Risk, Run, RunId, RunStatus, State, TaskId, WaitingOn,
    Work, text,
};

use super::definition::Board;
use super::tasks::Tasks;
use super::{candidates, usage_limits};
use crate::acceptance::review_reason;
use crate::agents::Outage;
use crate::lifecycle::{Actor, Move};
use crate::risk::Assessment;
use crate::task::{Kind, Task};

/// When several agents run for one task, only the first to start changes its state.
pub fn agent_started(board: &mut Board, id: TaskId, profile: &str) -> Result<()> {
    if board.tasks.get(id)?.state != State::InProgress {
        board.move_task(id, Move::Start, Actor::Engine, format!("The agent {profile} started"))?;
    }
    Ok(())
}

/// An id for a helper, or for a candidate after the first.
pub fn next_run_id(tasks: &mut Tasks, id: TaskId) -> Result<RunId> {
    let runs = &mut tasks.get_mut(id)?.runs;
    runs.count += 1;
    Ok(RunId { task: id, number: runs.count })
}

/// Recorded before the agent starts, so that the markers are looked for however its run ends.
pub fn hand_over_conflicts(tasks: &mut Tasks, id: TaskId, files: Vec<String>) -> Result<()> {
    let conflicts = &mut tasks.get_mut(id)?.next_run.conflicts;
    conflicts.extend(files);
    conflicts.sort();
    conflicts.dedup();
    Ok(())
}

/// Keeps what a worker's run left, so that the next run of the task, or of that candidate, goes on from it.
pub fn keep_work(tasks: &mut Tasks, run: &Run) -> Result<()> {
    let work = run.commit.clone().map(|commit| Work { run: run.id, base: run.base.clone(), commit });
    if let Some(index) = run.candidate {
        if let Some(candidate) = tasks.get_mut(run.id.task)?.candidates.get_mut(index) {
            candidate.work = work.or(candidate.work.take());
            candidate.has_finished = run.status == RunStatus::Completed;
            candidate.failure = run.failure.clone().or(candidate.failure.take());
        }
    } else if work.is_some() {
        let task = tasks.get_mut(run.id.task)?;
        (task.work, task.next_run.catch_up) = (work, false);
    }
    Ok(())
}

/// `report` is its final message, for a task whose output is one.
pub fn agent_finished(board: &mut Board, id: TaskId, report: Option<String>) -> Result<()> {
    let task =
        board.move_task(id, Move::Verify, Actor::Engine, "The agent finished, and its work is committed")?;
    task.attempts.rate_limits = 0;
    task.report = report.or(task.report.take());
    Ok(())
}

pub fn interrupt(board: &mut Board, id: TaskId) -> Result<()> {
    board
        .move_task(id, Move::Interrupt, Actor::Engine, "Interrupted; it goes on from its saved work")
        .map(drop)
}

/// A message came after the agent's last turn, so it runs once more.
pub fn run_again_for_message(board: &mut Board, id: TaskId) -> Result<()> {
    candidates::restart(board.move_task(
        id,
        Move::Interrupt,
        Actor::Engine,
        "Goes on, with a new message",
    )?);
    Ok(())
}

/// Makes the task wait out a usage limit or an outage. This does not count as an attempt.
pub fn try_later(board: &mut Board, id: TaskId, cause: Outage) -> Result<()> {
    let delay = usage_limits::back_off(board.tasks.get(id)?.attempts.rate_limits);
    let message = format!("{}; trying again in {}", cause.describe(), text::duration(delay as u64));
    let not_before = Some(board.now + delay);
    let task = board.move_task(id, Move::Interrupt, Actor::Engine, message)?;
    (task.attempts.not_before, task.waiting_on) = (not_before, Some(WaitingOn::RateLimit));
    task.attempts.rate_limits += 1;
    Ok(())
}

pub fn over_budget(board: &mut Board, id: TaskId, key: &str) -> Result<()> {
    let detail = format!("Its work so far is saved. Raise {key} in Settings, then try again.");
    board.escalate(id, EscalationKind::Budget, format!("{id} has reached its budget"), detail).map(drop)
}

pub fn set_assessment(tasks: &mut Tasks, id: TaskId, assessment: Assessment) -> Result<()> {
    tasks.get_mut(id)?.assessment = Some(assessment);
    Ok(())
}

/// No gate failed: the change is accepted, or waits for a reviewer. `unplanned` are the files that it
/// touches beyond the Architect's guess.
pub fn verified(
    board: &mut Board,
    id: TaskId,
    gates: &[GateResult],
    policy: AutoAccept,
    unplanned: &[String],
) -> Result<()> {
    let task = board.tasks.get(id)?;
    Move::Accept.check(id, task.state, Actor::Engine)?;
    let risk = task.risk().unwrap_or(Risk::R4);
    let own_reason = reason_to_review(task, unplanned);

    let passed = Vec::from_iter(gates.iter().filter(|it| !it.unaffected).map(|it| &it.gate));
    if !passed.is_empty() {
        board.events.add(EventKind::GatesRan, Some(id), format!("Passed {}", text::list(passed)));
    }
    if let Some(reason) = own_reason.clone().or_else(|| review_reason(risk, gates, policy)) {
        board.events.add(EventKind::ReviewRequested, Some(id), format!("Needs a review: {reason}"));
        board.tasks.set_waiting_on(id, Some(WaitingOn::Review));
    } else {
        board.move_task(id, Move::Accept, Actor::Engine, "Accepted")?;
        board.events.decision(id, format!("Accepted by policy: {risk}, and the gates passed"));
    }

    let task = board.tasks.get_mut(id)?;
    (task.failure, task.next_run.conflicts) = (None, Vec::new());
    if let Some((assessment, reason)) = task.assessment.as_mut().zip(own_reason) {
        match unplanned {
            [] => assessment.raise(Risk::R1, format!("Needs a review at any risk, since {reason}")),
            files => {
                assessment.reasons.insert(0, format!("Leaves the paths of its plan: {}", text::list(files)))
            }
        }
    }
    Ok(())
}

/// Why the task needs a reviewer whatever its risk, if it does.
fn reason_to_review(task: &Task, unplanned: &[String]) -> Option<String> {
    let reason = match () {
        () if task.spec.is_report() => "a person accepts a report",
        () if !unplanned.is_empty() => {
            return Some(format!("it touches {}, which the plan did not expect", text::list(unplanned)));
        }
        () if task.needs_approval => "a person has asked for changes or made some",
        // A revert that applies cleanly goes straight to the merge queue, and so never comes here.
        () if task.kind == Kind::Revert => "an agent has repaired this revert",
        () => return None,
    };
    Some(reason.to_owned())
}

/// Makes `run`'s commit, which now holds a gate's edits, the work of its task or of its candidate.
pub fn replace_work(board: &mut Board, run: &Run, message: String) -> Result<()> {
    let task = board.tasks.get_mut(run.id.task)?;
    Move::Accept.check(task.id, task.state, Actor::Engine)?;
    let all =
        task.work.iter_mut().chain(task.candidates.iter_mut().flat_map(|candidate| &mut candidate.work));
    for (work, commit) in all.filter(|work| work.run == run.id).zip(run.commit.iter().cycle()) {
        work.commit.clone_from(commit);
    }
    board.events.add(EventKind::GatesRan, Some(run.id.task), message);
    board.save_run(run.clone());
    Ok(())
}
