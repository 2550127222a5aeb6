//! Queries behind the read routes. Each is bounded by its arguments.

use anyhow::Result;
use api::{Draft, Error, Escalation, Event, EventKind, Run, RunId, Spend, TaskId, Timestamp};
use domain::Task;
use domain::planner::Session;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::database::Tx;
use super::task_row::TaskRow;
use super::values::{docs, numbers, task_rows};

impl Tx {
    /// Those that are done and not reverted. An earlier release left a task marked when its revert
    /// was itself reverted.
    pub async fn still_merged(&mut self, tasks: Vec<Task>) -> Result<Vec<Task>> {
        let mut standing = Vec::new();
        for task in tasks.into_iter().filter(|task| task.state == api::State::Done) {
            let (mut stands, mut revert) = (true, task.merge.reverted_by());
            while let Some(id) = revert {
                (stands, revert) = (!stands, self.task(id).await?.merge.reverted_by());
            }
            standing.extend(stands.then_some(task));
        }
        Ok(standing)
    }

    /// Runs a query of one `doc` column, whose parameters are the workspace and then `numbers`.
    pub(super) async fn select<T>(&mut self, sql: &'static str, numbers: &[i64]) -> Result<Vec<T>>
    where
        T: DeserializeOwned + Send + Unpin + 'static,
    {
        let query = sqlx::query_scalar(sql).bind(&self.workspace);
        let query = numbers.iter().fold(query, |query, number| query.bind(number));
        Ok(docs(query.fetch_all(&mut *self.sql).await?))
    }

    pub(super) async fn select_tasks(&mut self, sql: &'static str, numbers: &[i64]) -> Result<Vec<Task>> {
        self.select(sql, numbers).await?.into_iter().map(TaskRow::into_task).collect()
    }

    pub async fn task(&mut self, id: TaskId) -> Result<Task> {
        Ok(self.tasks([id]).await?.pop().ok_or_else(|| Error::no_task(id))?)
    }

    pub async fn tasks(&mut self, ids: impl IntoIterator<Item = TaskId>) -> Result<Vec<Task>> {
        let ids = numbers(ids);
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let query =
            "SELECT doc FROM tasks WHERE workspace = ? AND number IN (SELECT value FROM json_each(?))";
        task_rows(sqlx::query_scalar(query).bind(&self.workspace).bind(ids).fetch_all(&mut *self.sql).await?)
    }

    /// Those of the present plan come first.
    pub async fn steps(&mut self, parent: &Task, most: usize) -> Result<Vec<Task>> {
        let query = match parent.planning.replans {
            0 => "SELECT doc FROM tasks WHERE workspace = ? AND parent = ? ORDER BY number LIMIT ?",
            _ => {
                "SELECT doc FROM tasks WHERE workspace = ? AND parent = ?
                ORDER BY doc ->> 'earlierPlan' IS NOT NULL, number LIMIT ?"
            }
        };
        self.select_tasks(query, &[parent.id.0.into(), most as i64]).await
    }

    /// Those that name `task` as a prerequisite and still count: not cancelled, reverted, or its own revert.
    pub async fn dependents(&mut self, task: TaskId, most: usize) -> Result<Vec<Task>> {
        let query = "SELECT doc FROM prerequisites CROSS JOIN tasks USING (workspace)
                     WHERE workspace = ? AND prerequisite = ? AND number = task AND state != 'CANCELLED'
                     AND doc ->> 'revertedBy' IS NULL AND doc ->> 'kind' != 'revert' ORDER BY task LIMIT ?";
        self.select_tasks(query, &[task.0.into(), most as i64]).await
    }

    pub async fn tasks_changed_after(&mut self, event: i64, most: usize) -> Result<Vec<Task>> {
        self.select_tasks(
            "SELECT doc FROM tasks WHERE workspace = ? AND changed_at > ? LIMIT ?",
            &[event, most as i64],
        )
        .await
    }

    pub async fn plan_notes(&mut self, parent: TaskId, version: u32) -> Result<Option<Map<String, Value>>> {
        let query = "SELECT doc FROM plans WHERE workspace = ? AND task = ? AND version = ?";
        Ok(self.select(query, &[parent.0.into(), version.into()]).await?.pop())
    }

    pub async fn conversation(&mut self, id: &str) -> Result<Session> {
        let query = sqlx::query_scalar("SELECT doc FROM conversations WHERE workspace = ? AND id = ?");
        let rows = query.bind(&self.workspace).bind(id).fetch_all(&mut *self.sql).await?;
        Ok(docs(rows).pop().ok_or_else(|| Session::missing(id))?)
    }

    pub async fn run(&mut self, id: RunId) -> Result<Run> {
        let query = "SELECT doc FROM runs WHERE workspace = ? AND task = ? AND number = ?";
        let missing =
            || Error::not_found(format!("There is no run {id}. `sdlc show {}` lists its runs.", id.task));
        Ok(self.select(query, &[id.task.0.into(), id.number.into()]).await?.pop().ok_or_else(missing)?)
    }

    pub async fn runs(&mut self, task: TaskId) -> Result<Vec<Run>> {
        self.select("SELECT doc FROM runs WHERE workspace = ? AND task = ? ORDER BY number", &[task.0.into()])
            .await
    }

    pub async fn running_runs(&mut self) -> Result<Vec<Run>> {
        self.select("SELECT doc FROM runs WHERE workspace = ? AND status = 'running'", &[]).await
    }

    pub async fn total_spend(&mut self) -> Result<Spend> {
        let query =
            "SELECT iif(with_cost, nano_usd / 1e9, NULL), iif(with_tokens, tokens, NULL), runs, with_cost
            FROM run_totals WHERE workspace = ?";
        self.spend(query, &[]).await
    }

    pub async fn spend_of(&mut self, task: TaskId) -> Result<Spend> {
        let query = "SELECT sum(cost_usd), sum(tokens + 0.0), count(*), count(cost_usd) FROM runs
            WHERE workspace = ? AND task = ? AND is_counted";
        self.spend(query, &[task.0.into()]).await
    }

    pub async fn spend_since(&mut self, start: Timestamp) -> Result<Spend> {
        let query = "SELECT sum(cost_usd), sum(tokens + 0.0), count(*), count(cost_usd) FROM runs
            WHERE workspace = ? AND started_at >= ? AND is_counted";
        self.spend(query, &[start]).await
    }

    async fn spend(&mut self, sql: &'static str, numbers: &[i64]) -> Result<Spend> {
        let query = numbers.iter().fold(sqlx::query_as(sql).bind(&self.workspace), |query, n| query.bind(n));
        let row = query.fetch_optional(&mut *self.sql).await?;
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
    pub async fn list_price_since(&mut self, start: Timestamp) -> Result<Option<f64>> {
        let query = "SELECT sum(cost_usd) FROM runs WHERE workspace = ? AND started_at >= ? AND doc ->> 'isListPrice'";
        Ok(sqlx::query_scalar(query).bind(&self.workspace).bind(start).fetch_one(&mut *self.sql).await?)
    }

    pub async fn escalations_of(&mut self, task: TaskId) -> Result<Vec<Escalation>> {
        let query = "SELECT doc FROM escalations WHERE workspace = ? AND task = ? ORDER BY +number";
        self.select(query, &[task.0.into()]).await
    }

    pub async fn open_escalations_of(&mut self, task: TaskId) -> Result<Vec<Escalation>> {
        self.select(
            "SELECT doc FROM escalations WHERE workspace = ? AND task = ? AND is_open = 1",
            &[task.0.into()],
        )
        .await
    }

    pub async fn escalations_changed_after(&mut self, event: i64) -> Result<Vec<Escalation>> {
        self.select("SELECT doc FROM escalations WHERE workspace = ? AND changed_at > ?", &[event]).await
    }

    pub async fn cursor(&mut self) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT coalesce(max(id), 0) FROM events WHERE workspace = ?");
        Ok(query.bind(&self.workspace).fetch_one(&mut *self.sql).await?)
    }

    /// Like every list of events, oldest first.
    pub async fn events_after(&mut self, event: i64, most: usize) -> Result<Vec<Event>> {
        let query = "SELECT doc FROM events WHERE workspace = ? AND id > ? ORDER BY id LIMIT ?";
        self.select(query, &[event, most as i64]).await
    }

    pub async fn newest_events(&mut self, most: usize) -> Result<Vec<Event>> {
        let query =
            "SELECT doc FROM (SELECT * FROM events WHERE workspace = ? ORDER BY id DESC LIMIT ?) ORDER BY id";
        self.select(query, &[most as i64]).await
    }

    pub async fn newest_of_kind(&mut self, kind: EventKind, most: usize) -> Result<Vec<Event>> {
        let query = "SELECT doc FROM (
            SELECT * FROM events WHERE workspace = ? AND kind = ? ORDER BY id DESC LIMIT ?) ORDER BY id";
        let query = sqlx::query_scalar(query).bind(&self.workspace).bind(kind.as_str()).bind(most as i64);
        Ok(docs(query.fetch_all(&mut *self.sql).await?))
    }

    pub async fn events_of(&mut self, task: TaskId, most: usize) -> Result<Vec<Event>> {
        let query = "SELECT doc FROM (
            SELECT * FROM events WHERE workspace = ? AND task = ? ORDER BY id DESC LIMIT ?) ORDER BY id";
        self.select(query, &[task.0.into(), most as i64]).await
    }

    pub async fn draft(&mut self, run: RunId) -> Result<Draft> {
        let query = sqlx::query_scalar("SELECT doc FROM review_drafts WHERE workspace = ? AND run = ?");
        let rows = query.bind(&self.workspace).bind(run.to_string()).fetch_all(&mut *self.sql).await?;
        Ok(docs(rows).pop().unwrap_or_default())
    }

    pub async fn has_gate_pass(&mut self, key: &str) -> Result<bool> {
        let query =
            sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM gate_passes WHERE workspace = ? AND key = ?)");
        Ok(query.bind(&self.workspace).bind(key).fetch_one(&mut *self.sql).await?)
    }
}
