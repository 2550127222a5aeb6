//! What a task has on its forge, and the repositories there.

use crate::{Failure, TaskId};

/// The name of the forge that the oldest routes and fields are about.
pub const GITHUB: &str = "GitHub";

string_enums! {
    pub enum PullStatus {
        /// Its branch is being built, gated and pushed.
        Opening = "opening",
        Open = "open",
        Merged = "merged",
        Closed = "closed",
        Failed = "failed",
    }

    pub enum CheckStatus { Pending = "pending", Passed = "passed", Failed = "failed", Skipped = "skipped" }

    pub enum ReviewStatus { Approved = "approved", ChangesRequested = "changes_requested", Commented = "commented" }
}

camel_case_types! {
    /// An issue or a pull request.
    pub struct Thread {
        /// `owner/name`.
        pub repository: String,
        pub number: u64,
        pub url: String,
        /// GitLab numbers these apart from its issues.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub is_merge_request: bool,
    }

    pub struct PullRequest {
        pub status: PullStatus,
        pub thread: Option<Thread>,
        pub branch: Option<String>,
        pub failure: Option<Failure>,
        /// Those of its newest commit.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub checks: Vec<PullCheck>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub reviews: Vec<PullReview>,
        /// The tasks that were started to repair it or bring it up to date, oldest first.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub repairs: Vec<TaskId>,
        /// For a plan that went up as a chain: the steps, each of which has a pull request of its own.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub chain: Vec<TaskId>,
    }

    pub struct PullCheck {
        pub name: String,
        pub status: CheckStatus,
        pub url: String,
    }

    pub struct PullReview {
        pub author: String,
        pub status: ReviewStatus,
    }

    pub struct ConnectedForge {
        /// GitHub, GitLab or Gitea.
        pub name: String,
        pub repository: String,
    }

    pub struct Repositories {
        /// The most recently pushed first.
        pub repositories: Vec<Repository>,
    }

    pub struct Repository {
        #[serde(default)]
        pub forge: String,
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

impl Thread {
    pub fn new(repository: &str, number: u64, url: String) -> Self {
        Self { repository: repository.to_owned(), number, url, is_merge_request: false }
    }

    pub fn sign(&self) -> char {
        if self.is_merge_request { '!' } else { '#' }
    }
}

/// As its forge's Markdown refers to it.
impl std::fmt::Display for Thread {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.sign(), self.number)
    }
}

impl ReviewStatus {
    /// To follow a reviewer's name.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Approved => "approved",
            Self::ChangesRequested => "asked for changes",
            Self::Commented => "commented",
        }
    }
}
