//! A task that a person works on themselves. Stored as this JSON.

use crate::{CommitId, Timestamp};

camel_case_types! {
    pub struct TakeOver {
        pub since: Timestamp,
        /// Null until the agent has stopped and setup has run.
        pub worktree: Option<TakenWorktree>,
    }

    pub struct TakenWorktree {
        pub path: String,
        /// What the change is measured from.
        pub base: CommitId,
        /// A shell command that resumes the agent's own session there.
        pub resume_command: Option<String>,
        pub warnings: Vec<String>,
    }
}
