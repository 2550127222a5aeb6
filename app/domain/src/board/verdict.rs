//! A reviewer's verdict on one exact commit.

use super::Board;
use crate::api::{ActionOutcome, Review, Verdict};
use crate::lifecycle::{Actor, Move};
use crate::{Error, EventKind, Result, text};

impl Board {
    pub fn review(&mut self, review: &Review) -> Result<ActionOutcome> {
        let id = review.task_id;
        let reviewer = text::title(&review.reviewer);
        let comments: Vec<_> = review.comments.iter().filter(|c| !c.text.trim().is_empty()).collect();
        let task = self.task(id)?;
        let (step, did) = match review.verdict {
            Verdict::Approve if task.is_report() => (Move::AcceptReport, "accepted the report of"),
            Verdict::Approve => (Move::Approve, "approved"),
            Verdict::Changes => (Move::RequestChanges, "asked for changes to"),
            Verdict::Reject => (Move::Reject, "rejected"),
        };
        step.check(id, task.state, Actor::Reviewer)?;
        let Some(work) = task.work.as_ref().filter(|_| task.waits_for_review()) else {
            return Err(Error::refused(format!(
                "The gates of {id} are still running. Review it once they have passed."
            )));
        };
        if !task.offers(&review.commit) {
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
        let said: Vec<_> = comments.iter().map(ToString::to_string).collect();
        let task = self.make(id, step, Actor::Reviewer, &message)?;
        task.pick(&review.commit);
        if review.verdict == Verdict::Changes {
            task.feedback.extend(said.iter().cloned());
        }
        let record =
            if said.is_empty() { message.clone() } else { format!("{message}: {}", said.join("; ")) };
        self.record(EventKind::Decision, Some(id), record);
        Ok(self.outcome(format!("{message} of {id}.")))
    }
}
