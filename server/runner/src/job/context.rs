//! What every job is given apart from its own description: where it runs, and how it is stopped.

use std::path::Path;

use git::Repo;
use tokio_util::sync::CancellationToken;

/// What a job needs on the machine that runs it.
#[derive(Clone, Copy)]
pub struct JobContext<'a> {
    pub repo: &'a Repo,
    /// The folder that holds the workspace's worktrees.
    pub worktrees: &'a Path,
    pub stop: &'a CancellationToken,
}

/// The error of a job that continues on a worker while the server stops.
#[derive(Debug, thiserror::Error)]
#[error("The job goes on without this server")]
pub struct Detached;
