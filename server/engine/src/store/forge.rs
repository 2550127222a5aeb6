//! The issues and comments that were taken from the forge, so that none is taken twice.
//!
//! A thread is known by its number and by the name of its sequence, which the column `repository` holds. The tables
//! serve every forge.

use anyhow::Result;
use api::TaskId;

use super::database::Tx;
use super::queries::Queries;

impl Tx {
    /// The task of an issue or pull request, and from when on its comments count.
    pub fn task_of_thread(&self, sequence: &str, number: u64) -> Result<Option<(TaskId, String)>> {
        let query =
            "SELECT task, since FROM github_threads WHERE workspace = ? AND repository = ? AND number = ?";
        let row = self.sql.rows(query, (&self.workspace, sequence, number as i64))?.pop();
        Ok(row.map(|(task, since)| (TaskId(task), since)))
    }

    /// Several workspaces may be checkouts of one repository, and only one takes an issue.
    pub fn is_taken(&self, sequence: &str, number: u64) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT 1 FROM github_threads WHERE repository = ? AND number = ?)";
        self.sql.value(query, (sequence, number as i64))
    }

    pub fn put_thread(&self, sequence: &str, number: u64, task: TaskId, since: &str) -> Result<()> {
        let values = (&self.workspace, sequence, number as i64, task.0, since);
        self.sql.run("REPLACE INTO github_threads VALUES (?, ?, ?, ?, ?)", values)
    }

    pub fn has_answered(&self, comment: i64) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT 1 FROM github_comments WHERE workspace = ? AND id = ?)";
        self.sql.value(query, (&self.workspace, comment))
    }

    pub fn put_answered(&self, comment: i64) -> Result<()> {
        self.sql.run("INSERT INTO github_comments VALUES (?, ?)", (&self.workspace, comment))
    }
}
