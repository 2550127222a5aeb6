//! Where a task's pull request stands.

use api::{Failure, Thread};

#[derive(Clone, Debug, PartialEq)]
pub enum PullRequest {
    /// Its branch is being built, gated and pushed.
    Opening,
    Failed(Failure),
    Open(OpenedPull),
    Merged(OpenedPull),
    Closed(OpenedPull),
}

#[derive(Clone, Debug, PartialEq)]
pub struct OpenedPull {
    pub thread: Thread,
    pub branch: String,
}

impl PullRequest {
    pub fn opened(&self) -> Option<&OpenedPull> {
        match self {
            Self::Opening | Self::Failed(_) => None,
            Self::Open(pull) | Self::Merged(pull) | Self::Closed(pull) => Some(pull),
        }
    }

    pub(crate) fn is_opening_or_open(&self) -> bool {
        matches!(self, Self::Opening | Self::Open(_))
    }
}
