//! What a task has on GitHub, and the repositories there.

use super::TaskLink;
use crate::Failure;

words! {
    pub enum PullStatus {
        /// Its branch is being built, gated and pushed.
        Opening = "opening",
        Open = "open",
        Merged = "merged",
        Closed = "closed",
        Failed = "failed",
    }
}

record! {
    /// An issue or a pull request. The two share one sequence of numbers.
    pub struct Thread {
        /// `owner/name`.
        pub repository: String,
        pub number: u64,
        pub url: String,
    }

    pub struct PullRequest {
        pub status: PullStatus,
        pub thread: Option<Thread>,
        pub branch: Option<String>,
        pub failure: Option<Failure>,
    }

    /// A goal or plan with unlanded work.
    pub struct Publishable {
        pub task: TaskLink,
        pub pull_request: Option<PullRequest>,
        pub can_open: bool,
    }

    pub struct Repositories {
        /// The most recently pushed first.
        pub repositories: Vec<Repository>,
    }

    pub struct Repository {
        /// `owner/name`.
        pub name: String,
        pub url: String,
        pub default_branch: String,
        pub is_private: bool,
    }

    pub struct BranchList {
        pub branches: Vec<String>,
    }
}

impl PullRequest {
    pub fn opening() -> Self {
        Self { status: PullStatus::Opening, thread: None, branch: None, failure: None }
    }

    pub fn is_live(&self) -> bool {
        matches!(self.status, PullStatus::Opening | PullStatus::Open)
    }
}
