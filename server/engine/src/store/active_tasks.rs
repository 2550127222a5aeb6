//! Keeps each workspace's active tasks parsed, since every board holds them all.
//!
//! No task changes without a new event, whose id its row then carries. So the rows that are newer than the kept
//! tasks are all that a transaction must read.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::Result;
use api::TaskId;
use domain::Task;
use parking_lot::Mutex;
use rusqlite::Connection;

use super::queries::Queries;
use super::task_row::TaskRow;
use super::values::Json;

/// After more events than this, as from an import, reading all active tasks is quicker than reading all changes.
const MAX_EVENTS_BEHIND: i64 = 2_000;

#[derive(Default)]
pub(super) struct ActiveTasks(Mutex<HashMap<String, AsOf>>);

#[derive(Clone)]
struct AsOf {
    event: i64,
    tasks: TasksById,
}

/// A task's number, and the task if it is active.
type Row = (u32, Option<Json<TaskRow>>);

pub(super) type TasksById = Arc<BTreeMap<TaskId, Arc<Task>>>;

impl ActiveTasks {
    /// `event` is the latest that the transaction on `sql` sees. Only what is committed may be kept for others.
    pub fn read(
        &self,
        sql: &Connection,
        workspace: &str,
        event: i64,
        is_committed: bool,
    ) -> Result<TasksById> {
        const ALL: &str = "SELECT number, doc FROM tasks WHERE workspace = ? AND lane = 'active'";
        const CHANGED: &str = "SELECT number, iif(lane = 'active', doc, NULL)
            FROM tasks INDEXED BY tasks_by_change WHERE workspace = ? AND changed_at > ?";
        let kept = self.0.lock().get(workspace).cloned();
        // A transaction that began before those tasks were kept must not see them.
        let kept = kept.filter(|kept| (0..=MAX_EVENTS_BEHIND).contains(&(event - kept.event)));
        let (mut tasks, rows): (_, Vec<Row>) = match kept {
            Some(kept) if kept.event == event => return Ok(kept.tasks),
            Some(kept) => (kept.tasks, sql.rows(CHANGED, (workspace, kept.event))?),
            None => (Arc::default(), sql.rows(ALL, [workspace])?),
        };
        for (number, row) in rows {
            match row {
                Some(Json(row)) => Arc::make_mut(&mut tasks).insert(TaskId(number), row.into_task()?.into()),
                None => Arc::make_mut(&mut tasks).remove(&TaskId(number)),
            };
        }
        let mut all = self.0.lock();
        if is_committed && all.get(workspace).is_none_or(|kept| kept.event < event) {
            all.insert(workspace.to_owned(), AsOf { event, tasks: tasks.clone() });
        }
        Ok(tasks)
    }
}
