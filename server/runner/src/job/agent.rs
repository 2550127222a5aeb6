//! A job that runs an agent, and its report.

use std::collections::BTreeMap;
use std::path::PathBuf;

use api::config::Command;
use api::{AgentSession, Attachment, CommitId, Failure, LeftOut, RunId};
use domain::agents::{Launch, Outage};
use serde::{Deserialize, Serialize};

use super::{Preparation, Reuse, Usage};

#[derive(Clone, Serialize, Deserialize)]
pub struct AgentJob {
    pub start: CommitId,
    /// `start` without the task's earlier work.
    pub base: CommitId,
    pub preparation: Preparation,
    pub reuse: Reuse,
    pub launch: Launch,
    pub prompt: String,
    pub env: BTreeMap<String, String>,
    pub tools: ToolServer,
    /// The session to resume, if the agent can load sessions.
    pub resume: Option<AgentSession>,
    /// The agent is an Architect, and writes a plan file.
    pub wants_plan: bool,
    #[serde(default)]
    pub format: Vec<Command>,
    /// The whole log of the gate that the last attempt failed. The agent gets it as a file.
    #[serde(default)]
    pub failure_log: Option<String>,
    #[serde(default)]
    pub attachments: Vec<AttachedFile>,
    pub result: RunCommit,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ToolServer {
    pub url: String,
    pub token: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct AttachedFile {
    pub id: Attachment,
    /// In base64.
    pub data: String,
}

/// How the agent's work is to be committed.
#[derive(Clone, Serialize, Deserialize)]
pub struct RunCommit {
    pub run: RunId,
    pub parents: Vec<CommitId>,
    pub message: String,
    pub artifacts: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct AgentReport {
    pub ending: Ending,
    /// `None` when no agent started.
    pub commit: Option<CommitId>,
    pub usage: Usage,
    /// The text of the plan file, if one was wanted and written.
    pub plan: Option<String>,
    /// The end of all that it printed, as evidence for a failure. Its final message is in the transcript.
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
pub enum Ending {
    /// The agent claims to be done.
    Finished,
    TryLater(Outage),
    /// The agent's account is out of credit.
    OutOfCredit(Failure),
    Stopped,
    /// Stopped at a limit. Holds the limit's config key.
    OverBudget(String),
    Failed(Failure),
}
