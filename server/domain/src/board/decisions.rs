//! What each answer to an escalation does.

use crate::Task;
use api::{ActionKind, Disposition, Error, Escalation, EscalationId, EscalationKind, Result, State, text};

use super::definition::Board;
use super::{cancel, holds, planning, pull_requests, questions, queue};
use crate::lifecycle::{Actor, Move};
use crate::planner::Inferred;
use crate::task::Kind;

pub fn open_escalation(board: &Board, id: EscalationId) -> Result<&Escalation> {
    board.escalations.open().find(|open| open.id == id).ok_or_else(|| {
        if id.0 > board.workspace.last_escalation {
            Error::not_found(format!(
                "This workspace has no escalation {id}. `sdlc status` lists the open ones."
            ))
        } else {
            Error::refused(format!("{id} is already settled. `sdlc status` lists the open ones."))
        }
    })
}

pub(super) fn decide(
    board: &mut Board,
    id: EscalationId,
    disposition: Disposition,
    note: Option<&str>,
    inferred: &Inferred,
) -> Result<String> {
    let escalation = open_escalation(board, id)?.clone();
    if !escalation.offers(disposition) {
        let offered = text::list(&escalation.dispositions);
        return Err(Error::bad_request(format!(
            "{id} does not offer `{disposition}`. Choose one of {offered}."
        )));
    }

    let task = escalation.task_id;
    let message = format!("{}: {}", disposition.label(), escalation.title);
    board.escalations.resolve(id, Some(disposition), note.map(str::to_owned));
    board.events.decision(task, &message);

    match disposition {
        Disposition::Allow | Disposition::AllowAlways | Disposition::Deny => {
            board.tasks.get_mut(task)?.next_run.feedback.extend(note.map(str::to_owned));
        }
        Disposition::Retry if escalation.kind == EscalationKind::PullRequest => {
            pull_requests::retry(board, task)?
        }
        Disposition::StartAnyway => {
            holds::accept_red_base(board.workspace.base_mut(&board.tasks.get(task)?.base_branch));
            queue::run_again(board, task, Move::Resume, note)?;
        }
        Disposition::Retry | Disposition::DisableGate => {
            let task = queue::run_again(board, task, Move::Resume, note)?;
            task.next_run.catch_up |= escalation.kind == EscalationKind::RedBase;
        }
        Disposition::FixBase => fix_base_first(board, &escalation, note)?,
        Disposition::Replan => drop(planning::send_to_architect(board, task, Move::Replan, note, inferred)?),
        Disposition::Answer if note.is_none() => return Err(ActionKind::Decide.lacks("note")),
        Disposition::Answer | Disposition::Dismiss => {
            if let Some(answer) = questions::feedback_for(&escalation, disposition, note) {
                board.tasks.get_mut(task)?.next_run.feedback.push(answer);
            }
        }
        Disposition::Leave => {}
        Disposition::Cancel => drop(cancel::cancel(board, task)?),
        Disposition::Finish => {
            board.move_task(task, Move::FinishAsItIs, Actor::Person, "Finished as it is")?;
            pull_requests::begin_if_wanted(board, task)?;
        }
        Disposition::Rebuild => {
            board.move_task(task, Move::Rebuild, Actor::Person, "Queued to rebuild")?;
        }
    }

    if board.tasks.get(task)?.state.is_running() {
        questions::update_wait_for_person(board, task);
    }
    Ok(message)
}

/// Makes the task wait for a task that fixes the base. Several tasks share one such fix.
fn fix_base_first(board: &mut Board, escalation: &Escalation, note: Option<&str>) -> Result<()> {
    let gate = escalation.gate.as_deref().unwrap_or_default();
    let objective = format!(
        "Make the {gate} gate pass\n\nIt fails before any task's change, with this output:\n\n{}",
        escalation.evidence.as_deref().unwrap_or_default()
    );
    let Task { spec, base_branch, .. } = board.tasks.get(escalation.task_id)?.clone();
    let under_way = board
        .tasks
        .open()
        .find(|task| task.kind == Kind::FixBase && task.base_branch == base_branch && !task.is_parent())
        .map(|task| task.id);
    let fix = under_way.unwrap_or_else(|| {
        let fix = board.add_task(&objective, &spec.workspace, State::Backlog);
        (fix.kind, fix.base_branch) = (Kind::FixBase, base_branch);
        fix.start.request();
        fix.id
    });

    let task = queue::run_again(board, escalation.task_id, Move::Resume, note)?;
    task.next_run.catch_up = true;
    task.links.depends_on.push(fix);
    Ok(())
}
