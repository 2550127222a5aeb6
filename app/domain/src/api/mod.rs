//! What callers send and get back, by JSON route and server function alike.

mod action;
mod diff;
mod flow;
mod github;
mod import;
mod log;
mod planner;
mod review;
mod settings;
mod status;
mod tasks;
mod upkeep;
mod workspace;

pub use action::*;
pub use diff::*;
pub use flow::*;
pub use github::*;
pub use import::*;
pub use log::*;
pub use planner::*;
pub use review::*;
pub use settings::*;
pub use status::*;
pub use tasks::*;
pub use upkeep::*;
pub use workspace::*;
