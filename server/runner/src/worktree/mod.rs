//! The life of a job's worktree: it is taken from the pool, set up, saved, and returned to the pool.

mod handed_back;
mod lease;
mod outside_paths;
mod pool;
mod seeding;
mod seeds;
mod services;
mod setup;
mod setup_record;
pub(crate) mod taken;

pub(crate) use lease::Lease;
pub(crate) use pool::{ClaimedWorktree, WarmWorktree, WorktreePool};
pub(crate) use seeding::Seeding;
pub(crate) use setup::{Checkout, SetupLogs, WorktreeSetup};
pub use taken::{release_taken, save_taken};
