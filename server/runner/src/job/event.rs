//! What a running agent tells or asks the engine.

use api::checklist::ItemStatus;
use api::{AgentSession, LogEntry};
use domain::permission;
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot};

use super::Usage;

pub type Events = mpsc::Sender<AgentEvent>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Permission {
    pub request: permission::Request,
    /// Whether the agent is in a sandbox, on the machine that runs it.
    pub is_sandboxed: bool,
}

pub enum AgentEvent {
    /// The process is spawned once this is answered.
    Starts(oneshot::Sender<()>),
    Opened(AgentSession),
    Said(LogEntry),
    Asks(Permission, oneshot::Sender<bool>),
    /// A worker has claimed the run. `token` is for its tools, and replaces that of any earlier worker.
    Placed {
        worker: String,
        token: String,
        is_first: bool,
    },
    /// The agent's own to-do list, in full.
    Planned(Vec<(String, ItemStatus)>),
    /// The run's total so far.
    Spent(Usage),
    /// Send the next prompt here, or drop the sender to end the run.
    TurnEnded(oneshot::Sender<String>),
}
