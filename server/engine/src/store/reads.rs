//! Queries behind the read routes. Each is bounded by its arguments.

use anyhow::Result;
use api::{Draft, Error, Escalation, Event, EventKind, Run, RunId, Spend, TaskId, Timestamp};
use domain::Task;
use domain::planner::Session;
use rusqlite::Params;
use serde_json::{Map, Value};

use super::database::Tx;
use super::queries::Queries;
use super::values::{numbers, task_rows};

impl Tx {
    /// Those that are done and not reverted. An earlier release left a task marked when its revert
    /// was itself reverted.
    pub fn still_merged(&self, tasks: Vec<Task>) -> Result<Vec<Task>> {
        let mut standing = Vec::new();
        for task in tasks.into_iter().filter(|task| task.state == api::State::Done) {
            let (mut stands, mut revert) = (true, task.merge.reverted_by());
            while let Some(id) = revert {
                (stands, revert) = (!stands, self.task(id)?.merge.reverted_by());
            }
            standing.extend(stands.then_some(task));
        }
        Ok(standing)
    }

    pub fn task(&self, id: TaskId) -> Result<Task> {
        Ok(self.tasks([id])?.pop().ok_or_else(|| Error::no_task(id))?)
    }

    pub fn tasks(&self, ids: impl IntoIterator<Item = TaskId>) -> Result<Vec<Task>> {
        let ids = numbers(ids);
        if ids.0.is_empty() {
            return Ok(Vec::new());
        }
        let query =
            "SELECT doc FROM tasks WHERE workspace = ? AND number IN (SELECT value FROM json_each(?))";
        task_rows(self.sql.docs(query, (&self.workspace, ids))?)
    }

    /// Those of the present plan come first.
    pub fn steps(&self, parent: &Task, most: usize) -> Result<Vec<Task>> {
        let query = match parent.planning.replans {
            0 => "SELECT doc FROM tasks WHERE workspace = ? AND parent = ? ORDER BY number LIMIT ?",
            _ => {
                "SELECT doc FROM tasks WHERE workspace = ? AND parent = ?
                ORDER BY doc ->> 'earlierPlan' IS NOT NULL, number LIMIT ?"
            }
        };
        task_rows(self.sql.docs(query, (&self.workspace, parent.id.0, most as i64))?)
    }

    /// Those that name `task` as a prerequisite and still count: not cancelled, reverted, or its own revert.
    pub fn dependents(&self, task: TaskId, most: usize) -> Result<Vec<Task>> {
        let query = "SELECT doc FROM prerequisites CROSS JOIN tasks USING (workspace)
                     WHERE workspace = ? AND prerequisite = ? AND number = task AND state != 'CANCELLED'
                     AND doc ->> 'revertedBy' IS NULL AND doc ->> 'kind' != 'revert' ORDER BY task LIMIT ?";
        task_rows(self.sql.docs(query, (&self.workspace, task.0, most as i64))?)
    }

    pub fn tasks_changed_after(&self, event: i64, most: usize) -> Result<Vec<Task>> {
        task_rows(self.sql.docs(
            "SELECT doc FROM tasks WHERE workspace = ? AND changed_at > ? LIMIT ?",
            (&self.workspace, event, most as i64),
        )?)
    }

    pub fn plan_notes(&self, parent: TaskId, version: u32) -> Result<Option<Map<String, Value>>> {
        let query = "SELECT doc FROM plans WHERE workspace = ? AND task = ? AND version = ?";
        Ok(self.sql.docs(query, (&self.workspace, parent.0, version))?.pop())
    }

    pub fn conversation(&self, id: &str) -> Result<Session> {
        let query = "SELECT doc FROM conversations WHERE workspace = ? AND id = ?";
        Ok(self.sql.docs(query, (&self.workspace, id))?.pop().ok_or_else(|| Session::missing(id))?)
    }

    pub fn run(&self, id: RunId) -> Result<Run> {
        let query = "SELECT doc FROM runs WHERE workspace = ? AND task = ? AND number = ?";
        let missing =
            || Error::not_found(format!("There is no run {id}. `sdlc show {}` lists its runs.", id.task));
        Ok(self.sql.docs(query, (&self.workspace, id.task.0, id.number))?.pop().ok_or_else(missing)?)
    }

    pub fn runs(&self, task: TaskId) -> Result<Vec<Run>> {
        self.sql.docs(
            "SELECT doc FROM runs WHERE workspace = ? AND task = ? ORDER BY number",
            (&self.workspace, task.0),
        )
    }

    pub fn running_runs(&self) -> Result<Vec<Run>> {
        self.sql.docs("SELECT doc FROM runs WHERE workspace = ? AND status = 'running'", [&self.workspace])
    }

    pub fn total_spend(&self) -> Result<Spend> {
        let query =
            "SELECT iif(with_cost, nano_usd / 1e9, NULL), iif(with_tokens, tokens, NULL), runs, with_cost
            FROM run_totals WHERE workspace = ?";
        self.spend(query, [&self.workspace])
    }

    pub fn spend_of(&self, task: TaskId) -> Result<Spend> {
        let query = "SELECT sum(cost_usd), sum(tokens + 0.0), count(*), count(cost_usd) FROM runs
            WHERE workspace = ? AND task = ? AND is_counted";
        self.spend(query, (&self.workspace, task.0))
    }

    pub fn spend_since(&self, start: Timestamp) -> Result<Spend> {
        let query = "SELECT sum(cost_usd), sum(tokens + 0.0), count(*), count(cost_usd) FROM runs
            WHERE workspace = ? AND started_at >= ? AND is_counted";
        self.spend(query, (&self.workspace, start))
    }

    fn spend(&self, query: &str, values: impl Params) -> Result<Spend> {
        let row = self.sql.rows(query, values)?.pop();
        let (cost_usd, tokens, runs, priced): (_, Option<f64>, u32, u32) = row.unwrap_or_default();
        let tokens = tokens.map(|sum| sum as u64);
        Ok(Spend {
            cost_usd,
            tokens,
            runs: runs as usize,
            runs_without_cost: (runs - priced) as usize,
            list_price_usd: None,
        })
    }

    /// The part of [`Self::spend_since`] that is the list price of runs on a subscription.
    pub fn list_price_since(&self, start: Timestamp) -> Result<Option<f64>> {
        let query = "SELECT sum(cost_usd) FROM runs WHERE workspace = ? AND started_at >= ? AND doc ->> 'isListPrice'";
        self.sql.value(query, (&self.workspace, start))
    }

    pub fn escalations_of(&self, task: TaskId) -> Result<Vec<Escalation>> {
        let query = "SELECT doc FROM escalations WHERE workspace = ? AND task = ? ORDER BY +number";
        self.sql.docs(query, (&self.workspace, task.0))
    }

    pub fn open_escalations_of(&self, task: TaskId) -> Result<Vec<Escalation>> {
        self.sql.docs(
            "SELECT doc FROM escalations WHERE workspace = ? AND task = ? AND is_open = 1",
            (&self.workspace, task.0),
        )
    }

    pub fn escalations_changed_after(&self, event: i64) -> Result<Vec<Escalation>> {
        self.sql.docs(
            "SELECT doc FROM escalations WHERE workspace = ? AND changed_at > ?",
            (&self.workspace, event),
        )
    }

    pub fn cursor(&self) -> Result<i64> {
        self.sql.value("SELECT coalesce(max(id), 0) FROM events WHERE workspace = ?", [&self.workspace])
    }

    /// Like every list of events, oldest first.
    pub fn events_after(&self, event: i64, most: usize) -> Result<Vec<Event>> {
        let query = "SELECT doc FROM events WHERE workspace = ? AND id > ? ORDER BY id LIMIT ?";
        self.sql.docs(query, (&self.workspace, event, most as i64))
    }

    pub fn newest_events(&self, most: usize) -> Result<Vec<Event>> {
        let query =
            "SELECT doc FROM (SELECT * FROM events WHERE workspace = ? ORDER BY id DESC LIMIT ?) ORDER BY id";
        self.sql.docs(query, (&self.workspace, most as i64))
    }

    pub fn newest_of_kind(&self, kind: EventKind, most: usize) -> Result<Vec<Event>> {
        let query = "SELECT doc FROM (
            SELECT * FROM events WHERE workspace = ? AND kind = ? ORDER BY id DESC LIMIT ?) ORDER BY id";
        self.sql.docs(query, (&self.workspace, kind.as_str(), most as i64))
    }

    pub fn events_of(&self, task: TaskId, most: usize) -> Result<Vec<Event>> {
        let query = "SELECT doc FROM (
            SELECT * FROM events WHERE workspace = ? AND task = ? ORDER BY id DESC LIMIT ?) ORDER BY id";
        self.sql.docs(query, (&self.workspace, task.0, most as i64))
    }

    pub fn draft(&self, run: RunId) -> Result<Draft> {
        let query = "SELECT doc FROM review_drafts WHERE workspace = ? AND run = ?";
        Ok(self.sql.docs(query, (&self.workspace, run.to_string()))?.pop().unwrap_or_default())
    }

    pub fn has_gate_pass(&self, key: &str) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT 1 FROM gate_passes WHERE workspace = ? AND key = ?)";
        self.sql.value(query, (&self.workspace, key))
    }
}
