//! A person's actions: which ones a task offers, and the module that carries each out.

use api::{Action, ActionKind, Attachment, Disposition, Error, Result, State, text};

pub use super::decisions::open_escalation;
use super::definition::Board;
use super::{cancel, create, decisions, edit, messages, planning, pull_requests, queue, revert, take_over};
use crate::Task;
use crate::lifecycle::Move;
use crate::planner::Inferred;

/// The actions to offer for a task, in the order in which they are shown.
pub fn offered(task: &Task, prerequisites: &[Task], has_forge: bool) -> Vec<ActionKind> {
    let (is_open, has_run) = (!task.state.is_final(), task.runs.count > 0);
    let is_taken = task.take_over.is_some();
    let can_split = Move::Split.is_legal_from(task.state) && !task.is_parent() && !task.kind.is_system();
    let is_being_planned = task.is_with_architect() && task.progress().is_in_flight();
    let can_replan = is_open && (task.is_parent() || has_run) && !task.kind.is_system() && !is_being_planned;

    let offers = [
        (ActionKind::OpenPullRequest, has_forge && pull_requests::can_open(task)),
        (ActionKind::Dispatch, queue::can_dispatch(task)),
        (ActionKind::Queue, queue::can_queue(task)),
        (ActionKind::Retry, Move::Retry.is_legal_from(task.state)),
        (ActionKind::Unblock, is_open && prerequisites.iter().any(|other| other.state == State::Cancelled)),
        (ActionKind::Edit, edit::can_edit(task)),
        (ActionKind::Breakdown, can_split && !is_taken),
        (ActionKind::Replan, can_replan && !is_taken),
        (ActionKind::Message, messages::takes_messages(task) && has_run && !task.is_parent() && !is_taken),
        (ActionKind::Take, take_over::can_take(task) && has_run && !is_taken),
        (ActionKind::HandBack, take_over::worktree_of(task).is_ok()),
        (ActionKind::Revert, revert::merge_to_undo(task).is_ok()),
        (ActionKind::Cancel, Move::Cancel.is_legal_from(task.state) && !task.merge.has_started()),
    ];
    offers.into_iter().filter_map(|(action, is_offered)| is_offered.then_some(action)).collect()
}

/// Whether the action sends a task to the Architect. If so, [`act`] needs the inferred languages and
/// frameworks.
pub fn calls_architect(action: &Action) -> bool {
    let is_open_breakdown = action.action == ActionKind::Breakdown && action.steps.is_empty();
    is_open_breakdown
        || action.action == ActionKind::Replan
        || action.disposition == Some(Disposition::Replan)
}

/// Carries out any action that needs neither git nor a process. Returns what to tell the person.
pub fn act(board: &mut Board, action: &Action, inferred: &Inferred) -> Result<String> {
    let kind = action.action;
    let id = || action.task();
    let note = action.note_to_pass_on();
    if matches!(kind, ActionKind::Breakdown | ActionKind::Replan | ActionKind::Message) {
        take_over::require_not_taken(board.tasks.get(id()?)?)?;
    }

    match kind {
        ActionKind::Queue => queue::queue(&mut board.tasks, action.task_id),
        ActionKind::Dispatch => queue::dispatch(board, action.task_id),
        ActionKind::Breakdown if !action.steps.is_empty() => {
            create::break_down(board, id()?, &action.steps)?;
            Ok(format!("{} now has {}.", id()?, text::count(action.steps.len(), "step")))
        }
        ActionKind::Breakdown | ActionKind::Replan => {
            planning::set_languages_and_frameworks(&mut board.tasks, id()?, action.edit.as_ref())?;
            let step = if kind == ActionKind::Replan { Move::Replan } else { Move::Refine };
            planning::send_to_architect(board, id()?, step, note, inferred)
        }
        ActionKind::Edit => edit::edit(board, id()?, action.edit.clone().ok_or_else(|| kind.lacks("edit"))?),
        ActionKind::Unblock => edit::unblock(board, id()?),
        ActionKind::Decide => {
            let escalation = action.escalation_id.ok_or_else(|| kind.lacks("escalationId"))?;
            let disposition = action.disposition.ok_or_else(|| kind.lacks("disposition"))?;
            decisions::decide(board, escalation, disposition, note, inferred)
        }
        ActionKind::Retry => {
            queue::run_again(board, id()?, Move::Retry, note)?;
            Ok(format!("{} will run again.", id()?))
        }
        ActionKind::Cancel => cancel::cancel(board, id()?),
        ActionKind::OpenPullRequest => pull_requests::open_on_request(board, id()?, action.chain),
        ActionKind::Pause | ActionKind::Resume => Ok(queue::set_paused(board, kind == ActionKind::Pause)),
        ActionKind::Message => {
            let words = action.text.as_deref().ok_or_else(|| kind.lacks("text"))?;
            planning::attach(&mut board.tasks, id()?, &action.attachments)?;
            messages::send(board, id()?, &Attachment::mention(words, &action.attachments))
        }
        ActionKind::Land
        | ActionKind::Revert
        | ActionKind::Take
        | ActionKind::HandBack
        | ActionKind::Preview
        | ActionKind::StopPreview
        | ActionKind::MoveTags => Err(Error::bad_request(format!("`{kind}` needs more than the board."))),
    }
}
