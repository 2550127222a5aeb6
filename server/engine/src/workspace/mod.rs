//! One repository that the server may work in. A [`Workspace`] only holds its parts, and a function takes the
//! part that it needs.

mod branches;
mod config;
mod connection;
mod database;
mod definition;
mod executor;

mod attachments;
mod gate_runs;
mod job_limit;
mod machine_watch;
mod previews;
mod run_folders;

pub(crate) use branches::BranchTips;
pub(crate) use config::{WHILE_AWAY, config_changes, config_view};
pub(crate) use connection::Connection;
pub(crate) use database::Database;
pub(crate) use definition::Workspace;
pub(crate) use gate_runs::Flakes;
pub(crate) use machine_watch::MachineFault;
pub(crate) use previews::{Phase as PreviewPhase, PreviewRun};
pub(crate) use run_folders::checklist_json;
