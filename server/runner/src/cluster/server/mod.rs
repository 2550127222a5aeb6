//! The server's side of a cluster: queues jobs, answers the workers' requests, and keeps track of the workers.

mod calls;
mod executor;
mod record;
mod remote_job;
mod requests;
mod workers;

pub use executor::{ClusterSettings, TemporalExecutor};
pub use requests::WorkerReply;
