//! The engine behind the service traits of `domain`. Every permission check is made here.

mod actions;
mod doctor;
mod overview;
mod pins;
mod planner;
mod plans;
mod remotes;
mod reviews;
mod run_tools;
mod settings;
mod tasks;
mod upkeep;
mod workspaces;
