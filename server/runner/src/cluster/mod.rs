//! Runs agent and gate jobs on other machines, through Temporal.
//!
//! Temporal queues a job, watches its heartbeat, cancels it and delivers it again. It only ever holds the job's id.
//! A worker claims that id at the server and gets a token, with which everything else is sent over HTTP.

mod identity;
mod protocol;
mod server;
mod temporal;
mod worker;

pub use server::{ClusterSettings, TemporalExecutor, WorkerReply};
pub use worker::{WorkerSettings, work};
