//! What a running agent asks of a person: questions, and permission.

use api::{
    Assumption, Disposition, Error, Escalation, EscalationId, EscalationKind, Result, RunId, State, TaskId,
    WaitingOn, text,
};

use super::create::check_objective;
use super::definition::Board;
use super::tasks::Tasks;
use crate::permission::Request;

/// The answer that an agent gets when a person leaves its question to it.
pub const DEFAULT_ANSWER: &str = "Use your own judgement.";

const NO_ANSWER: &str = "Nobody answered in time. Choose what seems best, and go on. In your final message, say what \
                         you chose on a line that starts with \"Assumption:\".";
const MAX_ASSUMPTION_BYTES: usize = 600;

/// Asking the same again, as after a time-out, gives the question that is already open.
pub fn ask_person(board: &mut Board, run: RunId, question: &str) -> Result<EscalationId> {
    check_objective(question, "question")?;
    require_running(&board.tasks, run.task)?;
    if let Some(open) =
        board.escalations.open().find(|open| open.run_id == Some(run) && open.detail == question)
    {
        return Ok(open.id);
    }

    let title = format!("The agent on {} has a question", run.task);
    let escalation = board.raise(run.task, EscalationKind::AgentQuestion, title, question.to_owned());
    escalation.run_id = Some(run);
    let id = escalation.id;
    update_wait_for_person(board, run.task);
    Ok(id)
}

pub fn ask_permission(board: &mut Board, run: RunId, request: Request) -> Result<EscalationId> {
    require_running(&board.tasks, run.task)?;
    let title = format!("The agent on {} asks: {}", run.task, text::title(&request.title));
    let escalation =
        board.raise(run.task, EscalationKind::Permission, title, "It waits for your answer.".to_owned());
    (escalation.run_id, escalation.rule) = (Some(run), Some(request.rule()));
    escalation.evidence = Some(request.detail).filter(|detail| !detail.is_empty());
    let id = escalation.id;
    update_wait_for_person(board, run.task);
    Ok(id)
}

/// Denies a request that has waited too long, or tells the agent to choose. Its change then needs a review.
pub fn time_out(board: &mut Board, id: EscalationId) -> Result<()> {
    let Some(asked) = board.escalations.open().find(|open| open.id == id).cloned() else { return Ok(()) };
    let what = if asked.kind == EscalationKind::Permission {
        board.escalations.time_out(id, Disposition::Deny, None);
        "Denied"
    } else {
        board.escalations.time_out(id, Disposition::Answer, Some(NO_ANSWER.to_owned()));
        let task = board.tasks.get_mut(asked.task_id)?;
        task.next_run.feedback.extend(feedback_for(&asked, Disposition::Answer, Some(NO_ANSWER)));
        let question = text::cut(&asked.detail, MAX_ASSUMPTION_BYTES);
        task.review.assumptions.push(Assumption { question, stated: None });
        "Left to the agent"
    };
    board.events.decision(asked.task_id, format!("{what}, since nobody answered in time: {}", asked.title));
    update_wait_for_person(board, asked.task_id);
    Ok(())
}

/// Takes what the agent assumed from its final message: the lines that say so, or else all of it.
pub fn record_assumptions(tasks: &mut Tasks, id: TaskId, summary: &str) -> Result<()> {
    let lines = Vec::from_iter(summary.lines().filter(|line| line.to_lowercase().contains("assum")));
    let stated = if lines.is_empty() { summary.to_owned() } else { lines.join(" ") };
    for assumption in &mut tasks.get_mut(id)?.review.assumptions {
        assumption.stated.get_or_insert_with(|| text::cut(&stated, MAX_ASSUMPTION_BYTES));
    }
    Ok(())
}

/// The entry that a resolved question adds to its task's feedback, if it adds one.
pub fn answer_as_feedback(question: &Escalation) -> Option<String> {
    let resolution = question.resolution.as_ref()?;
    feedback_for(question, resolution.disposition?, resolution.note.as_deref())
}

pub(super) fn feedback_for(
    question: &Escalation,
    disposition: Disposition,
    note: Option<&str>,
) -> Option<String> {
    let answer = match disposition {
        Disposition::Answer => note?,
        Disposition::Dismiss if question.kind == EscalationKind::AgentQuestion => DEFAULT_ANSWER,
        _ => return None,
    };
    Some(format!("Question: {}\nAnswer: {answer}", question.detail))
}

/// Withdraws the questions and permission requests of a run that has ended.
pub fn withdraw_all(board: &mut Board, run: RunId) {
    if board.escalations.withdraw(|open| open.run_id == Some(run)) {
        update_wait_for_person(board, run.task);
    }
}

/// For a run that starts again on another worker, and will ask again. A question stays open, since its answer
/// comes as a message.
pub fn withdraw_permissions(board: &mut Board, run: RunId) {
    if board.escalations.withdraw(|open| open.run_id == Some(run) && open.kind == EscalationKind::Permission)
    {
        update_wait_for_person(board, run.task);
    }
}

pub(super) fn update_wait_for_person(board: &mut Board, id: TaskId) {
    let is_asking = board.escalations.open().any(|open| open.task_id == id);
    board.tasks.set_waiting_on(id, is_asking.then_some(WaitingOn::Person));
}

fn require_running(tasks: &Tasks, id: TaskId) -> Result<()> {
    match tasks.get(id)?.state {
        State::InProgress => Ok(()),
        _ => Err(Error::refused(format!("{id} is no longer running."))),
    }
}
