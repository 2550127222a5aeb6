//! Agents that speak the Agent Client Protocol. No other module uses the protocol's crate.

mod connection;
mod ending;
mod listener;
mod opening;
mod retries;
mod tools;

pub(super) use connection::run;
