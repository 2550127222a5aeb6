//! Where a ref points.

use std::path::PathBuf;

use api::CommitId;

#[derive(Clone)]
pub struct Tip {
    pub commit: CommitId,
    /// The worktree that has this branch checked out.
    pub checkout: Option<PathBuf>,
}
