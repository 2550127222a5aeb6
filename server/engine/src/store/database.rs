//! Transactions. There is one writing connection, so writers queue instead of failing.
//!
//! A query runs on its caller's thread, since most take less time than waking another thread would. What may take
//! long, such as waiting for the disk, first hands that thread's other work on with `block_in_place`.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use rusqlite::Params;
use tokio::task::block_in_place;

use super::active_tasks::ActiveTasks;
use super::migrations::migrate;
use super::pool::{Lent, Pool};
use super::queries::Queries;

const WRITER_PRAGMAS: &str = "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON";
/// In KiB. Each write empties the readers' caches, and the kernel keeps the pages anyway.
const READER_PRAGMAS: &str = "PRAGMA cache_size = -400";

#[derive(Clone)]
pub(crate) struct Store {
    writer: Arc<Pool>,
    pub(super) readers: Arc<Pool>,
    active: Arc<ActiveTasks>,
}

/// A transaction that sees one workspace's rows, all as of one moment.
pub(crate) struct Tx {
    pub(super) sql: Lent,
    pub(super) workspace: String,
    pub(super) active: Arc<ActiveTasks>,
    /// It has written tasks, which a rollback may yet take back.
    pub(super) has_saved: bool,
    is_synced: bool,
}

impl Store {
    pub async fn open(path: &Path) -> Result<Self> {
        let writer = Pool::new(path, 1, WRITER_PRAGMAS);
        writer.lend().await.and_then(|sql| migrate(&sql)).with_context(|| {
            format!("Cannot open {}. If a newer sdlc wrote it, use that version", path.display())
        })?;
        Ok(Self { writer, readers: Pool::new(path, 4, READER_PRAGMAS), active: Arc::default() })
    }

    pub async fn read(&self, workspace: &str) -> Result<Tx> {
        let sql = self.readers.lend().await?;
        sql.run("BEGIN", ())?;
        Ok(self.tx(sql, workspace, false))
    }

    pub async fn write(&self, workspace: &str) -> Result<Tx> {
        Ok(self.tx(self.begin("FULL").await?, workspace, true))
    }

    /// Its commit does not wait for the disk. It outlives any crash of the server. A power cut before the next
    /// synced commit may undo it, which is as if the server had been killed a moment earlier.
    pub async fn write_unsynced(&self, workspace: &str) -> Result<Tx> {
        Ok(self.tx(self.begin("NORMAL").await?, workspace, false))
    }

    /// Every write starts here, since the connection keeps the last transaction's setting.
    async fn begin(&self, synchronous: &str) -> Result<Lent> {
        let sql = self.writer.lend().await?;
        sql.execute_batch(&format!("PRAGMA synchronous = {synchronous}; BEGIN IMMEDIATE"))?;
        Ok(sql)
    }

    fn tx(&self, sql: Lent, workspace: &str, is_synced: bool) -> Tx {
        Tx { sql, workspace: workspace.to_owned(), active: self.active.clone(), has_saved: false, is_synced }
    }

    /// For the rows that belong to no workspace.
    pub(super) async fn write_shared(&self) -> Result<Tx> {
        self.write("").await
    }

    pub(super) async fn execute(&self, statement: &str, values: impl Params) -> Result<()> {
        let tx = self.write_shared().await?;
        tx.sql.run(statement, values)?;
        tx.commit()
    }

    /// One consistent copy of the whole database. Writers are not held up.
    pub async fn copy_to(&self, empty_file: &Path) -> Result<()> {
        let sql = self.readers.lend().await?;
        block_in_place(|| sql.run("VACUUM INTO ?", [empty_file.to_string_lossy()]))
    }
}

impl Tx {
    pub fn commit(self) -> Result<()> {
        let commit = || self.sql.run("COMMIT", ()).context("Cannot write to the database");
        if self.is_synced { block_in_place(commit) } else { commit() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_unsynced_write_leaves_the_next_one_synced() {
        let scratch = tempfile::tempdir().unwrap();
        let store = Store::open(&scratch.path().join("test.db")).await.unwrap();
        let level = |tx: Tx| -> u8 { tx.sql.value("PRAGMA synchronous", ()).unwrap() };
        assert_eq!(level(store.write_unsynced("shop").await.unwrap()), 1);
        assert_eq!(level(store.write("shop").await.unwrap()), 2);
    }
}
