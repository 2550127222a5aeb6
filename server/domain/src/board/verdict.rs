//! A reviewer's verdict, which is on a diff: it holds for every commit of the task that makes the same change.

use api::{Error, ErrorCode, EventKind, Result, Review, RunId, State, TaskId, Verdict, is_offered, text};

use super::candidates;
use super::definition::Board;
use super::tasks::Tasks;
use crate::lifecycle::{Actor, Move};
use crate::{attachments, commit_message};

/// Returns what to tell the reviewer. `same_as` is the offered run, if its change equals that of `review.commit`.
pub fn review(board: &mut Board, review: &Review, same_as: Option<RunId>) -> Result<String> {
    let id = review.task_id;
    let reviewer = text::title(&review.reviewer);
    let comments: Vec<_> =
        review.comments.iter().filter(|it| !it.is_empty()).map(ToString::to_string).collect();
    let task = board.tasks.get(id)?;
    let (step, did) = match review.verdict {
        Verdict::Approve if task.spec.is_report() => (Move::AcceptReport, "accepted the report of"),
        Verdict::Approve => (Move::Approve, "approved"),
        Verdict::Changes => (Move::RequestChanges, "asked for changes to"),
        Verdict::Reject => (Move::Reject, "rejected"),
    };
    step.check(id, task.state, Actor::Reviewer)?;
    let is_moving = !task.progress().is_waiting_change();
    if is_moving && task.state == State::Accepted {
        let detail = format!(
            "{id} is in the merge queue, so it is too late for a verdict. Cancel it, or revert it later."
        );
        return Err(ErrorCode::InvalidTransition.because(detail));
    }
    let can_be_judged = task.offered_run().is_some() && !(is_moving && review.verdict == Verdict::Changes);
    let Some(work) = task.work.as_ref().filter(|_| can_be_judged) else {
        return Err(Error::refused(format!(
            "The gates of {id} are still running. Review it once they have passed."
        )));
    };
    let is_exact = !is_moving && is_offered(Some(work), &task.candidates, &review.commit);
    if !is_exact && same_as != task.offered_run() {
        let waiting = &work.commit;
        return Err(Error::refused(format!(
            "That commit does not wait for review; {waiting} does. Read that one."
        )));
    }
    if reviewer.is_empty() {
        return Err(Error::bad_request("A verdict is recorded under a name. Give `reviewer`."));
    }
    if review.verdict == Verdict::Changes && comments.is_empty() {
        return Err(Error::bad_request("The agent needs to know what to change. Add a comment."));
    }

    let message = format!("{reviewer} {did} {}", review.commit.short());
    let record =
        if comments.is_empty() { message.clone() } else { format!("{message}: {}", comments.join("; ")) };
    let task = board.tasks.get_mut(id)?;
    if review.verdict == Verdict::Reject && candidates::drop_if_not_last(task, &review.commit) {
        board.events.decision(id, record);
        return Ok(format!("{message} of {id}. Its other candidates still wait."));
    }
    // The pick comes first, so that the task's further moves are recorded for that candidate's run.
    candidates::pick(task, &review.commit);
    let task = match is_moving && review.verdict == Verdict::Approve {
        // It is accepted once its gates have passed again, if it is still the same change.
        true => task,
        false => board.move_task(id, step, Actor::Reviewer, &message)?,
    };
    task.review.read = if is_moving { same_as } else { task.work_run() };
    task.review.approved = task.review.read.filter(|_| review.verdict == Verdict::Approve);
    task.review.approved_by = task.review.approved.map(|_| reviewer);
    let edited = review.commit_message.as_deref().and_then(commit_message::clean);
    task.review.commit_message =
        edited.or(task.review.commit_message.take()).filter(|_| review.verdict == Verdict::Approve);
    if review.verdict == Verdict::Changes {
        task.next_run.feedback.extend(comments.iter().cloned());
        review
            .comments
            .iter()
            .for_each(|comment| attachments::add(&mut task.attachments, &comment.attachments));
        (task.needs_approval, task.review.viewed) = (true, None);
    }
    board.events.decision(id, record);
    Ok(format!("{message} of {id}."))
}

/// `same` are those of the task's marked runs whose change equals that of its work.
pub fn keep_for_same_change(tasks: &mut Tasks, id: TaskId, same: &[RunId]) -> Result<()> {
    let task = tasks.get_mut(id)?;
    if let Some(latest) = task.work_run() {
        task.review.pass_marks_to(latest, same);
    }
    Ok(())
}

pub fn mark_viewed(board: &mut Board, run: RunId, is_viewed: bool) -> Result<()> {
    let task = board.tasks.get_mut(run.task)?;
    if task.state != State::Verifying || task.offered_run() != Some(run) {
        return Err(Error::refused(format!(
            "{run} does not wait for review any more. Open {} again.",
            run.task
        )));
    }
    task.review.viewed = is_viewed.then_some(run);
    task.review.read = task.review.viewed.or(task.review.read);
    board.events.add(EventKind::Updated, Some(run.task), "Its mark as viewed changed");
    Ok(())
}
