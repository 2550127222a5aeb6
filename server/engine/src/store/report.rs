//! Queries behind the report.

use anyhow::Result;
use api::{TaskId, Timestamp};
use domain::Task;
use sqlx::types::Json;

use super::database::Tx;

/// The first few tasks of a list, and the length of all of it.
pub(crate) struct Listed {
    pub tasks: Vec<Task>,
    pub total: usize,
}

impl Tx {
    pub async fn merged_since(&mut self, since: Timestamp, most: usize) -> Result<Listed> {
        let query = "SELECT json_group_array(number ORDER BY doc ->> 'updatedAt', number)
                     FROM tasks INDEXED BY tasks_by_change
                     WHERE workspace = ? AND changed_at >= ? AND state = 'DONE' AND doc ->> 'updatedAt' > ?
                       AND doc ->> 'stepCount' = 0 AND doc ->> 'work' IS NOT NULL";
        let first_event = self.first_event_after(since).await?;
        let query = sqlx::query_scalar(query).bind(&self.workspace).bind(first_event).bind(since);
        let Json(numbers) = query.fetch_one(&mut *self.sql).await?;
        self.listed(numbers, most).await
    }

    pub async fn not_started(&mut self, most: usize) -> Result<Listed> {
        let query = "SELECT json_group_array(number ORDER BY number) FROM tasks
                     WHERE workspace = ? AND state IN ('BACKLOG', 'BLOCKED', 'READY')
                       AND doc ->> 'runCount' = 0 AND doc ->> 'stepCount' = 0";
        let Json(numbers) = sqlx::query_scalar(query).bind(&self.workspace).fetch_one(&mut *self.sql).await?;
        self.listed(numbers, most).await
    }

    /// From the start of the first run since then to the last time that the engine did anything for a task.
    pub async fn time_worked_since(&mut self, since: Timestamp) -> Result<Option<u64>> {
        let query = "SELECT max((SELECT doc ->> 'at' FROM events WHERE workspace = ?1 AND kind = 'gates_ran'
                                 ORDER BY id DESC LIMIT 1), 0),
                            max(started_at + coalesce(doc ->> 'durationMs', 0)), min(started_at)
                     FROM runs WHERE workspace = ?1 AND started_at >= ?2";
        let query = sqlx::query_as(query).bind(&self.workspace).bind(since);
        let (gated, ended, began): (Option<i64>, Option<i64>, Option<i64>) =
            query.fetch_one(&mut *self.sql).await?;
        Ok(gated.max(ended).zip(began).map(|(end, start)| (end - start).max(0) as u64))
    }

    async fn listed(&mut self, numbers: Vec<u32>, most: usize) -> Result<Listed> {
        let first = &numbers[..most.min(numbers.len())];
        let mut tasks = self.tasks(first.iter().copied().map(TaskId)).await?;
        tasks.sort_by_key(|task| first.iter().position(|&number| number == task.id.0));
        Ok(Listed { tasks, total: numbers.len() })
    }

    /// Events have no index on their time, but their ids rise with it. So this is a binary search.
    async fn first_event_after(&mut self, time: Timestamp) -> Result<i64> {
        let (mut low, mut high) = (0, self.cursor().await? + 1);
        while low < high {
            let middle = (low + high) / 2;
            let event = self.events_after(middle - 1, 1).await?.pop();
            if event.is_some_and(|event| event.at <= time) { low = middle + 1 } else { high = middle }
        }
        Ok(low)
    }
}
