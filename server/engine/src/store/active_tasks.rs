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

use super::database::Tx;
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
    tasks: Arc<BTreeMap<TaskId, Arc<Task>>>,
}

/// A task's number, and the task if it is active.
type Row = (u32, Option<Json<TaskRow>>);

impl Tx {
    pub(super) fn active_tasks(&self) -> Result<Arc<BTreeMap<TaskId, Arc<Task>>>> {
        const ALL: &str = "SELECT number, doc FROM tasks WHERE workspace = ? AND lane = 'active'";
        const CHANGED: &str = "SELECT number, iif(lane = 'active', doc, NULL)
            FROM tasks INDEXED BY tasks_by_change WHERE workspace = ? AND changed_at > ?";
        let event = self.cursor()?;
        let kept = self.active.0.lock().get(&self.workspace).cloned();
        // A transaction that began before those tasks were kept must not see them.
        let kept = kept.filter(|kept| (0..=MAX_EVENTS_BEHIND).contains(&(event - kept.event)));
        let (mut tasks, rows): (_, Vec<Row>) = match kept {
            Some(kept) if kept.event == event => return Ok(kept.tasks),
            Some(kept) => (kept.tasks, self.sql.rows(CHANGED, (&self.workspace, kept.event))?),
            None => (Arc::default(), self.sql.rows(ALL, [&self.workspace])?),
        };
        for (number, row) in rows {
            match row {
                Some(Json(row)) => Arc::make_mut(&mut tasks).insert(TaskId(number), row.into_task()?.into()),
                None => Arc::make_mut(&mut tasks).remove(&TaskId(number)),
            };
        }
        let mut all = self.active.0.lock();
        if !self.has_saved && all.get(&self.workspace).is_none_or(|kept| kept.event < event) {
            all.insert(self.workspace.clone(), AsOf { event, tasks: tasks.clone() });
        }
        Ok(tasks)
    }
}
