//! What goes into a job and what comes out of it.
//!
//! These types are sent to workers, and stored while a worker has the job, so their serialised names must stay.

mod agent;
mod context;
mod event;
mod gates;
mod local;
pub(crate) mod operator_log;
mod preparation;
mod question;
mod reuse;
mod usage;

pub use agent::{AgentJob, AgentReport, AttachedFile, Ending, RunCommit, ToolServer};
pub use context::{Detached, JobContext};
pub use event::{AgentEvent, Events, Permission};
pub use gates::{GateEdit, GateJob, GateReport};
pub use local::{PreviewJob, TakeOverJob};
pub use preparation::Preparation;
pub use question::{Answer, Question};
pub use reuse::Reuse;
pub use usage::{Tokens, Usage};
