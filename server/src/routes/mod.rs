//! The JSON routes: a file for each resource, and `table` to list them all. A handler makes one call to a service.

mod extract;
mod files;
mod planner;
mod remotes;
mod reviews;
mod settings;
mod table;
mod tasks;
mod upkeep;
mod watch;
mod workspaces;

pub(crate) use extract::{Params, Refusal, too_large};
pub(crate) use table::{LARGEST_IMPORT, LARGEST_UPLOAD, health, not_found, router, wrong_method};
