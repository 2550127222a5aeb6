//! Runs agents and gates in worktrees, on this machine or on workers. It knows nothing of tasks or the database.
//!
//! The engine gives a job to an [`Executor`]: a commit goes in, and events and a commit or gate results come out.
//! From the top down:
//!
//! - `local` and `cluster` are the two executors;
//! - `agent`, `gates` and `preview` run one job each;
//! - `worktree` prepares, reuses and saves the folder in which a job runs;
//! - `process` starts its commands, inside a `sandbox`;
//! - `job` holds the types that go in and come out.

mod agent;
mod atomic_write;
mod clock;
#[cfg(feature = "temporal")]
pub mod cluster;
mod copy_files;
mod data_dir;
mod executor;
mod gates;
pub mod host;
mod job;
mod keep_awake;
mod local;
pub mod logs;
pub mod notify;
mod package_managers;
pub mod planner_model;
mod preview;
mod process;
mod run_files;
mod sandbox;
mod screenshots;
mod secret;
mod tls;
mod worktree;
pub mod worktree_dir;
mod worktree_paths;

pub use atomic_write::write_whole;
pub use clock::{now, time_zone};
pub use data_dir::{DataDir, DataLock, ServerInfo};
pub use executor::{Executor, LocalJobs, WorkerPool};
pub use git::Stopped;
pub use job::{
    AgentEvent, AgentJob, AgentReport, Answer, AttachedFile, Detached, Ending, Events, GateEdit, GateJob,
    GateReport, JobContext, Permission, Preparation, PreviewJob, Question, Reuse, RunCommit, TakeOverJob,
    Tokens, ToolServer, Usage,
};
pub use keep_awake::KeepAwake;
pub use local::LocalExecutor;
pub use process::supervisor;
pub use run_files::{read_left_out, remove_links};
#[cfg(target_os = "linux")]
pub use sandbox::landlock;
pub use sandbox::{Availability, Kind as SandboxKind};
pub use screenshots::screenshots_in;
pub use secret::new_secret;
pub use tls::install_tls_provider;
pub use worktree::{release_taken, save_taken};
pub use worktree_paths::worktrees_in;
