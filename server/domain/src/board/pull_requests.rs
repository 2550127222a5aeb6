//! A task's pull request. A plan whose output is one stays open until the forge has merged it.

use api::{
    ConnectedForge, Disposition, Error, EscalationKind, Failure, FailureCode, OutputType, PullStatus, Result,
    State, TaskId, WaitingOn,
};

use super::definition::Board;
use crate::Task;
use crate::forge::{ForgeAction, ForgeState, advice};
use crate::lifecycle::{Actor, Move};
use crate::task::{OpenedPull, PullRequest};

/// Whether the task is finished, may have merged something, and has no current pull request.
pub fn can_open(task: &Task) -> bool {
    let has_merged = task.merge.has_started() || (task.is_parent() && !task.origin.was_imported_finished());
    let has_none = matches!(task.pull_request, None | Some(PullRequest::Failed(_) | PullRequest::Closed(_)));
    task.state == State::Done
        && !task.kind.is_system()
        && !task.base_branch.is_pull_request()
        && has_merged
        && has_none
}

pub fn is_opening(task: &Task) -> bool {
    task.pull_request == Some(PullRequest::Opening)
}

/// Without a repository no pull request can be opened or watched, so each task that waits for one asks a person.
pub fn set_repository(board: &mut Board, forge: Option<ConnectedForge>) -> Result<()> {
    (board.workspace.forge.name, board.workspace.forge.repository) =
        forge.map(|it| (it.name, it.repository)).unzip();
    if board.workspace.forge.repository.is_none() {
        for id in board.workspace.forge.pull_requests.clone() {
            let task = board.tasks.get(id)?;
            if !task.state.is_final() || is_opening(task) {
                fail(board, id, Failure::new(FailureCode::Internal, advice::PULL_REQUEST_NEEDS_FORGE))?;
            }
        }
    }
    Ok(())
}

fn require_repository(forge: &ForgeState) -> Result<()> {
    forge.repository.as_ref().map(drop).ok_or_else(|| Error::refused(advice::PULL_REQUEST_NEEDS_FORGE))
}

pub(super) fn open_on_request(board: &mut Board, id: TaskId, as_chain: bool) -> Result<String> {
    require_repository(&board.workspace.forge)?;
    if !can_open(board.tasks.get(id)?) {
        return Err(Error::refused(format!(
            "{id} has a pull request already, or no merged work. Name a goal or plan that is done."
        )));
    }
    let chains = &mut board.workspace.forge.chains;
    _ = if as_chain { chains.insert(id, Vec::new()) } else { chains.remove(&id) };
    begin(board, id)?;
    Ok(format!("Gating {id} on its own. Its pull request then opens."))
}

pub(super) fn begin(board: &mut Board, id: TaskId) -> Result<()> {
    board.escalations.withdraw(|open| open.task_id == id);
    set(board, id, PullRequest::Opening, "Preparing a pull request".to_owned())
}

pub(super) fn set(board: &mut Board, id: TaskId, pull: PullRequest, message: String) -> Result<()> {
    let watched = &mut board.workspace.forge.pull_requests;
    _ = if pull.is_opening_or_open() { watched.insert(id) } else { watched.remove(&id) };
    board.tasks.get_mut(id)?.pull_request = Some(pull);
    board.events.decision(id, message);
    Ok(())
}

/// Starts opening the pull request that the task's spec asks for, once its work has merged.
pub(super) fn begin_if_wanted(board: &mut Board, id: TaskId) -> Result<()> {
    let task = board.tasks.get(id)?;
    let is_wanted = task.spec.output_type == Some(OutputType::Pr) && task.links.parent.is_none();
    if !is_wanted || task.pull_request.is_some() {
        return Ok(());
    }
    if board.workspace.forge.repository.is_some() {
        return begin(board, id);
    }
    board.events.decision(id, advice::PULL_REQUEST_SKIPPED);
    Ok(())
}

/// For a parent whose steps have all merged: begins its pull request, and says whether it must wait for one.
pub(super) fn keeps_parent_open(board: &mut Board, id: TaskId) -> Result<bool> {
    begin_if_wanted(board, id)?;
    let must_wait = board.tasks.get(id)?.pull_request.as_ref().is_some_and(PullRequest::is_opening_or_open);
    if must_wait {
        board.tasks.set_waiting_on(id, Some(WaitingOn::PullRequest));
    }
    Ok(must_wait)
}

/// Records a newly opened pull request, which was begun for plan `version`. If the task has since been
/// replanned or cancelled, the pull request is closed again.
pub fn opened(board: &mut Board, id: TaskId, version: u32, pull: OpenedPull) -> Result<()> {
    if !is_still_wanted(board.tasks.get(id)?, version) {
        board.workspace.forge.outbox.push(ForgeAction::clean_up(id, None, Some(pull)));
        return Ok(());
    }
    let message = format!("Opened pull request {} on {}", pull.thread, pull.thread.repository);
    set(board, id, PullRequest::Open(pull), message)
}

/// Its chain must be loaded, if it is in one.
pub fn could_not_open(board: &mut Board, id: TaskId, version: u32, failure: Failure) -> Result<()> {
    if !is_still_wanted(board.tasks.get(id)?, version) {
        return Ok(());
    }
    match board.workspace.forge.chain_with(id) {
        Some((plan, _)) => {
            break_chain(board, plan, Failure { detail: format!("{id}: {}", failure.detail), ..failure })
        }
        None => fail(board, id, failure),
    }
}

/// The steps above cannot go on, so the question is about the whole plan. Trying that again opens what is missing.
fn break_chain(board: &mut Board, plan: TaskId, failure: Failure) -> Result<()> {
    abandon_if_opening(board, plan)?;
    let task = board.tasks.get(plan)?;
    if task.state == State::Cancelled || !matches!(task.pull_request, Some(PullRequest::Chain(_))) {
        return Ok(());
    }
    set(
        board,
        plan,
        PullRequest::Failed(failure.clone()),
        format!("Its chain is broken. {}", failure.detail),
    )?;
    ask_person(board, plan, format!("The chain of pull requests for {plan} is broken"), failure)
}

pub(super) fn is_still_wanted(task: &Task, version: u32) -> bool {
    task.planning.version() == version && is_opening(task)
}

fn fail(board: &mut Board, id: TaskId, failure: Failure) -> Result<()> {
    set(board, id, PullRequest::Failed(failure.clone()), format!("No pull request: {}", failure.detail))?;
    ask_person(board, id, format!("The pull request for {id} could not be opened"), failure)
}

/// Records that the pull request was merged or closed on the forge. Its chain must be loaded, if it is in one.
pub fn ended(board: &mut Board, id: TaskId, number: u64, is_merged: bool) -> Result<()> {
    let task = board.tasks.get(id)?;
    let opened = task.pull_request.as_ref().and_then(PullRequest::opened);
    let Some(opened) = opened.filter(|pull| pull.thread.number == number).cloned() else { return Ok(()) };
    let thread = opened.thread.clone();
    let (pull, status) = match is_merged {
        true => (PullRequest::Merged(opened), PullStatus::Merged),
        false => (PullRequest::Closed(opened), PullStatus::Closed),
    };
    board.escalations.withdraw(|open| open.task_id == id && open.kind == EscalationKind::PullRequest);
    set(board, id, pull.clone(), format!("Pull request {thread} was {status}"))?;

    let has_merged = |step: &TaskId| {
        board.tasks.get(*step).is_ok_and(|it| matches!(it.pull_request, Some(PullRequest::Merged(_))))
    };
    let task = board.tasks.get(id)?;
    match board.workspace.forge.chain_with(id) {
        Some((plan, steps)) if steps.iter().all(has_merged) => {
            board.workspace.forge.chains.remove(&plan);
            set(board, plan, pull, "Each pull request of its chain was merged".to_owned())
        }
        _ if is_merged => Ok(()),
        Some((plan, _)) => {
            let detail =
                format!("Pull request {thread} was closed unmerged. Those above it stay on its branch.");
            break_chain(board, plan, Failure::new(FailureCode::Internal, detail))
        }
        None if task.state.is_final() => Ok(()),
        None => {
            let failure = Failure::new(
                FailureCode::Internal,
                format!("Its steps stay on {}.", task.base_branch.integration()),
            );
            ask_person(board, id, format!("The pull request for {id} was closed unmerged"), failure)
        }
    }
}

fn ask_person(board: &mut Board, id: TaskId, title: String, failure: Failure) -> Result<()> {
    let (kind, is_final) = (EscalationKind::PullRequest, board.tasks.get(id)?.state.is_final());
    let escalation = match is_final {
        true => board.raise(id, kind, title, failure.detail),
        false => board.escalate(id, kind, title, failure.detail)?,
    };
    escalation.evidence = failure.evidence;
    if is_final {
        escalation.dispositions = vec![Disposition::Retry, Disposition::Leave];
    }
    Ok(())
}

/// Returns whether the repairs of the task's open pull request were waiting for a person.
pub(super) fn resume_repairs(board: &mut Board, id: TaskId) -> Result<bool> {
    let Some(PullRequest::Open(pull)) = &board.tasks.get(id)?.pull_request else { return Ok(false) };
    let waiting = board.workspace.forge.followed.get_mut(&pull.branch).filter(|it| it.waits_for_person);
    Ok(waiting.map(|it| (it.repairs, it.catch_ups, it.waits_for_person) = (0, 0, false)).is_some())
}

pub(super) fn retry(board: &mut Board, id: TaskId) -> Result<()> {
    require_repository(&board.workspace.forge)?;
    if resume_repairs(board, id)? {
        return Ok(());
    }
    if !board.tasks.get(id)?.state.is_final() {
        board.move_task(id, Move::Republish, Actor::Person, "Trying its pull request again")?;
    }
    begin(board, id)
}

/// Gives up a pull request that is still being opened. One that is already open stays, for a person to close.
pub(super) fn abandon_if_opening(board: &mut Board, id: TaskId) -> Result<()> {
    for step in board.workspace.forge.chains.get(&id).cloned().unwrap_or_default() {
        abandon_if_opening(board, step)?;
    }
    if is_opening(board.tasks.get(id)?) {
        board.tasks.get_mut(id)?.pull_request = None;
        board.workspace.forge.pull_requests.remove(&id);
    }
    Ok(())
}

/// Forgets the task's pull request, and queues the clean-up on the forge.
pub(super) fn discard_for_replan(board: &mut Board, id: TaskId) -> Result<()> {
    for step in board.workspace.forge.chains.remove(&id).unwrap_or_default() {
        if board.tasks.get(step)?.pull_request.as_ref().is_some_and(PullRequest::is_opening_or_open) {
            discard_for_replan(board, step)?;
        }
    }
    let task = board.tasks.get_mut(id)?;
    let pull = task.pull_request.take().and_then(|pull| pull.opened().cloned());
    let issue = task.origin.issue().cloned();
    board.workspace.forge.pull_requests.remove(&id);
    if issue.is_some() || pull.is_some() {
        board.workspace.forge.outbox.push(ForgeAction::clean_up(id, issue, pull));
    }
    Ok(())
}
