//! Which tasks wait and which are stuck, and whether anything can go on without a person.

use api::{ReportedTask, State, Timestamp, WaitingOn, reading_order, text};

use super::definition::Board;
use super::dependencies::{blocker, cancelled_prerequisites};
use super::lane::Lane;
use crate::Task;

pub fn entry(task: &Task, cause: Option<String>) -> ReportedTask {
    let Task { id, state, waiting_on, .. } = *task;
    ReportedTask {
        id,
        title: task.title.clone(),
        state,
        waiting_on,
        risk: task.risk(),
        cause,
        has_candidates: !task.candidates.is_empty(),
        holds_up: Vec::new(),
    }
}

/// In the order to read them in.
pub fn waiting(board: &Board) -> Vec<ReportedTask> {
    let mut waiting = Vec::from_iter(board.tasks.open().filter(|task| task.progress().is_waiting_change()));
    waiting.sort_by_cached_key(|task| reading_order(task.id, &Vec::from_iter(task.stack.tasks())));
    let cause = |task: &Task| match task.progress().waits_for_review() {
        true => task.risk_reasons().first().or(task.review.reason.as_ref()).cloned(),
        false if task.stack.on.is_empty() => Some("Merges after its prerequisites".to_owned()),
        false => Some(format!("Merges after {}", text::list(task.stack.tasks()))),
    };
    waiting.into_iter().map(|task| entry(task, cause(task))).collect()
}

/// Their `holds_up` is still to be filled in.
pub fn stuck(board: &Board) -> Vec<ReportedTask> {
    board.tasks.open().filter_map(|task| Some(entry(task, Some(why_stuck(board, task)?)))).collect()
}

fn why_stuck(board: &Board, task: &Task) -> Option<String> {
    let cancelled = cancelled_prerequisites(&board.tasks, task);
    if let Some(asked) = board.escalations.open().find(|open| open.task_id == task.id) {
        Some(asked.title.clone())
    } else if task.take_over.is_some() {
        Some("A person has taken it over".to_owned())
    } else if task.state == State::Failed {
        Some(task.failure.as_ref().map_or("It failed", |failure| &failure.detail).to_owned())
    } else if task.waiting_on == Some(WaitingOn::Prerequisites) && !task.stack.unsound_base.is_empty() {
        let beneath = text::list(task.stack.unsound_base.iter().map(|run| run.task));
        Some(format!("It needs {beneath}, which do not work together yet"))
    } else if !cancelled.is_empty() && !task.is_parent() {
        Some(format!("It needs {}, which was cancelled", text::list(cancelled)))
    } else {
        let (other, _) =
            blocker(&board.tasks, task).filter(|_| task.state == State::Blocked && task.runs.count > 0)?;
        Some(format!("It is blocked by {other}, and its work is kept"))
    }
}

/// When a person was last needed for something that still needs them.
pub fn newest_need(board: &Board) -> Option<Timestamp> {
    let is_needed = |task: &&Task| {
        let progress = task.progress();
        progress.waits_for_review()
            || progress.has_unstarted_plan()
            || (why_stuck(board, task).is_some() && task.take_over.is_none())
    };
    let asked = board.escalations.open().map(|open| open.created_at);
    board.tasks.open().filter(is_needed).map(|task| task.updated_at).chain(asked).max()
}

/// The lanes' totals must be loaded.
pub fn can_go_on(board: &Board) -> bool {
    // A task that waits for a slot or for files goes on by itself, unless an agent that waits for a person has them.
    let is_asking = board.tasks.open().any(|task| task.waiting_on == Some(WaitingOn::Person));
    let goes_on = |task: &Task| match task.waiting_on {
        None | Some(WaitingOn::RateLimit) => task.progress().is_in_flight(),
        Some(WaitingOn::Slot | WaitingOn::Paths) => !is_asking,
        Some(_) => false,
    };
    board.tasks.open().any(goes_on) || (!is_asking && board.tasks.count_unloaded(&[Lane::AwaitingSlot]) > 0)
}
