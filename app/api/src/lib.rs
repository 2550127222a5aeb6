//! What crosses the wire: requests, views, and the service traits that the engine implements.
//!
//! It builds for wasm, and an edit here rebuilds the dashboard. So a rule belongs in `domain`, and only what the
//! browser must also work out belongs here. The doc comments of these types are the text of the OpenAPI document.

#[macro_use]
mod macros;

mod action;
mod attachment;
pub mod checklist;
pub mod config;
mod diff;
mod error;
mod escalation;
mod event;
mod failure;
mod flow;
mod forge;
mod gate;
mod ids;
mod import;
pub mod layout;
mod log;
mod planner;
mod preview;
mod progress;
mod proof;
mod report;
mod review;
mod run;
mod second_opinion;
pub mod services;
mod settings;
mod state;
mod status;
mod take_over;
mod task;
mod tasks;
pub mod text;
mod upkeep;
mod workspace;

pub use action::*;
pub use attachment::*;
pub use diff::*;
pub use error::*;
pub use escalation::*;
pub use event::*;
pub use failure::*;
pub use flow::*;
pub use forge::*;
pub use gate::*;
pub use ids::*;
pub use import::*;
pub use log::*;
pub use planner::*;
pub use preview::*;
pub use progress::*;
pub use proof::*;
pub use report::*;
pub use review::*;
pub use run::*;
pub use second_opinion::*;
pub use settings::*;
pub use state::*;
pub use status::*;
pub use take_over::*;
pub use task::*;
pub use tasks::*;
pub use upkeep::*;
pub use workspace::*;
