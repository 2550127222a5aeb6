//! The issues and comments that were taken from the forge, so that none is taken twice.
//!
//! A thread is known by its number and by the name of its sequence, which the column `repository` holds. The tables
//! serve every forge.

use anyhow::Result;
use api::TaskId;

use super::database::Tx;

impl Tx {
    /// The task of an issue or pull request, and from when on its comments count.
    pub async fn task_of_thread(&mut self, sequence: &str, number: u64) -> Result<Option<(TaskId, String)>> {
        let query =
            "SELECT task, since FROM github_threads WHERE workspace = ? AND repository = ? AND number = ?";
        let query = sqlx::query_as(query).bind(&self.workspace).bind(sequence).bind(number as i64);
        Ok(query.fetch_optional(&mut *self.sql).await?.map(|(task, since)| (TaskId(task), since)))
    }

    /// Several workspaces may be checkouts of one repository, and only one takes an issue.
    pub async fn is_taken(&mut self, sequence: &str, number: u64) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT 1 FROM github_threads WHERE repository = ? AND number = ?)";
        Ok(sqlx::query_scalar(query).bind(sequence).bind(number as i64).fetch_one(&mut *self.sql).await?)
    }

    pub async fn put_thread(&mut self, sequence: &str, number: u64, task: TaskId, since: &str) -> Result<()> {
        let query = sqlx::query("REPLACE INTO github_threads VALUES (?, ?, ?, ?, ?)").bind(&self.workspace);
        let query = query.bind(sequence).bind(number as i64).bind(task.0).bind(since);
        Ok(query.execute(&mut *self.sql).await.map(drop)?)
    }

    pub async fn has_answered(&mut self, comment: i64) -> Result<bool> {
        let query = sqlx::query_scalar(
            "SELECT EXISTS (SELECT 1 FROM github_comments WHERE workspace = ? AND id = ?)",
        );
        Ok(query.bind(&self.workspace).bind(comment).fetch_one(&mut *self.sql).await?)
    }

    pub async fn put_answered(&mut self, comment: i64) -> Result<()> {
        let query =
            sqlx::query("INSERT INTO github_comments VALUES (?, ?)").bind(&self.workspace).bind(comment);
        Ok(query.execute(&mut *self.sql).await.map(drop)?)
    }
}
