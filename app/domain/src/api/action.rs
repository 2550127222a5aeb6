//! What a person can ask the engine to do. Approving is not among these.

use crate::{CommitId, Disposition, EscalationId, Risk, State, TaskId};

words! {
    pub enum ActionKind {
        Queue = "queue",
        Dispatch = "dispatch",
        Breakdown = "breakdown",
        Replan = "replan",
        Edit = "edit",
        Unblock = "unblock",
        Decide = "decide",
        Retry = "retry",
        Cancel = "cancel",
        Pause = "pause",
        Resume = "resume",
        Land = "land",
    }
}

record! {
    /// Unknown fields are refused: a misspelt `taskId` must not queue every task.
    #[serde(deny_unknown_fields)]
    pub struct Action {
        pub action: ActionKind,
        pub task_id: Option<TaskId>,
        /// For `breakdown`. With none, the Architect plans them.
        #[serde(default)]
        pub steps: Vec<Step>,
        /// For `decide`.
        pub escalation_id: Option<EscalationId>,
        pub disposition: Option<Disposition>,
        /// For `decide`, `retry` and `replan`: passed on to the agent.
        pub note: Option<String>,
        /// For `edit`. A `replan` or `breakdown` takes only its `languages` and `frameworks`.
        pub edit: Option<TaskEdit>,
    }

    #[serde(deny_unknown_fields)]
    pub struct Step {
        pub title: String,
        pub detail: Option<String>,
    }

    /// Fields that are absent stay as they are.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct TaskEdit {
        pub title: Option<String>,
        pub objective: Option<String>,
        pub acceptance_criteria: Option<Vec<String>>,
        pub depends_on: Option<Vec<TaskId>>,
        pub paths: Option<Vec<String>>,
        pub languages: Option<Vec<String>>,
        pub frameworks: Option<Vec<String>>,
    }

    pub struct ActionOutcome {
        pub message: String,
        /// The first 200 tasks that changed.
        pub changed: Vec<ChangedTask>,
        /// For `land`: where the base branch now stands.
        pub commit: Option<CommitId>,
    }

    pub struct ChangedTask {
        pub id: TaskId,
        pub state: State,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct Goal {
        pub goal: String,
        pub risk: Option<Risk>,
        #[serde(default)]
        pub paths: Vec<String>,
        pub profile: Option<String>,
    }

    pub struct Launched {
        pub task_id: TaskId,
    }

    /// `to` waits for `from`.
    pub struct Edge {
        pub from: TaskId,
        pub to: TaskId,
        pub inferred: bool,
    }
}

impl Action {
    pub fn new(action: ActionKind, task_id: Option<TaskId>) -> Self {
        Self {
            action,
            task_id,
            steps: Vec::new(),
            escalation_id: None,
            disposition: None,
            note: None,
            edit: None,
        }
    }

    /// The board then needs the inferred stack, for the checklist.
    pub fn calls_architect(&self) -> bool {
        let is_open_breakdown = self.action == ActionKind::Breakdown && self.steps.is_empty();
        is_open_breakdown
            || self.action == ActionKind::Replan
            || self.disposition == Some(Disposition::Replan)
    }

    pub fn decide(escalation: EscalationId, disposition: Disposition, note: Option<String>) -> Self {
        let (escalation_id, disposition) = (Some(escalation), Some(disposition));
        Self { escalation_id, disposition, note, ..Self::new(ActionKind::Decide, None) }
    }
}

impl Edge {
    pub fn into_task(task: &crate::Task) -> impl Iterator<Item = Edge> {
        task.depends_on.iter().map(|from| Edge {
            from: *from,
            to: task.id,
            inferred: task.inferred_depends_on.contains(from),
        })
    }
}
