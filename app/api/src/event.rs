//! The append-only history of a workspace. Stored as this JSON.

use crate::{RunId, State, TaskId, Timestamp};

string_enums! {
    pub enum EventKind {
        TaskCreated = "task_created",
        StateChanged = "state_changed",
        TaskEdited = "task_edited",
        /// Something changed that is not worth a line in a history, such as what a task waits on.
        Updated = "updated",
        GatesRan = "gates_ran",
        ReviewRequested = "review_requested",
        EscalationRaised = "escalation_raised",
        /// A verdict, an answer to an escalation, or an acceptance by the review policy.
        Decision = "decision",
        Workspace = "workspace",
        PlannerMessage = "planner_message",
        ReplanTriggered = "replan_triggered",
    }
}

camel_case_types! {
    pub struct Event {
        pub id: i64,
        pub at: Timestamp,
        pub kind: EventKind,
        pub task_id: Option<TaskId>,
        pub run_id: Option<RunId>,
        pub from: Option<State>,
        pub to: Option<State>,
        pub message: String,
        /// For a Planner's message: its conversation.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub session_id: Option<String>,
    }
}
