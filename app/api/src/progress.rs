//! Where a task stands. The server's rules and the dashboard both read it, so each answer is worked out once.

use crate::State;

string_enums! {
    pub enum Phase { Refine = "refine", Build = "build" }

    pub enum WaitingOn {
        Prerequisites = "prerequisites",
        Steps = "steps",
        Slot = "slot",
        Paths = "paths",
        Person = "person",
        Review = "review",
        RateLimit = "rate_limit",
        Paused = "paused",
        Checkout = "checkout",
        PullRequest = "pull_request",
        /// Setup or a gate fails on the base branch, as another task reports.
        Base = "base",
        /// Its profile is out of credit, as another task reports.
        Credit = "credit",
        /// A person has taken it over.
        HandBack = "hand_back",
    }

}

#[derive(Clone, Copy)]
pub struct Progress {
    pub state: State,
    pub phase: Phase,
    pub waiting_on: Option<WaitingOn>,
    pub is_queued: bool,
    pub is_requested: bool,
    pub has_steps_from_architect: bool,
}

impl Progress {
    /// The Architect gave it steps, and nobody has started them.
    pub fn has_unstarted_plan(self) -> bool {
        self.has_steps_from_architect && self.state == State::Backlog && !self.is_queued && !self.is_requested
    }

    pub fn waits_for_review(self) -> bool {
        self.state == State::Verifying && self.waiting_on == Some(WaitingOn::Review)
    }

    /// It needs no verdict of its own any more, and cannot merge before others do.
    pub fn waits_for_changes_beneath(self) -> bool {
        self.state == State::Accepted && self.waiting_on == Some(WaitingOn::Prerequisites)
    }

    /// It, or a change beneath it, needs a verdict.
    pub fn is_waiting_change(self) -> bool {
        self.waits_for_review() || self.waits_for_changes_beneath()
    }

    /// The engine is working on it, or will without being asked again.
    pub fn is_in_flight(self) -> bool {
        match self.state {
            State::Ready => {
                self.is_requested
                    && !matches!(
                        self.waiting_on,
                        Some(WaitingOn::Paused | WaitingOn::Prerequisites | WaitingOn::HandBack)
                    )
            }
            State::Assigned | State::InProgress | State::Merging => true,
            State::Accepted => !self.waits_for_changes_beneath(),
            State::Verifying => !self.waits_for_review(),
            _ => false,
        }
    }

    /// One phrase for where the task stands.
    pub fn label(self) -> &'static str {
        match self.waiting_on {
            Some(waiting_on) => waiting_on.label(),
            None if self.phase == Phase::Refine && self.state.is_running() => "With the Architect",
            None => self.state.label(),
        }
    }
}

impl WaitingOn {
    pub fn label(self) -> &'static str {
        match self {
            Self::Prerequisites => "Waits for prerequisites",
            Self::Steps => "Waits for its steps",
            Self::Slot => "Waits for a free worker",
            Self::Paths => "Waits for its files",
            Self::Person => "Waits for you",
            Self::Review => "Waits for review",
            Self::RateLimit => "Waits for its model",
            Self::Paused => "Paused",
            Self::PullRequest => "Waits for its pull request",
            Self::Checkout => "Waits for the branch",
            Self::Base => "Waits for the base to pass",
            Self::Credit => "Waits for credit",
            Self::HandBack => "Taken over",
        }
    }
}
