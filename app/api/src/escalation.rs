//! A question that only a person can answer, with the answers on offer. Stored as this JSON.

use crate::{EscalationId, RunId, TaskId, Timestamp};

string_enums! {
    pub enum EscalationKind {
        Permission = "permission",
        RepeatedFailure = "repeated_failure",
        RedBase = "red_base",
        StepsCancelled = "steps_cancelled",
        BaseRewritten = "base_rewritten",
        Budget = "budget",
        /// One of a plan's open questions. It holds nothing up.
        Question = "question",
        /// A running agent waits for the answer.
        AgentQuestion = "agent_question",
        /// It could not be opened, or was closed without a merge.
        PullRequest = "pull_request",
    }

    pub enum Disposition {
        Retry = "retry",
        Cancel = "cancel",
        Allow = "allow",
        AllowAlways = "allow_always",
        Deny = "deny",
        FixBase = "fix_base",
        DisableGate = "disable_gate",
        Finish = "finish",
        Rebuild = "rebuild",
        Replan = "replan",
        Answer = "answer",
        Dismiss = "dismiss",
        Leave = "leave",
        StartAnyway = "start_anyway",
    }
}

camel_case_types! {
    pub struct Escalation {
        pub id: EscalationId,
        pub task_id: TaskId,
        pub kind: EscalationKind,
        pub title: String,
        pub detail: String,
        /// The failing output, or the command or edit that an agent asks for.
        pub evidence: Option<String>,
        /// The gate that a red base fails.
        pub gate: Option<String>,
        /// The run whose agent asks.
        pub run_id: Option<RunId>,
        /// What `allow_always` adds to `execution.alwaysAllow`.
        pub rule: Option<String>,
        pub dispositions: Vec<Disposition>,
        pub created_at: Timestamp,
        pub resolution: Option<Resolution>,
    }

    pub struct Resolution {
        /// Absent when the task moved on before anyone answered.
        pub disposition: Option<Disposition>,
        pub note: Option<String>,
        pub at: Timestamp,
        /// Nobody answered in time, so the engine did.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub timed_out: bool,
    }
}

impl Escalation {
    pub fn offers(&self, disposition: Disposition) -> bool {
        self.dispositions.contains(&disposition)
    }
}

impl EscalationKind {
    /// The likeliest answer comes first.
    pub fn dispositions(self) -> &'static [Disposition] {
        use Disposition::*;
        match self {
            Self::Permission => &[Allow, AllowAlways, Deny],
            Self::RepeatedFailure => &[Retry, Replan, Cancel],
            Self::Budget => &[Retry, Cancel],
            Self::PullRequest => &[Retry, Replan, Finish, Cancel],
            Self::Question | Self::AgentQuestion => &[Answer, Dismiss],
            Self::RedBase => &[FixBase, Retry, DisableGate, Cancel],
            Self::StepsCancelled => &[Finish, Replan, Cancel],
            Self::BaseRewritten => &[Rebuild, Cancel],
        }
    }
}

impl Disposition {
    pub fn label(self) -> &'static str {
        match self {
            Self::Retry => "Try again",
            Self::Cancel => "Cancel the task",
            Self::Allow => "Allow once",
            Self::AllowAlways => "Always in this workspace",
            Self::Deny => "Deny",
            Self::FixBase => "Fix the base first",
            Self::StartAnyway => "Start anyway",
            Self::DisableGate => "Disable the gate",
            Self::Finish => "Finish as it is",
            Self::Rebuild => "Rebuild integration",
            Self::Replan => "Replan",
            Self::Answer => "Answer",
            Self::Leave => "Leave it",
            Self::Dismiss => "Leave it to the agents",
        }
    }
}
