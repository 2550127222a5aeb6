//! Browser sessions and the PIN, which belong to the server rather than to a workspace.

use anyhow::Result;
use api::Timestamp;

use super::database::Store;

pub(crate) struct PinRow {
    pub hash: String,
    pub wrong_tries: u32,
    pub locked_out_until: Timestamp,
}

impl Store {
    pub async fn add_session(&self, id: &str) -> Result<()> {
        let query = sqlx::query("INSERT INTO sessions (id, created_at) VALUES (?, ?)");
        self.execute(query.bind(id).bind(runner::now())).await
    }

    /// `None` when there is no such session.
    pub async fn unlocked_until(&self, session: &str) -> Result<Option<Timestamp>> {
        let query = sqlx::query_scalar("SELECT unlocked_until FROM sessions WHERE id = ?");
        Ok(query.bind(session).fetch_optional(&self.readers).await?)
    }

    pub async fn set_unlocked_until(&self, session: &str, until: Timestamp) -> Result<()> {
        let query = sqlx::query("UPDATE sessions SET unlocked_until = ? WHERE id = ?");
        self.execute(query.bind(until).bind(session)).await
    }

    pub async fn pin(&self) -> Result<Option<PinRow>> {
        let query = sqlx::query_as("SELECT hash, wrong_tries, locked_out_until FROM pin");
        let row = query.fetch_optional(&self.readers).await?;
        Ok(row.map(|(hash, wrong_tries, locked_out_until)| PinRow { hash, wrong_tries, locked_out_until }))
    }

    /// Also ends any lockout, and locks every browser that the old PIN had unlocked.
    pub async fn replace_pin(&self, hash: &str) -> Result<()> {
        let mut sql = self.begin().await?;
        sqlx::query("REPLACE INTO pin (id, hash) VALUES (1, ?)").bind(hash).execute(&mut *sql).await?;
        sqlx::query("UPDATE sessions SET unlocked_until = 0").execute(&mut *sql).await?;
        Ok(sql.commit().await?)
    }

    pub async fn set_wrong_tries(&self, tries: u32, locked_out_until: Timestamp) -> Result<()> {
        let query = sqlx::query("UPDATE pin SET wrong_tries = ?, locked_out_until = ?");
        self.execute(query.bind(tries).bind(locked_out_until)).await
    }
}
