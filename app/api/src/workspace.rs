//! The directories that work may happen in.

use crate::CommitId;

snake_case_types! {
    pub struct WorkspaceList {
        pub workspaces: Vec<WorkspaceEntry>,
    }

    pub struct WorkspaceEntry {
        pub id: String,
        pub path: String,
        pub is_default: bool,
        pub is_protected: bool,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewWorkspace {
        /// A directory, or a repository's `url` or `url#branch` to clone.
        pub path: String,
        /// Where a clone goes. Without it, under `~/sdlc`.
        pub into: Option<String>,
        /// Clone `path` even if it is a directory. Giving `into` does the same.
        #[serde(default)]
        pub clone: bool,
        /// Every change to it will need the PIN.
        #[serde(default)]
        pub protected: bool,
        /// Make a new project there: the directory, a repository with a first commit, and a config.
        #[serde(default)]
        pub create: bool,
        /// Run `git init` in an existing directory, with an empty first commit.
        #[serde(default)]
        pub init: bool,
    }

    #[serde(deny_unknown_fields)]
    pub struct WorkspaceName {
        /// An id or an absolute path.
        #[serde(alias = "workspace")]
        pub path: String,
    }

    #[serde(deny_unknown_fields)]
    pub struct Protection {
        /// An id or an absolute path.
        pub path: String,
        pub protected: bool,
    }

    pub struct Authorization {
        pub authorized: bool,
        pub is_protected: bool,
    }
}

string_enums! {
    pub enum PathStatus {
        Relative = "relative",
        Missing = "missing",
        File = "file",
        NotARepository = "not_a_repository",
        Repository = "repository",
        AlreadyAdded = "already_added",
    }
}

camel_case_types! {
    /// What is at a path that is being typed.
    pub struct PathCheck {
        pub status: PathStatus,
        /// The repository's root, or else the path as it was understood.
        pub resolved: String,
        pub completions: Vec<String>,
    }

    /// What an agent that started now would see.
    pub struct StartingPoint {
        pub commit: CommitId,
        pub subject: String,
        /// Files with uncommitted edits in the user's checkout, which the agent will not see.
        pub uncommitted: usize,
        /// The base branch, which work starts from and lands on.
        pub branch: String,
        /// What the user sees in their checkout, and an agent will not.
        pub warnings: Vec<String>,
        /// The user's local branches beside the workspace's own base branch: the 100 with the newest commits.
        #[serde(default)]
        pub other_branches: Vec<String>,
    }
}

impl NewWorkspace {
    pub fn at(path: String) -> Self {
        Self { path, ..Self::default() }
    }
}
