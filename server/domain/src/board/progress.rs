//! What the engine reports as an attempt goes on, from the agent's start to its commit.

use api::{EscalationKind, EventKind, Result, Run, RunId, RunStatus, State, TaskId, WaitingOn, Work, text};

use super::definition::Board;
use super::tasks::Tasks;
use super::{candidates, holds};
use crate::agents::Outage;
use crate::lifecycle::{Actor, Move};
use crate::risk::Assessment;

/// When several agents run for one task, only the first to start changes its state.
pub fn agent_started(board: &mut Board, id: TaskId, profile: &str) -> Result<()> {
    if board.tasks.get(id)?.state != State::InProgress {
        board.move_task(id, Move::Start, Actor::Engine, format!("The agent {profile} started"))?;
    }
    Ok(())
}

/// Records that an agent has been given the first `count` entries of the task's feedback.
pub fn feedback_delivered(tasks: &mut Tasks, id: TaskId, count: usize) -> Result<()> {
    if tasks.get(id)?.next_run.delivered < count {
        tasks.get_mut(id)?.next_run.delivered = count;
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
    (task.attempts.rate_limits, task.next_run.findings) = (0, Vec::new());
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

/// Makes the task wait out a usage limit or an outage, unless one of its `profiles` is free. This does not count as
/// an attempt.
pub fn try_later(board: &mut Board, id: TaskId, cause: Outage, profiles: &[String]) -> Result<()> {
    let not_before = holds::limited_until(board, profiles);
    let then = not_before.map_or("another profile takes over".to_owned(), |time| {
        format!("trying again in {}", text::duration(((time - board.now) as u64).next_multiple_of(1000)))
    });
    let task =
        board.move_task(id, Move::Interrupt, Actor::Engine, format!("{}; {then}", cause.describe()))?;
    (task.attempts.not_before, task.waiting_on) = (not_before, not_before.map(|_| WaitingOn::RateLimit));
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
