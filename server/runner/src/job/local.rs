//! The jobs that a person asks for, which run on the server's own machine.

use api::CommitId;
use api::config::Command;

use super::{Preparation, Reuse};
use crate::logs::LiveOutput;

pub struct TakeOverJob {
    /// Names this take-over, so that asking again gives the same worktree.
    pub key: String,
    pub start: CommitId,
    pub preparation: Preparation,
    pub reuse: Reuse,
    /// The name of the worktree in which the agent had its session.
    pub wanted: Option<String>,
}

pub struct PreviewJob {
    pub commit: CommitId,
    pub preparation: Preparation,
    pub reuse: Reuse,
    pub command: Command,
    pub live: LiveOutput,
}
