//! Runs the gates in order on a clean checkout of one commit, stopping at the first failure.

mod failed_tests;
mod locks;
mod run;

pub(crate) use locks::GateLocks;
pub(crate) use run::run;
