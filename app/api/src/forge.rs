//! What a task has on its forge, and the repositories there.

use crate::Failure;

string_enums! {
    pub enum PullStatus {
        /// Its branch is being built, gated and pushed.
        Opening = "opening",
        Open = "open",
        Merged = "merged",
        Closed = "closed",
        Failed = "failed",
    }
}

camel_case_types! {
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
