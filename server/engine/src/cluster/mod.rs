//! Agent and gate jobs on other machines, through Temporal.
//!
//! Temporal queues a job, watches its heartbeat, cancels it and delivers it again. All that it ever holds is the
//! job's id. A worker claims that id at the server for a token, and everything else travels over HTTP under it.

mod desk;
mod dispatch;
mod fleet;
mod posting;
mod protocol;
mod temporal;
mod worker;

pub use desk::WorkerReply;
pub(crate) use dispatch::TemporalExecutor;
pub use worker::{WorkerSettings, work};

#[derive(Clone)]
pub struct ClusterSettings {
    /// Temporal's `host:port`, or a URL.
    pub address: String,
    /// How long a worker may be silent before its jobs go to another.
    pub patience: std::time::Duration,
}
