//! A fixed number of connections, lent out in the order of asking.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// More than the store has queries.
const CACHED_STATEMENTS: usize = 128;

pub(super) struct Pool {
    file: PathBuf,
    /// Run on each new connection.
    pragmas: &'static str,
    idle: Mutex<Vec<Connection>>,
    free: Arc<Semaphore>,
}

/// Dropping it rolls back any open transaction.
pub(super) struct Lent {
    connection: Option<Connection>,
    pool: Arc<Pool>,
    _permit: OwnedSemaphorePermit,
}

impl Pool {
    pub fn new(file: &Path, size: usize, pragmas: &'static str) -> Arc<Self> {
        let free = Arc::new(Semaphore::new(size));
        Arc::new(Self { file: file.to_owned(), pragmas, idle: Mutex::default(), free })
    }

    pub async fn lend(self: &Arc<Self>) -> Result<Lent> {
        let permit = self.free.clone().acquire_owned().await?;
        let idle = self.idle.lock().pop();
        let connection = idle.map_or_else(|| self.connect(), Ok)?;
        Ok(Lent { connection: Some(connection), pool: self.clone(), _permit: permit })
    }

    fn connect(&self) -> Result<Connection> {
        let connection = Connection::open(&self.file)?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        // Otherwise SQLite plans a query with a `LIMIT` again for each value, and not as the test of plans saw it.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.execute_batch(self.pragmas)?;
        Ok(connection)
    }
}

impl Deref for Lent {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("it is taken only on drop")
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        let is_reusable = |it: &Connection| it.is_autocommit() || it.execute_batch("ROLLBACK").is_ok();
        self.pool.idle.lock().extend(self.connection.take().filter(is_reusable));
    }
}
