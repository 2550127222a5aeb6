//! What all workspaces of a server use.

use std::sync::Arc;

use domain::limits::Machine;
use forge::Forges;
use runner::{DataLock, Executor};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::preview_proxy::PreviewProxy;
use crate::run_tools::RunTools;
use crate::store::Store;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Schedule,
    /// Gates and merges what is finished, and starts no task.
    MergeOnly,
    /// Reads and records, and starts no agent or gate.
    RecordOnly,
}

pub(crate) struct Shared {
    pub data: DataLock,
    pub store: Store,
    pub executor: Arc<dyn Executor>,
    pub forges: Forges,
    pub machine: Machine,
    pub mode: Mode,
    /// Where a browser reaches the server.
    pub public_url: String,
    pub run_tools: Arc<RunTools>,
    pub preview_proxy: Arc<dyn PreviewProxy>,
    pub shutdown: CancellationToken,
    /// The work that a shutdown waits for.
    pub background: TaskTracker,
}
