//! The one table of legal moves between the states of a task.

use State::*;
use api::{Error, ErrorCode, Result, State, TaskId};

/// Who makes a move. An agent is never one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor {
    Engine,
    Person,
    Reviewer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Queue,
    Block,
    Unblock,
    Split,
    Refine,
    Replan,
    Plan,
    FinishParent,
    Assign,
    Start,
    Interrupt,
    Verify,
    Accept,
    Approve,
    RequestChanges,
    Reject,
    Reopen,
    TakeCommit,
    TakeOver,
    HandBack,
    AcceptReport,
    Restack,
    Revise,
    BeginMerge,
    Requeue,
    Merge,
    FinishUnchanged,
    Fail,
    Repair,
    Retry,
    Escalate,
    Resume,
    Republish,
    FinishAsItIs,
    Rebuild,
    Cancel,
}

pub struct Rule {
    pub name: Move,
    pub from: &'static [State],
    pub to: State,
    pub actor: Actor,
    /// Completes "it cannot …".
    verb: &'static str,
}

const fn rule(name: Move, from: &'static [State], to: State, actor: Actor, verb: &'static str) -> Rule {
    Rule { name, from, to, actor, verb }
}

const OPEN: &[State] =
    &[Backlog, Blocked, Ready, Assigned, InProgress, Verifying, Accepted, Merging, Failed, Escalated];
const IDLE: &[State] = &[Backlog, Blocked, Ready, Failed, Escalated];

pub const TABLE: &[Rule] = &[
    rule(Move::Queue, &[Backlog], Ready, Actor::Engine, "be queued"),
    rule(Move::Block, &[Backlog, Ready, Verifying, Accepted, Merging], Blocked, Actor::Engine, "be blocked"),
    rule(Move::Unblock, &[Blocked], Backlog, Actor::Engine, "be unblocked"),
    rule(Move::Split, IDLE, Backlog, Actor::Person, "be broken into steps"),
    rule(Move::Refine, IDLE, Ready, Actor::Person, "be broken into steps"),
    rule(Move::Replan, OPEN, Ready, Actor::Person, "be replanned"),
    rule(Move::Plan, &[InProgress], Backlog, Actor::Engine, "take the Architect's plan"),
    rule(Move::FinishParent, &[Backlog], Done, Actor::Engine, "finish with its steps"),
    rule(Move::Assign, &[Ready], Assigned, Actor::Engine, "be run"),
    rule(Move::Start, &[Assigned], InProgress, Actor::Engine, "start"),
    rule(Move::Interrupt, &[Assigned, InProgress], Ready, Actor::Engine, "be interrupted"),
    rule(Move::Verify, &[InProgress], Verifying, Actor::Engine, "be verified"),
    rule(Move::Accept, &[Verifying], Accepted, Actor::Engine, "be accepted"),
    rule(Move::Approve, &[Verifying], Accepted, Actor::Reviewer, "be approved"),
    rule(Move::RequestChanges, &[Verifying, Accepted], Ready, Actor::Reviewer, "be sent back for changes"),
    rule(Move::Reject, &[Verifying, Accepted], Cancelled, Actor::Reviewer, "be rejected"),
    rule(Move::Reopen, &[Verifying, Accepted], Ready, Actor::Person, "take a message"),
    rule(
        Move::TakeCommit,
        &[Verifying, Accepted, Merging, Failed, Escalated],
        Verifying,
        Actor::Person,
        "take a commit",
    ),
    rule(Move::TakeOver, OPEN, Ready, Actor::Person, "be taken over"),
    rule(Move::HandBack, &[Backlog, Blocked, Ready], Verifying, Actor::Person, "be handed back"),
    rule(Move::AcceptReport, &[Verifying], Done, Actor::Reviewer, "be approved"),
    rule(
        Move::Restack,
        &[Backlog, Verifying, Accepted, Merging],
        Verifying,
        Actor::Engine,
        "move onto a new base",
    ),
    rule(Move::Revise, &[Verifying], Ready, Actor::Engine, "be sent back to its agent"),
    rule(Move::FinishUnchanged, &[Accepted], Done, Actor::Engine, "finish with no change"),
    rule(Move::Requeue, &[Merging], Accepted, Actor::Engine, "leave its batch"),
    rule(Move::BeginMerge, &[Accepted], Merging, Actor::Engine, "start to merge"),
    rule(Move::Merge, &[Merging], Done, Actor::Engine, "be merged"),
    rule(Move::Fail, &[Assigned, InProgress, Verifying, Accepted, Merging], Failed, Actor::Engine, "fail"),
    rule(Move::Repair, &[Failed], Ready, Actor::Engine, "be repaired"),
    rule(Move::Retry, &[Failed], Ready, Actor::Person, "be retried"),
    rule(Move::Escalate, OPEN, Escalated, Actor::Engine, "be escalated"),
    rule(Move::Resume, &[Escalated], Ready, Actor::Person, "be resumed"),
    rule(Move::Republish, &[Escalated], Backlog, Actor::Person, "open its pull request again"),
    rule(Move::FinishAsItIs, &[Escalated], Done, Actor::Person, "be finished as it is"),
    rule(Move::Rebuild, &[Escalated], Accepted, Actor::Person, "rebuild the integration branch"),
    rule(Move::Cancel, OPEN, Cancelled, Actor::Person, "be cancelled"),
];

impl Move {
    fn rule(self) -> &'static Rule {
        TABLE.iter().find(|rule| rule.name == self).expect("every move has a row in the table")
    }

    pub fn is_legal_from(self, state: State) -> bool {
        self.rule().from.contains(&state)
    }

    /// The state that this move leads to, or the refusal that the caller is shown.
    pub fn check(self, task: TaskId, from: State, actor: Actor) -> Result<State> {
        let Rule { to, verb, .. } = *self.rule();
        let detail = if from.is_final() {
            format!("{task} is {from}, which is final, so it cannot {verb}. Start a new task instead.")
        } else if !self.is_legal_from(from) {
            let legal: Vec<_> = self.rule().from.iter().map(|state| state.as_str()).collect();
            format!("{task} is {from}, so it cannot {verb}. Only a task in {} can.", legal.join(" or "))
        } else if actor != self.rule().actor {
            let who = match self.rule().actor {
                Actor::Engine => "the engine",
                Actor::Person => "a person",
                Actor::Reviewer => "a reviewer",
            };
            format!("{task} can only {verb} by {who}.")
        } else {
            return Ok(to);
        };
        Err(Error { from: Some(from), to: Some(to), ..ErrorCode::InvalidTransition.because(detail) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_leaves_a_final_state() {
        assert!(TABLE.iter().flat_map(|rule| rule.from).all(|state| !state.is_final()));
    }

    #[test]
    fn only_a_reviewer_approves() {
        assert_eq!(Move::Approve.check(TaskId(1), Verifying, Actor::Reviewer), Ok(Accepted));
        let refusal = Move::Approve.check(TaskId(1), Verifying, Actor::Person).unwrap_err();
        assert_eq!(refusal.detail, "T1 can only be approved by a reviewer.");
    }

    #[test]
    fn a_refusal_names_both_states_and_what_would_be_legal() {
        let refusal = Move::Retry.check(TaskId(4), Backlog, Actor::Person).unwrap_err();
        assert_eq!((refusal.from, refusal.to), (Some(Backlog), Some(Ready)));
        assert_eq!(refusal.detail, "T4 is BACKLOG, so it cannot be retried. Only a task in FAILED can.");
    }
}
