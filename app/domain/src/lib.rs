//! The rules of SDLC Flow and the types that every layer shares.
//!
//! Nothing here does I/O: a function takes facts and returns a decision, and the engine carries it out.
//! The `server` feature adds what the browser never runs.

#[macro_use]
mod macros;

pub mod api;
pub mod checklist;
pub mod config;
mod error;
mod escalation;
mod event;
mod ids;
pub mod layout;
pub mod lifecycle;
mod run;
pub mod services;
mod task;
pub mod text;

#[cfg(feature = "server")]
pub mod acceptance;
#[cfg(feature = "server")]
pub mod access;
#[cfg(feature = "server")]
pub mod agents;
#[cfg(feature = "server")]
pub mod board;
#[cfg(feature = "server")]
pub mod caches;
#[cfg(feature = "server")]
pub mod checkout;
#[cfg(feature = "server")]
pub mod compare;
#[cfg(feature = "server")]
pub mod environment;
#[cfg(feature = "server")]
pub mod github;
#[cfg(feature = "server")]
mod graph;
#[cfg(feature = "server")]
pub mod home;
#[cfg(feature = "server")]
pub mod left_out;
#[cfg(feature = "server")]
pub mod neighbours;
#[cfg(feature = "server")]
pub mod paths;
#[cfg(feature = "server")]
pub mod permission;
#[cfg(feature = "server")]
pub mod plan;
#[cfg(feature = "server")]
pub mod planner;
#[cfg(feature = "server")]
pub mod prompt;
#[cfg(feature = "server")]
pub mod remedy;
#[cfg(feature = "server")]
pub mod risk;
#[cfg(feature = "server")]
pub mod secrets;
#[cfg(feature = "server")]
pub mod stack;
#[cfg(feature = "server")]
pub mod sync;
#[cfg(feature = "server")]
pub mod tools;
#[cfg(feature = "server")]
mod word_list;

pub use error::{Error, ErrorCode, Result};
pub use escalation::{Disposition, Escalation, EscalationKind, Resolution};
pub use event::{Event, EventKind};
pub use ids::{CommitId, EscalationId, RunId, TaskId, Timestamp};
pub use lifecycle::State;
pub use run::{
    AgentSession, GateResult, GateStatus, LeftOut, LeftOutKind, ProfileRule, Role, Run, RunStatus,
};
pub use task::{
    Candidate, Failure, FailureCode, OutputType, Phase, Risk, Source, Task, TaskKind, TaskSpec, WaitingOn,
    Work,
};
