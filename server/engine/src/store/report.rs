//! Queries behind the report.

use anyhow::Result;
use api::{TaskId, Timestamp};
use domain::Task;

use super::database::Tx;
use super::queries::Queries;

/// The first few tasks of a list, and the length of all of it.
pub(crate) struct Listed {
    pub tasks: Vec<Task>,
    pub total: usize,
}

impl Tx {
    pub fn merged_since(&self, since: Timestamp, most: usize) -> Result<Listed> {
        let query = "SELECT json_group_array(number ORDER BY doc ->> 'updatedAt', number)
                     FROM tasks INDEXED BY tasks_by_change
                     WHERE workspace = ? AND changed_at >= ? AND state = 'DONE' AND doc ->> 'updatedAt' > ?
                       AND doc ->> 'stepCount' = 0 AND doc ->> 'work' IS NOT NULL";
        let first_event = self.first_event_after(since)?;
        let numbers = self.sql.doc(query, (&self.workspace, first_event, since))?;
        self.listed(numbers, most)
    }

    pub fn not_started(&self, most: usize) -> Result<Listed> {
        let query = "SELECT json_group_array(number ORDER BY number) FROM tasks
                     WHERE workspace = ? AND state IN ('BACKLOG', 'BLOCKED', 'READY')
                       AND doc ->> 'runCount' = 0 AND doc ->> 'stepCount' = 0";
        let numbers = self.sql.doc(query, [&self.workspace])?;
        self.listed(numbers, most)
    }

    /// From the start of the first run since then to the last time that the engine did anything for a task.
    pub fn time_worked_since(&self, since: Timestamp) -> Result<Option<u64>> {
        let query = "SELECT max((SELECT doc ->> 'at' FROM events WHERE workspace = ?1 AND kind = 'gates_ran'
                                 ORDER BY id DESC LIMIT 1), 0),
                            max(started_at + coalesce(doc ->> 'durationMs', 0)), min(started_at)
                     FROM runs WHERE workspace = ?1 AND started_at >= ?2";

        let (gated, ended, began): (Option<i64>, Option<i64>, Option<i64>) =
            self.sql.row(query, (&self.workspace, since))?;
        Ok(gated.max(ended).zip(began).map(|(end, start)| (end - start).max(0) as u64))
    }

    fn listed(&self, numbers: Vec<u32>, most: usize) -> Result<Listed> {
        let first = &numbers[..most.min(numbers.len())];
        let mut tasks = self.tasks(first.iter().copied().map(TaskId))?;
        tasks.sort_by_key(|task| first.iter().position(|&number| number == task.id.0));
        Ok(Listed { tasks, total: numbers.len() })
    }

    /// Events have no index on their time, but their ids rise with it. So this is a binary search.
    fn first_event_after(&self, time: Timestamp) -> Result<i64> {
        let (mut low, mut high) = (0, self.cursor()? + 1);
        while low < high {
            let middle = (low + high) / 2;
            let event = self.events_after(middle - 1, 1)?.pop();
            if event.is_some_and(|event| event.at <= time) { low = middle + 1 } else { high = middle }
        }
        Ok(low)
    }
}
