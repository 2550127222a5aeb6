//! Values on their way into and out of SQL.

use std::str::FromStr;

use anyhow::{Result, anyhow};
use api::TaskId;
use domain::Task;
use rusqlite::ToSql;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::task_row::TaskRow;

/// A value that SQL sees as JSON text.
pub(super) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        let text = serde_json::to_string(&self.0);
        text.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?.into_sql(target)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

/// A list of tasks as one parameter, for `json_each`.
pub(super) fn numbers(ids: impl IntoIterator<Item = TaskId>) -> Json<Vec<u32>> {
    Json(ids.into_iter().map(|id| id.0).collect())
}

/// An enum that is stored by its name.
pub(super) fn named<T: FromStr<Err: std::fmt::Display>>(stored: &str) -> Result<T> {
    stored.parse().map_err(|error| anyhow!("Cannot read `{stored}` in the database: {error}"))
}

pub(super) fn task_rows(rows: Vec<TaskRow>) -> Result<Vec<Task>> {
    rows.into_iter().map(TaskRow::into_task).collect()
}
