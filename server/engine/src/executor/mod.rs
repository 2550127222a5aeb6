//! Agent runs and gate runs as serialisable jobs: a commit goes in, and events and a commit or result come out.

mod acp;
mod agent;
mod checkout;
mod command_agent;
mod copies;
mod gates;
mod lease;
mod local;
mod neighbours;
mod package_managers;
mod pool;
mod ports;
mod preparation;
mod process;
mod programs;
mod question;
mod room;
mod sandbox;
mod services;
mod session;
mod usage;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use domain::agents::{Launch, Outage};
use domain::api::{LogEntry, Worker};
use domain::checklist::ItemStatus;
use domain::config::{Command, Config, Gate, Machine};
use domain::{AgentSession, CommitId, Failure, GateResult, GateStatus, LeftOut, RunId, permission};
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

pub(crate) use local::LocalExecutor;
pub(crate) use pool::{Reuse, worktrees_in};
pub(crate) use preparation::Preparation;
pub(crate) use question::{Answer, Question};
pub(crate) use sandbox::Availability;
#[cfg(target_os = "linux")]
pub use sandbox::landlock;
pub(crate) use usage::{Tokens, Usage};

use crate::git::Repo;
use crate::logs::LiveOutput;

#[async_trait]
pub(crate) trait Executor: Send + Sync {
    /// However the agent ends, its work is under the run's ref by the time that this returns.
    async fn run_agent(&self, site: Site<'_>, job: AgentJob, events: Events) -> Result<AgentReport>;

    /// A running agent's files as they are now, as a commit on its run's base.
    async fn checkpoint(&self, site: Site<'_>, run: RunId) -> Result<CommitId>;

    async fn run_gates(&self, site: Site<'_>, job: GateJob) -> Result<GateReport>;

    /// The agent runs on this machine.
    async fn ask(&self, site: Site<'_>, question: Question) -> Result<Answer>;

    /// That of this machine.
    async fn sandbox(&self) -> Availability;

    /// Whether each machine that runs jobs has one.
    async fn has_sandbox(&self) -> bool;

    /// The machines that run this workspace's jobs, unless that is this one.
    fn fleet(&self, _: Site<'_>) -> Option<Fleet> {
        None
    }

    fn awaits_worker(&self, _site: Site<'_>, _run: RunId) -> bool {
        false
    }

    /// Whether a run that an earlier process started is still going on elsewhere.
    fn still_runs(&self, _: Site<'_>, _: RunId) -> bool {
        false
    }

    /// Like [`Self::run_agent`], for such a run.
    async fn rejoin(&self, _: Site<'_>, _: RunId, _: Events) -> Result<AgentReport> {
        Ok(AgentReport::of(Ending::Stopped))
    }

    /// Removes the worktrees that have not been used for this long.
    async fn prune(&self, site: Site<'_>, idle_for: Duration);

    /// Saves what the jobs of an earlier process left behind, and clears their worktrees away.
    /// `former` are the folders in which the workspace's worktrees used to be, which are emptied.
    async fn recover(&self, site: Site<'_>, former: &[PathBuf]) -> Result<()>;
}

pub(crate) struct Fleet {
    pub workers: Vec<Worker>,
    pub unserved_queues: Vec<String>,
    /// How many jobs wait in those.
    pub stranded_agents: usize,
    pub stranded_gates: usize,
}

/// What a job needs on the machine that runs it.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub repo: &'a Repo,
    pub worktrees: &'a Path,
    pub stop: &'a CancellationToken,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct AgentJob {
    pub start: CommitId,
    /// `start` without the task's earlier work.
    pub base: CommitId,
    pub preparation: Preparation,
    pub reuse: Reuse,
    pub launch: Launch,
    pub prompt: String,
    pub env: BTreeMap<String, String>,
    pub tools: ToolServer,
    /// The session to go on in, where the agent can load it.
    pub resume: Option<AgentSession>,
    /// The agent is an Architect, and hands back a plan file.
    pub wants_plan: bool,
    #[serde(default)]
    pub format: Vec<Command>,
    pub result: RunCommit,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ToolServer {
    pub url: String,
    pub token: String,
}

/// How the agent's work is to be committed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RunCommit {
    pub run: RunId,
    pub parents: Vec<CommitId>,
    pub message: String,
    pub artifacts: PathBuf,
}

pub(crate) type Events = mpsc::Sender<AgentEvent>;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Permission {
    pub request: permission::Request,
    /// On the machine that runs it.
    pub is_sandboxed: bool,
}

pub(crate) enum AgentEvent {
    /// The process is spawned once this is answered.
    Starts(oneshot::Sender<()>),
    Opened(AgentSession),
    Said(LogEntry),
    Asks(Permission, oneshot::Sender<bool>),
    /// A worker has the run, with this token for its tools. Whoever had it before is out.
    #[cfg_attr(not(feature = "temporal"), expect(dead_code))]
    Placed {
        worker: String,
        token: String,
        is_first: bool,
    },
    /// The whole of the agent's own to-do list.
    Planned(Vec<(String, ItemStatus)>),
    /// The run's total so far.
    Spent(Usage),
    /// Takes the next prompt. Dropping it ends the run.
    TurnEnded(oneshot::Sender<String>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct AgentReport {
    pub ending: Ending,
    /// `None` when no agent started.
    pub commit: Option<CommitId>,
    pub usage: Usage,
    /// The text of the plan file, if one was wanted and written.
    pub plan: Option<String>,
    pub last_output: String,
    pub left_out: Vec<LeftOut>,
    pub warnings: Vec<String>,
}

impl AgentReport {
    pub fn of(ending: Ending) -> Self {
        Self {
            ending,
            commit: None,
            usage: Usage::default(),
            plan: None,
            last_output: String::new(),
            left_out: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Ending {
    /// The agent claims to be done.
    Finished,
    TryLater(Outage),
    /// Its account can pay for no more.
    OutOfCredit(Failure),
    Stopped,
    /// Stopped at the limit with this key.
    OverBudget(String),
    Failed(Failure),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct GateJob {
    pub commit: CommitId,
    pub preparation: Preparation,
    pub reuse: Reuse,
    pub gates: Vec<Gate>,
    pub artifacts: PathBuf,
    /// Starts the name of each log, such as `gate` or `merge`.
    pub label: String,
    /// How many gates of the config come before these.
    pub earlier: usize,
    /// Where a person watches it. A worker shows nothing there.
    #[serde(skip)]
    pub live: Option<LiveOutput>,
}

impl GateJob {
    pub fn new(config: &Config, commit: CommitId, artifacts: PathBuf, label: &str, machine: Machine) -> Self {
        Self {
            commit,
            preparation: config.into(),
            reuse: Reuse::up_to(config.execution.gate_runners(machine), config),
            gates: config.gates.clone(),
            artifacts,
            label: label.to_owned(),
            earlier: 0,
            live: None,
        }
    }

    pub fn skipped(&self) -> Vec<GateResult> {
        self.gates.iter().map(|gate| GateResult::not_run(gate.name.clone(), GateStatus::Skipped)).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct GateReport {
    pub results: Vec<GateResult>,
    /// A gate or a setup command failed.
    pub failure: Option<Failure>,
}

impl GateReport {
    pub fn failed_gate(&self) -> Option<&str> {
        self.results.iter().find(|result| result.status == GateStatus::Fail).map(|result| &*result.gate)
    }
}

/// The error of a job that goes on elsewhere while the server stops.
#[derive(Debug, thiserror::Error)]
#[error("The job goes on without this server")]
pub(crate) struct Detached;

/// The error of a job that was told to stop.
#[derive(Debug, thiserror::Error)]
#[error("The job was stopped")]
pub(crate) struct Stopped;
