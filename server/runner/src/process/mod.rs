//! Starts a job's commands, each under a supervisor and in the job's environment.

mod commands;
mod environment;
mod output;
mod ports;
mod programs;
mod supervised;
pub mod supervisor;

pub(crate) use commands::CommandFailure;
pub(crate) use environment::{JobEnvironment, MachineResources};
pub(crate) use output::{next_batch, record_output};
pub(crate) use ports::Ports;
pub(crate) use supervised::{Launcher, Supervised, describe_failure};
