//! The command line and the route for workers on other machines. Without the feature `temporal`, both say so.

mod args;
#[cfg(feature = "temporal")]
mod with_temporal;
#[cfg(not(feature = "temporal"))]
mod without_temporal;

pub(crate) use args::{Cluster, Worker};
#[cfg(feature = "temporal")]
pub(crate) use with_temporal::{connect, refuse_workers, work};
#[cfg(not(feature = "temporal"))]
pub(crate) use without_temporal::{connect, refuse_workers, work};
