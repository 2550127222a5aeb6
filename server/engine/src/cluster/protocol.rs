//! What a worker and the server say to each other. Each message is the body of `POST /worker/OPERATION`.

use std::collections::BTreeMap;

use domain::api::LogEntry;
use domain::checklist::ItemStatus;
use domain::{AgentSession, CommitId};
use serde::{Deserialize, Serialize};

use crate::executor::{AgentJob, AgentReport, GateJob, GateReport, Permission, Preparation, Reuse, Usage};

/// A worker and a server must be the same release.
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Work {
    Agent(Box<AgentJob>),
    Gates(Box<GateJob>),
}

impl Work {
    /// All that a worker may fetch.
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

/// The one message that takes the worker token.
#[derive(Serialize, Deserialize)]
pub(super) struct Claim {
    pub version: String,
    /// Empty to check the token alone.
    pub job: String,
    /// Temporal's count of the job's deliveries.
    pub delivery: u32,
    pub worker: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Grant {
    pub token: String,
    pub work: Work,
    /// Tells this server's workspace from any other on the worker.
    pub repository: String,
    /// The `copyFiles` that exist.
    pub files: BTreeMap<String, Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Call {
    Tell(Vec<News>),
    /// Sent again with the same number for as long as the answer is [`Answer::Pending`].
    Ask(u64, Question),
    /// Waits until the server wants a checkpoint beyond this number.
    AwaitRequest(u64),
    /// Its pack has been sent. The number is that of the request which it answers.
    Checkpoint(CommitId, u64),
    Finish(Box<Outcome>),
}

#[derive(Serialize, Deserialize)]
pub(super) enum News {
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
    /// With the commits that the agent left beside its files.
    Agent(AgentReport, Vec<CommitId>),
    Gates(GateReport),
    /// The worker's machine failed.
    Fault(String),
}
