//! A person's message to a task's agent. It joins the task's feedback, which a running agent reads between turns.

use api::{Disposition, Error, Result, State, TaskId, WaitingOn, text};

use super::create::check_objective;
use super::definition::Board;
use super::dependencies::with_steps;
use super::tasks::Tasks;
use super::{candidates, decisions, queue};
use crate::Task;
use crate::lifecycle::{Actor, Move};
use crate::task::Stage;

/// Whether the task takes messages. It does not while its gates run or it merges, since no agent would read
/// them.
pub(super) fn takes_messages(task: &Task) -> bool {
    let is_past_its_agent = matches!(task.state, State::Verifying | State::Accepted | State::Merging);
    task.progress().is_waiting_change() || !(task.state.is_final() || is_past_its_agent)
}

pub(super) fn send(board: &mut Board, id: TaskId, message: &str) -> Result<String> {
    check_objective(message, "message")?;
    let task = board.tasks.get(id)?;
    if task.state.is_final() {
        Move::Reopen.check(id, task.state, Actor::Person)?;
    }
    if !takes_messages(task) {
        return Err(Error::refused(format!(
            "{id} is being checked or merged, so no agent would hear that. Send it once the gates have ended."
        )));
    }
    if task.is_parent() && !has_step_for_an_agent(&board.tasks, id) {
        return Err(Error::refused(format!(
            "No step of {id} is left for an agent, so none would hear that. Message a step, or replan {id}."
        )));
    }
    let (state, is_parent) = (task.state, task.is_parent());
    let is_limited = task.waiting_on == Some(WaitingOn::RateLimit);
    board.events.decision(id, format!("Message: {}", text::title(message)));

    // A message also answers an open escalation that takes a note.
    let offering = |disposition| {
        let mut open = board.escalations.open();
        open.find(|it| it.task_id == id && it.offers(disposition)).map(|it| (it.id, disposition))
    };
    let answer =
        offering(Disposition::Retry).or_else(|| offering(Disposition::Answer).filter(|_| state.is_running()));
    if let Some((escalation, disposition)) = answer {
        decisions::decide(board, escalation, disposition, Some(message), &Default::default())?;
        return Ok(format!("{id} goes on with your message."));
    }

    let task = board.tasks.get_mut(id)?;
    task.next_run.feedback.push(message.to_owned());
    task.review.approved = None;
    if task.stage == Stage::Written {
        task.stage = Stage::AsItsState;
    }
    match state {
        State::Assigned | State::InProgress => {
            return Ok(format!("The agent on {id} gets it when its turn ends."));
        }
        State::Verifying | State::Accepted => {
            let task = queue::run_again(board, id, Move::Reopen, None)?;
            task.needs_approval = true;
            candidates::restart(task);
        }
        State::Failed => drop(queue::run_again(board, id, Move::Retry, None)?),
        _ if is_limited => {
            board.workspace.usage_limits = Default::default();
            board.tasks.get_mut(id)?.attempts.not_before = None;
        }
        _ if is_parent => {
            return Ok(format!(
                "The steps of {id} that start from now on get it. Message a running step itself."
            ));
        }
        _ => return Ok(format!("The agent gets it when {id} starts.")),
    }
    Ok(format!("{id} goes on with your message."))
}

fn has_step_for_an_agent(tasks: &Tasks, plan: TaskId) -> bool {
    let mut steps = with_steps(tasks, plan).into_iter().map(|id| &tasks.loaded[&id]);
    steps.any(|step| !step.is_parent() && !(State::Verifying..=State::Merging).contains(&step.state))
}
