//! The SQLite database. All SQL is here, and the schema is in `migrations/` at the top of the repository.

mod access;
mod active_tasks;
#[cfg(test)]
mod active_tasks_test;
mod database;
mod forge;
mod lists;
mod load;
mod migrations;
mod plans;
mod pool;
mod queries;
#[cfg(test)]
mod query_plans_test;
mod reads;
mod report;
mod save;
mod task_row;
#[cfg(test)]
mod task_row_test;
mod values;
mod workspaces;

pub(crate) use database::{Store, Tx};
pub(crate) use lists::Page;
pub(crate) use workspaces::WorkspaceRow;
