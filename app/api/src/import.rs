//! Importing and exporting plans.

use serde::{Deserialize, Serialize};

use crate::{Edge, State, TaskId};

string_enums! {
    pub enum ExportFormat { Json = "json", Md = "md" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ExportQuery {
    pub id: TaskId,
    pub format: Option<ExportFormat>,
}

camel_case_types! {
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
        /// Has the Architect plan from the document, whatever its format, in place of reading tasks from it.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub architect: bool,
        /// As for a goal.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub base_branch: Option<String>,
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

impl Imported {
    pub fn summary(&self) -> String {
        let finished = self.tasks.iter().filter(|task| task.state.is_final()).count();
        let inferred = self.edges.iter().filter(|edge| edge.inferred).count();
        let mut parts = vec![
            format!("{} ({finished} finished)", crate::text::count(self.tasks.len(), "new task")),
            format!("{} ({inferred} inferred)", crate::text::count(self.edges.len(), "edge")),
        ];
        parts.extend((self.existing > 0).then(|| format!("{} imported before", self.existing)));
        parts.extend((self.left_out > 0).then(|| format!("{} left out", self.left_out)));
        format!("Read as {}: {}.", self.format, parts.join(", "))
    }
}

/// The `format` of an import that went to the Architect.
pub const BY_ARCHITECT: &str = "architect";
pub const MAX_PLAN_BYTES: usize = 32 * 1024 * 1024;

impl PlanFile {
    /// Whether a file of a folder could be part of a plan.
    pub fn is_candidate(file_name: &str) -> bool {
        let name = file_name.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
        !name.starts_with('.')
            && [".json", ".jsonl", ".md", ".markdown"].iter().any(|ending| name.ends_with(ending))
    }

    pub fn too_large() -> crate::Error {
        crate::ErrorCode::TooLarge
            .because("A plan may hold 32 MB and 100,000 steps at most. Split it into several.")
    }
}
