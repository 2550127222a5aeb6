//! The messages between a worker and the server. Each is the body of `POST /worker/OPERATION`.

use std::collections::BTreeMap;

use api::checklist::ItemStatus;
use api::{AgentSession, CommitId, LogEntry};
use serde::{Deserialize, Serialize};

use crate::job::{AgentJob, AgentReport, GateJob, GateReport, Permission, Preparation, Reuse, Usage};

/// A worker and a server must be the same release.
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The operation that takes a [`Claim`].
pub(super) const CLAIM: &str = "claim";

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Work {
    Agent(Box<AgentJob>),
    Gates(Box<GateJob>),
}

impl Work {
    /// The only commits that the worker may fetch.
    pub fn commits(&self) -> Vec<CommitId> {
        match self {
            Self::Agent(job) => {
                [&job.start, &job.base].into_iter().chain(&job.result.parents).cloned().collect()
            }
            Self::Gates(job) => vec![job.commit.clone()],
        }
    }

    pub fn preparation(&self) -> &Preparation {
        match self {
            Self::Agent(job) => &job.preparation,
            Self::Gates(job) => &job.preparation,
        }
    }

    pub fn preparation_mut(&mut self) -> &mut Preparation {
        match self {
            Self::Agent(job) => &mut job.preparation,
            Self::Gates(job) => &mut job.preparation,
        }
    }

    pub fn reuse(&self) -> &Reuse {
        match self {
            Self::Agent(job) => &job.reuse,
            Self::Gates(job) => &job.reuse,
        }
    }

    pub fn artifacts(&self) -> &std::path::Path {
        match self {
            Self::Agent(job) => &job.result.artifacts,
            Self::Gates(job) => &job.artifacts,
        }
    }
}

/// Asks for a job that Temporal has delivered. It is the only message that is sent with the worker token.
#[derive(Serialize, Deserialize)]
pub(super) struct Claim {
    pub version: String,
    /// The job's id, or empty to check only the token.
    pub job: String,
    /// Temporal's count of the job's deliveries.
    pub delivery: u32,
    pub worker: String,
}

/// The answer to a claim: the job, and the token for all further requests about it.
#[derive(Serialize, Deserialize)]
pub(super) struct Grant {
    pub token: String,
    pub work: Work,
    /// A name for the workspace that is unique among all servers that use the worker.
    pub repository: String,
    /// The `copyFiles` that exist.
    pub files: BTreeMap<String, Vec<u8>>,
}

/// The body of the operation `call`, to which the server gives an [`Answer`].
#[derive(Serialize, Deserialize)]
pub(super) enum Call {
    #[serde(rename = "Tell")]
    Events(Vec<Event>),
    /// Sent again with the same number for as long as the answer is [`Answer::Pending`].
    Ask(u64, Question),
    /// Waits until the server asks for a checkpoint with a higher number than this.
    #[serde(rename = "AwaitRequest")]
    AwaitCheckpointRequest(u64),
    /// A commit whose pack has been pushed, and the number of the request that it answers.
    Checkpoint(CommitId, u64),
    Finish(Box<Outcome>),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Event {
    Opened(AgentSession),
    Said(LogEntry),
    Planned(Vec<(String, ItemStatus)>),
    Spent(Usage),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Question {
    MayStart,
    Permit(Permission),
    NextTurn,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Answer {
    Pending,
    Yes,
    No,
    Prompt(String),
    Checkpoint(u64),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Outcome {
    /// The report, and the commits that the agent itself made.
    Agent(AgentReport, Vec<CommitId>),
    Gates(GateReport),
    /// The worker's machine failed.
    Fault(String),
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn renamed_calls_keep_their_wire_names() {
        assert_eq!(json!(Call::Events(Vec::new())), json!({"Tell": []}));
        assert_eq!(json!(Call::AwaitCheckpointRequest(3)), json!({"AwaitRequest": 3}));
    }
}
