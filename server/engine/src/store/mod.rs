//! All SQL lives here. There is one writing connection, so writers queue instead of failing.

mod access;
mod github;
mod lists;
mod load;
#[cfg(test)]
mod plans_test;
mod reads;
mod save;

use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result};
use domain::TaskId;
use domain::board::WorkspaceState;
use sqlx::query::Query;
use sqlx::sqlite::{SqliteArguments, SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions};
use sqlx::types::Json;
use sqlx::{Sqlite, SqlitePool, Transaction};

pub(crate) use lists::Page;

pub(crate) struct Store {
    writer: SqlitePool,
    readers: SqlitePool,
}

/// A transaction that sees one workspace's rows, all as of one moment.
pub(crate) struct Tx {
    sql: Transaction<'static, Sqlite>,
    workspace: String,
}

#[derive(sqlx::FromRow)]
pub(crate) struct WorkspaceRow {
    pub id: String,
    pub path: String,
    pub git_dir: String,
    pub is_removed: bool,
}

impl Store {
    pub async fn open(path: &Path) -> Result<Self> {
        let options = SqliteConnectOptions::new().filename(path).journal_mode(SqliteJournalMode::Wal);
        let cannot_open =
            || format!("Cannot open {}. If a newer sdlc wrote it, use that version", path.display());
        let pool = |size| SqlitePoolOptions::new().max_connections(size).test_before_acquire(false);
        // A job that gave up waiting behind a very large import would fail its task.
        let writer = pool(1).acquire_timeout(Duration::from_secs(3600));
        let writer =
            writer.connect_with(options.clone().create_if_missing(true)).await.with_context(cannot_open)?;
        sqlx::migrate!("../../migrations").run(&writer).await.with_context(cannot_open)?;
        // In KiB. Each write empties the readers' caches, and the kernel keeps the pages anyway.
        let readers = pool(4).connect_lazy_with(options.pragma("cache_size", "-400"));
        Ok(Self { writer, readers })
    }

    pub async fn read(&self, workspace: &str) -> Result<Tx> {
        Ok(Tx { sql: self.readers.begin().await?, workspace: workspace.to_owned() })
    }

    pub async fn write(&self, workspace: &str) -> Result<Tx> {
        Ok(Tx { sql: self.begin().await?, workspace: workspace.to_owned() })
    }

    /// Its commit does not wait for the disk. It outlives any crash of the server. A power cut before the next
    /// synced commit may undo it, which is as if the server had been killed a moment earlier.
    pub async fn write_unsynced(&self, workspace: &str) -> Result<Tx> {
        let sql = self.writer.begin_with("PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE").await?;
        Ok(Tx { sql, workspace: workspace.to_owned() })
    }

    /// Every other write starts here, since the connection keeps the last transaction's setting.
    async fn begin(&self) -> Result<Transaction<'static, Sqlite>> {
        Ok(self.writer.begin_with("PRAGMA synchronous = FULL; BEGIN IMMEDIATE").await?)
    }

    async fn execute(&self, query: Query<'_, Sqlite, SqliteArguments>) -> Result<()> {
        let mut sql = self.begin().await?;
        query.execute(&mut *sql).await?;
        Ok(sql.commit().await?)
    }

    /// One consistent copy of the whole database. Writers are not held up.
    pub async fn copy_to(&self, empty_file: &Path) -> Result<()> {
        sqlx::query("VACUUM INTO ?").bind(empty_file.to_string_lossy()).execute(&self.readers).await?;
        Ok(())
    }

    pub async fn workspaces(&self) -> Result<Vec<WorkspaceRow>> {
        Ok(sqlx::query_as("SELECT id, path, git_dir, is_removed FROM workspaces ORDER BY rowid")
            .fetch_all(&self.readers)
            .await?)
    }

    pub async fn remove_workspace(&self, id: &str) -> Result<()> {
        self.execute(sqlx::query("UPDATE workspaces SET is_removed = 1 WHERE id = ?").bind(id)).await
    }

    pub async fn workspace_of_conversation(&self, id: &str) -> Result<Option<String>> {
        Ok(sqlx::query_scalar("SELECT workspace FROM conversations WHERE id = ?")
            .bind(id)
            .fetch_optional(&self.readers)
            .await?)
    }

    pub async fn add_workspace(&self, row: &WorkspaceRow) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO workspaces (id, path, git_dir, doc) VALUES (?, ?, ?, ?)
             ON CONFLICT (id) DO UPDATE SET path = excluded.path, git_dir = excluded.git_dir, is_removed = 0",
        );
        let query = query.bind(&row.id).bind(&row.path).bind(&row.git_dir);
        self.execute(query.bind(Json(WorkspaceState::default()))).await
    }
}

impl Tx {
    pub async fn commit(self) -> Result<()> {
        self.sql.commit().await.context("Cannot write to the database")
    }
}

fn docs<T>(rows: Vec<Json<T>>) -> Vec<T> {
    rows.into_iter().map(|Json(doc)| doc).collect()
}

/// A list of tasks as one parameter, for `json_each`.
fn numbers(ids: impl IntoIterator<Item = TaskId>) -> Json<Vec<u32>> {
    Json(ids.into_iter().map(|id| id.0).collect())
}

fn word<T: FromStr<Err = String>>(stored: &str) -> Result<T> {
    stored.parse().map_err(anyhow::Error::msg)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_unsynced_write_leaves_the_next_one_synced() {
        let scratch = tempfile::tempdir().unwrap();
        let store = Store::open(&scratch.path().join("test.db")).await.unwrap();
        let level = async |mut tx: Tx| -> u8 {
            sqlx::query_scalar("PRAGMA synchronous").fetch_one(&mut *tx.sql).await.unwrap()
        };
        assert_eq!(level(store.write_unsynced("shop").await.unwrap()).await, 1);
        assert_eq!(level(store.write("shop").await.unwrap()).await, 2);
    }
}
