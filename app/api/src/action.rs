//! What a person can ask the engine to do. Approving is not among these.

use crate::{Attachment, CommitId, Disposition, EscalationId, ProfileRule, Risk, RunId, State, TaskId};

string_enums! {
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
        Message = "message",
        Revert = "revert",
        Pause = "pause",
        Resume = "resume",
        Land = "land",
        OpenPullRequest = "open_pull_request",
        Take = "take",
        HandBack = "hand_back",
        Preview = "preview",
        StopPreview = "stop_preview",
        MoveTags = "move_tags",
    }
}

camel_case_types! {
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
        /// For `decide`, `retry`, `replan` and `hand_back`: passed on to the agent.
        pub note: Option<String>,
        /// For `edit`. A `replan` or `breakdown` takes only its `languages` and `frameworks`.
        pub edit: Option<TaskEdit>,
        /// For `message`.
        pub text: Option<String>,
        /// For `message`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub attachments: Vec<Attachment>,
        /// For `take` and `preview`: one of the task's candidates.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub run_id: Option<RunId>,
        /// For `hand_back`: the name to record the run under.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub person: Option<String>,
        /// For `land`: the commit of sdlc/integration that was seen. Changes that merged after it do not land.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub commit: Option<CommitId>,
        /// For `revert`: go on although other tasks depend on this one.
        #[serde(default)]
        pub confirm: bool,
        /// For `land`: another branch than the workspace's own base branch.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub base_branch: Option<String>,
        /// For `open_pull_request`: one for each step of the plan, each on top of the one before.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub chain: bool,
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

    #[derive(Default)]
    pub struct ActionOutcome {
        pub message: String,
        /// The first 200 tasks that changed.
        pub changed: Vec<ChangedTask>,
        /// For `land`: where the base branch now stands.
        pub commit: Option<CommitId>,
        /// For `take`: the person's worktree.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub path: Option<String>,
        /// For `preview`: where the app is served.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub url: Option<String>,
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
        /// Two to five profiles that each try the goal at once. A reviewer picks one result.
        #[serde(default)]
        pub candidates: Vec<String>,
        /// Put it in the backlog instead of starting it.
        #[serde(default)]
        pub backlog: bool,
        /// The folder, from the repository's root, in which the goal was given.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub folder: Option<String>,
        /// A local branch to start from and land on, in place of the workspace's own base branch.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub base_branch: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub attachments: Vec<Attachment>,
    }

    pub struct Launched {
        pub task_id: TaskId,
        /// The profile that it would get now, and why. Null while there is no agent.
        pub profile: Option<String>,
        pub profile_rule: Option<ProfileRule>,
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
            text: None,
            attachments: Vec::new(),
            run_id: None,
            person: None,
            base_branch: None,
            chain: false,
            commit: None,
            confirm: false,
        }
    }

    pub fn task(&self) -> crate::Result<TaskId> {
        self.task_id.ok_or_else(|| self.action.lacks("taskId"))
    }

    pub fn note_to_pass_on(&self) -> Option<&str> {
        self.note.as_deref().map(str::trim).filter(|note| !note.is_empty())
    }

    pub fn decide(escalation: EscalationId, disposition: Disposition, note: Option<String>) -> Self {
        let (escalation_id, disposition) = (Some(escalation), Some(disposition));
        Self { escalation_id, disposition, note, ..Self::new(ActionKind::Decide, None) }
    }
}

impl ActionKind {
    pub fn lacks(self, field: &str) -> crate::Error {
        crate::Error::bad_request(format!("The action `{self}` needs `{field}`. Add it and send again."))
    }
}

impl Edge {
    pub fn into_task(task: &crate::TaskView) -> impl Iterator<Item = Edge> {
        task.depends_on.iter().map(|from| Edge {
            from: *from,
            to: task.id,
            inferred: task.inferred_depends_on.contains(from),
        })
    }
}
