//! Where a workspace stands, and the one thing to do next.

use std::collections::BTreeMap;

use crate::config::{AutoAccept, Gate};
use crate::{Action, CommitId, EscalationId, PullRequest, State, TaskId, TaskLink, text};

camel_case_types! {
    pub struct Status {
        pub project: Project,
        pub totals: Totals,
        pub next_action: NextAction,
    }

    pub struct Project {
        pub id: String,
        pub name: String,
        pub path: String,
        pub base_branch: String,
        pub integration_commit: CommitId,
        /// Merges on the integration branch that the base branch lacks.
        pub unlanded: usize,
        /// The other base branches that have changes to land.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub other_bases: Vec<OtherBase>,
        pub paused: bool,
        /// Every change needs the PIN.
        pub protected: bool,
        /// The profile of each tier: cheap, base, elevated. Empty while there is no agent.
        pub routing: Vec<Route>,
        pub gates: Vec<Gate>,
        /// The gates that have failed and then passed on the same tree in the last two weeks.
        #[serde(default)]
        pub flaky_gates: Vec<crate::FlakyGate>,
        /// The profiles that are at a usage limit now.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub usage_limits: Vec<LimitedProfile>,
        pub auto_accept_up_to: AutoAccept,
        pub max_attempts: u32,
        pub review_in_browser: bool,
        /// Agents, setup and gates run in a sandbox.
        #[serde(default)]
        pub sandboxed: bool,
        /// Present while setup and the gates run on the base.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub base_check: Option<crate::BaseCheck>,
        /// Nobody has said yet what may merge unreviewed. Work does not wait for the answer.
        pub asks_auto_accept: bool,
        /// `owner/name`, when the server has a token and `origin` is on GitHub.
        #[serde(default)]
        pub github: Option<String>,
        /// Where `origin` is, when the server has a token for that forge.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub forge: Option<crate::ConnectedForge>,
        /// With `forge`: the newest few goals and plans that a pull request could carry, or does.
        #[serde(default)]
        pub publishable: Vec<Publishable>,
    }

    pub struct OtherBase {
        pub base_branch: String,
        pub integration_commit: CommitId,
        pub unlanded: usize,
    }

    pub struct LimitedProfile {
        pub profile: String,
        pub until: crate::Timestamp,
        /// The profile that takes its work meanwhile.
        pub fallback: Option<String>,
    }

    pub struct Route {
        pub tier: String,
        pub profile: String,
        pub model: Option<String>,
        /// The config key that puts this profile in place of the tier's own.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub pinned_by: Option<String>,
    }

    pub struct Totals {
        pub tasks: usize,
        pub by_state: BTreeMap<State, usize>,
        /// The part of `byState` that are plans: tasks that only hold steps.
        #[serde(default)]
        pub plans_by_state: BTreeMap<State, usize>,
        pub in_flight: usize,
        /// The part of `inFlight` that shows as waiting, and is being checked again in `sdlc/proposed`.
        #[serde(default)]
        pub checked_again: usize,
        pub in_review: usize,
        /// Setup steps, decisions, reviews and failures that wait for a person.
        pub needs_you: usize,
        pub spend: Spend,
        pub parallelism: Parallelism,
    }

    /// Sums over the finished agent runs that reported a figure; null when none did.
    #[derive(Default)]
    pub struct Spend {
        pub cost_usd: Option<f64>,
        pub tokens: Option<u64>,
        pub runs: usize,
        pub runs_without_cost: usize,
        /// The part of `costUsd` that was not spent: the list price of runs on a subscription.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub list_price_usd: Option<f64>,
    }

    pub struct Parallelism {
        /// Null for `auto`.
        pub configured: Option<u32>,
        pub effective: u32,
        pub active: u32,
        pub saturated: bool,
        /// Null unless jobs go to Temporal.
        #[serde(default)]
        pub workers: Option<Vec<Worker>>,
    }

    pub struct Worker {
        pub name: String,
        pub queue: String,
        pub slots: u32,
        /// The agents that it runs now, for any workspace.
        pub active: u32,
        pub sandboxed: bool,
    }

    pub struct NextAction {
        #[serde(flatten)]
        pub first: NextStep,
        /// The other matches, so that a parked item hides nothing.
        pub others: Vec<NextStep>,
    }

    pub struct NextStep {
        pub kind: NextKind,
        pub title: String,
        pub detail: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub task_id: Option<TaskId>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub escalation_id: Option<EscalationId>,
        /// The body to send to `sdlc.action`, when one action does it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub action: Option<Action>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub setup: Option<SetupNeed>,
    }

    #[serde(tag = "need")]
    pub enum SetupNeed {
        Config,
        /// Any one of these commands installs an agent.
        Agent { commands: Vec<String> },
        /// A merge brought a stack marker with these gates.
        Gates { gates: Vec<Gate>, setup: Vec<String> },
        /// The integration branch is checked out, and this command frees it.
        Checkout { command: String },
        /// Jobs wait in a queue that no worker serves, and this command starts one.
        Worker { queue: String, command: String },
    }
}

string_enums! {
    /// In order of urgency.
    pub enum NextKind {
        Setup = "setup",
        Decide = "decide",
        Review = "review",
        Retry = "retry",
        Queue = "queue",
        Dispatch = "dispatch",
        Land = "land",
        Watch = "watch",
        Start = "start",
    }
}

impl NextKind {
    pub fn needs_person(self) -> bool {
        self <= Self::Retry
    }
}

impl NextStep {
    /// The Architect's plan waits to be queued and run.
    pub fn starts_a_plan(&self) -> bool {
        self.kind == NextKind::Queue
            && self.action.as_ref().is_some_and(|step| step.action == crate::ActionKind::Dispatch)
    }
}

impl NextAction {
    pub fn steps(&self) -> impl Iterator<Item = &NextStep> {
        std::iter::once(&self.first).chain(&self.others)
    }
}

impl Totals {
    /// `byState` without the plans, which would count their steps' work a second time.
    pub fn work_by_state(&self) -> BTreeMap<State, usize> {
        let plans = |state| self.plans_by_state.get(&state).copied().unwrap_or(0);
        self.by_state.iter().map(|(&state, count)| (state, count.saturating_sub(plans(state)))).collect()
    }

    pub fn in_state(&self, state: State) -> usize {
        self.by_state.get(&state).copied().unwrap_or(0)
    }
}

impl Spend {
    pub fn cost(&self) -> Option<String> {
        let cost = text::dollars(self.cost_usd?);
        Some(match self.list_price_usd.map(text::dollars) {
            None => cost,
            Some(listed) if listed == cost => format!("{cost} at list price"),
            Some(listed) => format!("{cost} ({listed} of it at list price)"),
        })
    }

    pub fn describe(&self) -> String {
        match (self.cost(), self.runs_without_cost) {
            (None, 0) => "no runs yet".to_owned(),
            (None, _) => "unknown".to_owned(),
            (Some(cost), 0) => cost,
            (Some(cost), lacking) => format!("{cost}, and unknown for {}", text::count(lacking, "run")),
        }
    }
}

camel_case_types! {
    /// A goal or plan with unlanded work.
    pub struct Publishable {
        pub task: TaskLink,
        pub pull_request: Option<PullRequest>,
        pub can_open: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub base_branch: Option<String>,
        #[serde(default)]
        pub step_count: u32,
    }

}
