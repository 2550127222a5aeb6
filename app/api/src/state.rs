//! The states of a task. The server holds the table of legal moves between them.

string_enums! {
    pub enum State {
        Backlog = "BACKLOG",
        Blocked = "BLOCKED",
        Ready = "READY",
        Assigned = "ASSIGNED",
        InProgress = "IN_PROGRESS",
        Verifying = "VERIFYING",
        Accepted = "ACCEPTED",
        Merging = "MERGING",
        Failed = "FAILED",
        Escalated = "ESCALATED",
        Done = "DONE",
        Cancelled = "CANCELLED",
    }
}

use State::*;

impl State {
    pub fn is_final(self) -> bool {
        matches!(self, Done | Cancelled)
    }

    /// Whether the task's agent is starting or running, and so takes a worker slot.
    pub fn is_running(self) -> bool {
        matches!(self, Assigned | InProgress)
    }

    /// The task cannot go on without a person, here or in a prerequisite.
    pub fn is_stuck(self) -> bool {
        matches!(self, Blocked | Failed | Escalated)
    }

    pub fn label(self) -> &'static str {
        match self {
            Backlog => "Backlog",
            Blocked => "Blocked",
            Ready => "Ready",
            Assigned => "Starting",
            InProgress => "Running",
            Verifying => "Verifying",
            Accepted => "Accepted",
            Merging => "Merging",
            Failed => "Failed",
            Escalated => "Escalated",
            Done => "Done",
            Cancelled => "Cancelled",
        }
    }
}
