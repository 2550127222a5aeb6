//! Browser sessions and the PIN, which belong to the server rather than to a workspace.

use anyhow::Result;
use api::Timestamp;

use super::database::Store;
use super::queries::Queries;

pub(crate) struct PinRow {
    pub hash: String,
    pub wrong_tries: u32,
    pub locked_out_until: Timestamp,
}

impl Store {
    pub async fn add_session(&self, id: &str) -> Result<()> {
        self.execute("INSERT INTO sessions (id, created_at) VALUES (?, ?)", (id, runner::now())).await
    }

    /// `None` when there is no such session.
    pub async fn unlocked_until(&self, session: &str) -> Result<Option<Timestamp>> {
        Ok(self
            .readers
            .lend()
            .await?
            .column("SELECT unlocked_until FROM sessions WHERE id = ?", [session])?
            .pop())
    }

    pub async fn set_unlocked_until(&self, session: &str, until: Timestamp) -> Result<()> {
        self.execute("UPDATE sessions SET unlocked_until = ? WHERE id = ?", (until, session)).await
    }

    pub async fn pin(&self) -> Result<Option<PinRow>> {
        let row =
            self.readers.lend().await?.rows("SELECT hash, wrong_tries, locked_out_until FROM pin", ())?.pop();
        Ok(row.map(|(hash, wrong_tries, locked_out_until)| PinRow { hash, wrong_tries, locked_out_until }))
    }

    /// Also ends any lockout, and locks every browser that the old PIN had unlocked.
    pub async fn replace_pin(&self, hash: &str) -> Result<()> {
        let tx = self.write_shared().await?;
        tx.sql.run("REPLACE INTO pin (id, hash) VALUES (1, ?)", [hash])?;
        tx.sql.run("UPDATE sessions SET unlocked_until = 0", ())?;
        tx.commit()
    }

    pub async fn set_wrong_tries(&self, tries: u32, locked_out_until: Timestamp) -> Result<()> {
        self.execute("UPDATE pin SET wrong_tries = ?, locked_out_until = ?", (tries, locked_out_until)).await
    }
}
