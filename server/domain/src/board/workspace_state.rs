//! What is remembered about a workspace beside its tasks. Stored as this JSON.

use crate::BaseBranch;
use std::collections::BTreeMap;

use api::config::{Config, Gate, Service};
use api::{CommitId, RunId, TaskId, Timestamp};
use serde::{Deserialize, Serialize};

use super::usage_limits::UsageLimits;
use crate::forge::ForgeState;
use crate::visits::Visits;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkspaceState {
    /// The branch that was checked out at bootstrap. The config overrides it.
    pub base_branch: Option<String>,
    pub paused: bool,
    /// Every change needs the PIN.
    pub protected: bool,
    pub last_task: u32,
    pub last_escalation: u32,
    /// Gate commands that were detected once, so that none is proposed twice.
    pub known_gates: Vec<String>,
    pub proposal: Option<Proposal>,
    #[serde(flatten)]
    pub(super) usual_base: BaseState,
    /// By name, each from its first task on.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) other_bases: BTreeMap<String, BaseState>,
    #[serde(rename = "parked")]
    pub usage_limits: UsageLimits,

    /// Detected lint and type checks that have not yet passed on the base: each command, with its formatter.
    pub guessed_gates: BTreeMap<String, Option<String>>,
    /// Each profile that is out of credit, with the task that reports it.
    pub out_of_credit: BTreeMap<String, TaskId>,
    /// The part of the workspace's cost that is the list price of runs on a subscription.
    pub list_price_usd: Option<f64>,
    pub flaky_gates: crate::flaky::FlakyGates,
    #[serde(rename = "github")]
    pub forge: ForgeState,
    /// The config's `execution.workAhead`. The scheduler copies it here, since every change to a task needs it.
    pub work_ahead: u32,

    pub schedules: BTreeMap<String, ScheduleRecord>,
    pub visits: Visits,
    /// Notifications have covered all that happened up to this time.
    pub notified_at: Option<Timestamp>,
}

/// What is remembered about one base branch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BaseState {
    /// The last base commit that got a system task, so that a cancelled one does not come back.
    pub sync_offered: Option<CommitId>,
    /// A key for the base commit and the settings that last passed the base check.
    pub checked_base: Option<String>,
    pub red_base: Option<RedBase>,
    pub proposed: Option<LastProposed>,
}

/// What `sdlc/proposed` was last built from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastProposed {
    pub(super) on: CommitId,
    pub changes: Vec<RunId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScheduleRecord {
    pub(super) cron: String,
    /// When it last started, or was first seen.
    pub(super) counted_from: Timestamp,
    /// The task that it last started.
    pub task: Option<TaskId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RedBase {
    /// The task that shows the failure on Now.
    pub(super) reporter: Option<TaskId>,
    /// A key for the commit and the settings that failed.
    pub(super) key: String,
}

/// Newly detected checks, which Now offers to add to the config.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub gates: Vec<Gate>,
    pub setup: Vec<String>,
    #[serde(default)]
    pub services: Vec<Service>,
}

impl WorkspaceState {
    pub fn base(&self, of: &BaseBranch) -> &BaseState {
        static NEW: BaseState =
            BaseState { sync_offered: None, checked_base: None, red_base: None, proposed: None };
        of.0.as_ref().map_or(&self.usual_base, |name| self.other_bases.get(name).unwrap_or(&NEW))
    }

    pub fn base_mut(&mut self, of: &BaseBranch) -> &mut BaseState {
        match &of.0 {
            None => &mut self.usual_base,
            Some(name) => self.other_bases.entry(name.clone()).or_default(),
        }
    }

    pub fn forget_base(&mut self, name: &str) {
        self.other_bases.remove(name);
    }

    pub fn other_bases(&self) -> Vec<BaseBranch> {
        self.other_bases.keys().map(|name| BaseBranch::named(name)).collect()
    }
}

impl Proposal {
    /// The proposal without what a person has since added to the config. `None` if no gate is left.
    pub fn missing_from(mut self, config: &Config) -> Option<Self> {
        let commands = config.gates.iter().map(|gate| &gate.command).chain(&config.setup);
        let configured: Vec<_> = commands.map(ToString::to_string).collect();
        self.gates.retain(|gate| !configured.contains(&gate.command.to_string()));
        self.setup.retain(|command| !configured.contains(command));
        self.services.retain(|service| config.services.iter().all(|known| known.name != service.name));
        (!self.gates.is_empty()).then_some(self)
    }
}
