//! Runs a statement, and reads its rows as Rust values. Each statement is prepared once per connection.

use anyhow::{Context, Result};
use rusqlite::types::FromSql;
use rusqlite::{Connection, Error, Params, Row};
use serde::de::DeserializeOwned;

use super::values::Json;

/// A tuple with a value for each column.
pub(super) trait Columns: for<'a> TryFrom<&'a Row<'a>, Error = Error> {}

impl<T: for<'a> TryFrom<&'a Row<'a>, Error = Error>> Columns for T {}

pub(super) trait Queries {
    fn run(&self, sql: &str, values: impl Params) -> Result<()>;

    fn rows<T: Columns>(&self, sql: &str, values: impl Params) -> Result<Vec<T>>;

    fn row<T: Columns>(&self, sql: &str, values: impl Params) -> Result<T> {
        self.rows(sql, values)?.pop().context("A row is missing from the database")
    }

    fn column<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<Vec<T>> {
        Ok(self.rows(sql, values)?.into_iter().map(|(value,)| value).collect())
    }

    fn value<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<T> {
        self.row(sql, values).map(|(value,)| value)
    }

    /// For one column of JSON.
    fn docs<T: DeserializeOwned>(&self, sql: &str, values: impl Params) -> Result<Vec<T>> {
        Ok(self.rows(sql, values)?.into_iter().map(|(Json(doc),)| doc).collect())
    }

    fn doc<T: DeserializeOwned>(&self, sql: &str, values: impl Params) -> Result<T> {
        self.row(sql, values).map(|(Json(doc),)| doc)
    }
}

impl Queries for Connection {
    fn run(&self, sql: &str, values: impl Params) -> Result<()> {
        Ok(self.prepare_cached(sql)?.execute(values).map(drop)?)
    }

    fn rows<T: Columns>(&self, sql: &str, values: impl Params) -> Result<Vec<T>> {
        Ok(self.prepare_cached(sql)?.query_map(values, |row| row.try_into())?.collect::<Result<_, _>>()?)
    }
}
