//! A run: one attempt at a task, by an agent, a person or the engine. Stored as this JSON.

use crate::checklist::Checklist;
use crate::{CommitId, Failure, GateResult, Proof, RunId, Timestamp};

string_enums! {
    pub enum Role {
        Architect = "architect",
        Worker = "worker",
        Helper = "helper",
        /// The engine itself, for a change that no agent wrote.
        System = "system",
        /// A person, who committed on the task's branch.
        Person = "person",
        /// An agent that gives a second opinion. Its edits never merge.
        Reviewer = "reviewer",
    }

    pub enum RunStatus {
        Running = "running",
        Completed = "completed",
        Failed = "failed",
        Cancelled = "cancelled",
        Interrupted = "interrupted",
    }

    pub enum LeftOutKind {
        Ignored = "ignored",
        Service = "service",
        Submodule = "submodule",
        Stash = "stash",
        /// Folders with too many new files to commit.
        TooMany = "too_many",
    }

    /// Why a run got its profile.
    pub enum ProfileRule {
        RolePin = "role_pin",
        WorkflowDefault = "workflow_default",
        Request = "request",
        Spawner = "spawner",
        Tier = "tier",
        /// The profile that was chosen is at a usage limit, or out of credit.
        Fallback = "fallback",
    }
}

camel_case_types! {
    pub struct Run {
        pub id: RunId,
        pub role: Role,
        pub attempt: u32,
        /// How the agent ended. The gates have their own results.
        pub status: RunStatus,
        pub base: CommitId,
        pub commit: Option<CommitId>,
        pub requested_profile: Option<String>,
        pub profile: Option<String>,
        pub profile_rule: Option<ProfileRule>,
        pub model: Option<String>,
        pub started_at: Timestamp,
        pub duration_ms: Option<u64>,
        pub tokens: Option<u64>,
        pub cost_usd: Option<f64>,
        pub lines_changed: Option<u64>,
        pub gates: Vec<GateResult>,
        /// The gates on this run's commit merged with the integration tip.
        pub merge_gates: Vec<GateResult>,
        pub failure: Option<Failure>,
        pub artifacts_dir: String,
        #[serde(default)]
        pub checklist: Checklist,
        /// For a best-of-N run: its place among the task's candidates while it ran.
        pub candidate: Option<usize>,
        /// For a helper: the run that started it.
        pub spawned_by: Option<RunId>,
        pub session: Option<AgentSession>,
        /// With Temporal: the worker that has it, or had it last.
        pub worker: Option<String>,
        /// For a person's run: their name, if they gave one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub person: Option<String>,
        /// What a person, and the next run's agent, should know about this run's commit.
        #[serde(default)]
        pub warnings: Vec<String>,
        #[serde(default)]
        pub left_out: Vec<LeftOut>,
        /// It ran on a subscription, so `costUsd` is what its tokens would cost and not money spent.
        #[serde(default)]
        pub is_list_price: bool,
        /// Set once its gates have passed.
        #[serde(default)]
        pub proof: Option<Proof>,
        /// The agent's last message. A run that only moved a change has that of the run that wrote it.
        #[serde(default)]
        pub summary: Option<String>,
        /// The commit message that its agent proposed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub commit_message: Option<String>,
        #[serde(default)]
        pub second_opinion: Option<crate::SecondOpinion>,
        /// For a run that only moved a change onto a new base: the run that wrote it.
        #[serde(default)]
        pub written_by: Option<RunId>,
    }

    /// Work that the run's commit does not hold.
    pub struct LeftOut {
        pub kind: LeftOutKind,
        pub paths: Vec<String>,
        /// A commit of those files alone. Null for `too_many`: those are in `left-out` in the run's folder.
        pub saved: Option<CommitId>,
    }

    /// An ACP session, which a repair may load.
    pub struct AgentSession {
        pub id: String,
        pub opened_by: RunId,
        /// The worktree's name. Agents file sessions by directory, so a repair needs the same one.
        pub worktree: String,
        /// What the session had cost before this run. Agents report its whole cost.
        pub earlier_cost_usd: f64,
    }
}

impl Run {
    pub fn new(id: RunId, role: Role, base: CommitId, started_at: Timestamp, artifacts_dir: String) -> Self {
        Self {
            id,
            role,
            attempt: 1,
            status: RunStatus::Running,
            base,
            commit: None,
            requested_profile: None,
            profile: None,
            profile_rule: None,
            model: None,
            started_at,
            duration_ms: None,
            tokens: None,
            cost_usd: None,
            lines_changed: None,
            gates: Vec::new(),
            merge_gates: Vec::new(),
            failure: None,
            artifacts_dir,
            checklist: Checklist::default(),
            candidate: None,
            spawned_by: None,
            session: None,
            worker: None,
            person: None,
            warnings: Vec::new(),
            left_out: Vec::new(),
            is_list_price: false,
            proof: None,
            summary: None,
            commit_message: None,
            second_opinion: None,
            written_by: None,
        }
    }

    pub fn cost(&self) -> Option<String> {
        let note = if self.is_list_price { " at list price" } else { "" };
        self.cost_usd.map(|cost| format!("{}{note}", crate::text::dollars(cost)))
    }

    /// The profile that really launched, its model, and why it was chosen.
    pub fn agent(&self) -> Option<String> {
        let overruled = self.requested_profile.as_ref().filter(|&name| Some(name) != self.profile.as_ref());
        let parts = [
            Some(self.profile.clone()?),
            self.model.clone(),
            self.profile_rule.map(|rule| rule.label().to_owned()),
            overruled.map(|name| format!("in place of {name}")),
            self.worker.as_ref().map(|worker| format!("on {worker}")),
        ];
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

impl ProfileRule {
    pub fn label(self) -> &'static str {
        match self {
            Self::RolePin => "pinned for the role",
            Self::WorkflowDefault => "the workflow's default",
            Self::Request => "as requested",
            Self::Spawner => "like the run that asked for it",
            Self::Tier => "by tier",
            Self::Fallback => "as a fallback",
        }
    }
}

impl RunStatus {
    pub fn label(self) -> &'static str {
        match self {
            Self::Running => "Running",
            Self::Completed => "Finished",
            Self::Failed => "Failed",
            Self::Cancelled => "Cancelled",
            Self::Interrupted => "Interrupted",
        }
    }
}

impl Role {
    /// Whether its commit can become the task's work.
    pub fn writes_change(self) -> bool {
        matches!(self, Self::Worker | Self::System | Self::Person)
    }

    pub fn is_agent(self) -> bool {
        !matches!(self, Self::System | Self::Person)
    }
}
