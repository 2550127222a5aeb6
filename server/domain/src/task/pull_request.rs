//! Where a task's pull request stands.

use api::{Failure, PullCheck, PullReview, TaskId, Thread};

#[derive(Clone, Debug, PartialEq)]
pub enum PullRequest {
    /// Its branch is being built, gated and pushed.
    Opening,
    Failed(Failure),
    Open(OpenedPull),
    /// Each of these steps has one of its own.
    Chain(Vec<TaskId>),
    Merged(OpenedPull),
    Closed(OpenedPull),
}

#[derive(Clone, Debug, PartialEq)]
pub struct OpenedPull {
    pub thread: Thread,
    pub branch: String,
    pub checks: Vec<PullCheck>,
    pub reviews: Vec<PullReview>,
    pub repairs: Vec<TaskId>,
}

impl OpenedPull {
    pub fn new(thread: Thread, branch: String) -> Self {
        Self { thread, branch, checks: Vec::new(), reviews: Vec::new(), repairs: Vec::new() }
    }
}

impl PullRequest {
    pub fn opened(&self) -> Option<&OpenedPull> {
        match self {
            Self::Opening | Self::Failed(_) | Self::Chain(_) => None,
            Self::Open(pull) | Self::Merged(pull) | Self::Closed(pull) => Some(pull),
        }
    }

    pub(crate) fn is_opening_or_open(&self) -> bool {
        matches!(self, Self::Opening | Self::Open(_) | Self::Chain(_))
    }
}
