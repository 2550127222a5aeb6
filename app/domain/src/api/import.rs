//! Plans on their way in and out.

use serde::{Deserialize, Serialize};

use super::Edge;
use crate::{State, TaskId};

words! {
    pub enum ExportFormat { Json = "json", Md = "md" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ExportQuery {
    pub id: TaskId,
    pub format: Option<ExportFormat>,
}

record! {
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct Import {
        /// A file or folder on the server's machine, absolute or relative to the workspace.
        pub path: Option<String>,
        pub content: Option<String>,
        /// One file, or the files of a folder, from the caller's machine.
        #[serde(default)]
        pub files: Vec<PlanFile>,
        #[serde(default)]
        pub dry_run: bool,
        #[serde(default)]
        pub leave_out_finished: bool,
    }

    #[serde(deny_unknown_fields)]
    pub struct PlanFile {
        /// Empty for pasted text.
        #[serde(default)]
        pub name: String,
        pub content: String,
    }

    pub struct Imported {
        pub format: String,
        pub parent_id: TaskId,
        /// The parent's title.
        #[serde(default)]
        pub title: String,
        /// Only what this import adds.
        pub tasks: Vec<ImportedTask>,
        /// An edge may start at a task of an earlier import, which `tasks` does not list.
        pub edges: Vec<Edge>,
        pub warnings: Vec<String>,
        /// How many of the plan's tasks an earlier import brought in.
        #[serde(default)]
        pub existing: u32,
        /// How many finished tasks were left out on request.
        #[serde(default)]
        pub left_out: u32,
    }

    pub struct ImportedTask {
        pub id: TaskId,
        pub source_id: String,
        pub title: String,
        pub state: State,
        /// The plan's parent, or the task that this is a subtask of.
        pub parent_id: Option<TaskId>,
    }

    pub struct Exported {
        pub format: ExportFormat,
        pub file_name: String,
        pub content: String,
    }
}
