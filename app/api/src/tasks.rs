//! Lists of tasks, and one task in full.

use serde::{Deserialize, Serialize};

use crate::{ActionKind, Escalation, Event, Run, RunId, Screenshot, State, TaskLink, TaskView};

string_enums! {
    pub enum Filter { Active = "active", Blocked = "blocked", Done = "done" }
}

impl Filter {
    pub fn admits(self, state: State) -> bool {
        match self {
            Self::Active => !state.is_final() && !state.is_stuck(),
            Self::Blocked => state.is_stuck(),
            Self::Done => state.is_final(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct BoardQuery {
    /// Words that must all occur in the id, title or objective.
    pub q: Option<String>,
    pub filter: Option<Filter>,
    pub state: Option<State>,
    /// Tasks per column: 50 unless given, and at most 200.
    pub limit: Option<u32>,
    pub offset: Option<u32>,
}

camel_case_types! {
    pub struct Columns {
        pub columns: Vec<Column>,
        /// A search stopped at its newest 1,000 matches, so the totals count only those.
        #[serde(default)]
        pub more: bool,
    }

    pub struct Column {
        pub state: State,
        pub total: usize,
        /// Newest first.
        pub tasks: Vec<TaskView>,
    }

    pub struct TaskDetail {
        pub task: TaskView,
        /// Oldest first, as are `events`.
        pub runs: Vec<Run>,
        pub events: Vec<Event>,
        pub escalations: Vec<Escalation>,
        pub prerequisites: Vec<TaskLink>,
        /// The first 200 tasks that name it as a prerequisite and were not cancelled or reverted.
        #[serde(default)]
        pub dependents: Vec<TaskLink>,
        /// The first 200 of the present plan.
        pub steps: Vec<TaskLink>,
        /// How many of its steps, and of theirs, are neither done nor cancelled.
        #[serde(default)]
        pub open_steps: usize,
        /// Those of its work, or of each candidate's, by that run.
        #[serde(default)]
        pub screenshots: Vec<(RunId, Vec<Screenshot>)>,
        /// The actions that are legal now.
        pub actions: Vec<ActionKind>,
        /// What the present plan's file said beside the steps.
        pub plan: Option<serde_json::Map<String, serde_json::Value>>,
        /// The plans that a replan replaced, oldest first.
        pub earlier_plans: Vec<EarlierPlan>,
        /// The task's `report`, as sanitised HTML.
        pub report_html: Option<String>,
        /// The `summary` of each run that `work` or a candidate names, as sanitised HTML.
        #[serde(default)]
        pub summaries_html: Vec<(crate::RunId, String)>,
        /// While it waits: the message with which each of those would merge, without the trailers.
        #[serde(default)]
        pub commit_messages: Vec<(RunId, String)>,
    }

    pub struct EarlierPlan {
        pub steps: Vec<TaskLink>,
        pub notes: Option<serde_json::Map<String, serde_json::Value>>,
    }

}
