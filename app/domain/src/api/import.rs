//! Plans on their way in and out.

use super::Edge;
use crate::{State, TaskId};

record! {
    #[serde(deny_unknown_fields)]
    pub struct Import {
        /// A file on the server's machine, absolute or relative to the workspace.
        pub path: Option<String>,
        pub content: Option<String>,
        #[serde(default)]
        pub dry_run: bool,
    }

    pub struct Imported {
        pub format: String,
        pub parent_id: TaskId,
        pub tasks: Vec<ImportedTask>,
        pub edges: Vec<Edge>,
        pub warnings: Vec<String>,
    }

    pub struct ImportedTask {
        pub id: TaskId,
        pub source_id: String,
        pub title: String,
        pub state: State,
    }
}
