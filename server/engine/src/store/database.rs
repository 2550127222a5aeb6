//! Connections and transactions. There is one writing connection, so writers queue instead of failing.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use sqlx::query::Query;
use sqlx::sqlite::{SqliteArguments, SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions};
use sqlx::{Sqlite, SqlitePool, Transaction};

#[derive(Clone)]
pub(crate) struct Store {
    writer: SqlitePool,
    pub(super) readers: SqlitePool,
}

/// A transaction that sees one workspace's rows, all as of one moment.
pub(crate) struct Tx {
    pub(super) sql: Transaction<'static, Sqlite>,
    pub(super) workspace: String,
}

impl Store {
    pub async fn open(path: &Path) -> Result<Self> {
        let options = SqliteConnectOptions::new().filename(path).journal_mode(SqliteJournalMode::Wal);
        let cannot_open =
            || format!("Cannot open {}. If a newer sdlc wrote it, use that version", path.display());
        let pool = |size| SqlitePoolOptions::new().max_connections(size).test_before_acquire(false);
        // The wait is long, so that a job behind a very large import does not time out and fail its task.
        let writer = pool(1).acquire_timeout(Duration::from_secs(3600));
        let writer =
            writer.connect_with(options.clone().create_if_missing(true)).await.with_context(cannot_open)?;
        super::migrations::migrator().run(&writer).await.with_context(cannot_open)?;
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
    pub(super) async fn begin(&self) -> Result<Transaction<'static, Sqlite>> {
        Ok(self.writer.begin_with("PRAGMA synchronous = FULL; BEGIN IMMEDIATE").await?)
    }

    pub(super) async fn execute(&self, query: Query<'_, Sqlite, SqliteArguments>) -> Result<()> {
        let mut sql = self.begin().await?;
        query.execute(&mut *sql).await?;
        Ok(sql.commit().await?)
    }

    /// One consistent copy of the whole database. Writers are not held up.
    pub async fn copy_to(&self, empty_file: &Path) -> Result<()> {
        sqlx::query("VACUUM INTO ?").bind(empty_file.to_string_lossy()).execute(&self.readers).await?;
        Ok(())
    }
}

impl Tx {
    pub async fn commit(self) -> Result<()> {
        self.sql.commit().await.context("Cannot write to the database")
    }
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
