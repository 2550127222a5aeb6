//! A task as the rules see it.
//!
//! It is neither stored nor sent: the engine's `TaskRow` is the stored form, and `api::TaskView` the one on the
//! wire. So it can change shape freely, as long as both conversions follow.

mod definition;
mod parts;
mod pull_request;
mod review_record;
mod stack;
mod view;

pub use definition::Task;
pub use parts::{
    Attempts, Kind, Links, Merge, NextRun, Origin, Planning, ProfileChoice, Runs, Scope, Shape, Start,
};
pub use pull_request::{OpenedPull, PullRequest};
pub use review_record::ReviewRecord;
pub use stack::{Stack, Stage};
