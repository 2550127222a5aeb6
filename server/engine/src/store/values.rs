//! Values on their way into and out of SQL.

use std::str::FromStr;

use anyhow::{Result, anyhow};
use api::TaskId;
use domain::Task;
use sqlx::types::Json;

use super::task_row::TaskRow;

pub(super) fn docs<T>(rows: Vec<Json<T>>) -> Vec<T> {
    rows.into_iter().map(|Json(doc)| doc).collect()
}

/// A list of tasks as one parameter, for `json_each`.
pub(super) fn numbers(ids: impl IntoIterator<Item = TaskId>) -> Json<Vec<u32>> {
    Json(ids.into_iter().map(|id| id.0).collect())
}

/// An enum that is stored by its name.
pub(super) fn named<T: FromStr<Err: std::fmt::Display>>(stored: &str) -> Result<T> {
    stored.parse().map_err(|error| anyhow!("Cannot read `{stored}` in the database: {error}"))
}

pub(super) fn task_rows(rows: Vec<Json<TaskRow>>) -> Result<Vec<Task>> {
    rows.into_iter().map(|Json(row)| row.into_task()).collect()
}
