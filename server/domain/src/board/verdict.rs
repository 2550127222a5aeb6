//! A reviewer's verdict on one exact commit.

use api::{Error, Result, Review, Verdict, is_offered, text};

use super::candidates;
use super::definition::Board;
use crate::lifecycle::{Actor, Move};

/// Returns what to tell the reviewer.
pub fn review(board: &mut Board, review: &Review) -> Result<String> {
    let id = review.task_id;
    let reviewer = text::title(&review.reviewer);
    let comments: Vec<_> =
        review.comments.iter().filter(|it| !it.text.trim().is_empty()).map(ToString::to_string).collect();
    let task = board.tasks.get(id)?;
    let (step, did) = match review.verdict {
        Verdict::Approve if task.spec.is_report() => (Move::AcceptReport, "accepted the report of"),
        Verdict::Approve => (Move::Approve, "approved"),
        Verdict::Changes => (Move::RequestChanges, "asked for changes to"),
        Verdict::Reject => (Move::Reject, "rejected"),
    };
    step.check(id, task.state, Actor::Reviewer)?;

    let Some(work) = task.work.as_ref().filter(|_| task.progress().waits_for_review()) else {
        return Err(Error::refused(format!(
            "The gates of {id} are still running. Review it once they have passed."
        )));
    };
    if !is_offered(Some(work), &task.candidates, &review.commit) {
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
    let task = board.move_task(id, step, Actor::Reviewer, &message)?;
    candidates::pick(task, &review.commit);
    if review.verdict == Verdict::Changes {
        task.next_run.feedback.extend(comments.iter().cloned());
        task.needs_approval = true;
    }
    let record =
        if comments.is_empty() { message.clone() } else { format!("{message}: {}", comments.join("; ")) };
    board.events.decision(id, record);
    Ok(format!("{message} of {id}."))
}
