//! The engine behind the service traits of `domain`. Every permission check is made here.

mod overview;
mod pins;
mod planner;
mod reviews;
mod settings;
mod tasks;
mod workspaces;
