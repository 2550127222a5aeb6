//! The directories that work may happen in.

use crate::CommitId;

snake_record! {
    pub struct WorkspaceList {
        pub workspaces: Vec<WorkspaceEntry>,
    }

    pub struct WorkspaceEntry {
        pub id: String,
        pub path: String,
        pub is_default: bool,
        pub is_protected: bool,
    }

    #[serde(deny_unknown_fields)]
    pub struct NewWorkspace {
        pub path: String,
        /// Only `false` is accepted.
        #[serde(default)]
        pub protected: bool,
        /// Only `false` is accepted.
        #[serde(default)]
        pub create: bool,
    }
}

record! {
    /// What an agent that started now would see.
    pub struct StartingPoint {
        pub commit: CommitId,
        pub subject: String,
        /// Files with uncommitted edits in the user's checkout, which the agent will not see.
        pub uncommitted: usize,
    }
}

impl NewWorkspace {
    pub fn at(path: String) -> Self {
        Self { path, protected: false, create: false }
    }
}
