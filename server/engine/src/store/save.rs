//! Stores what changed on a board, and the rows beside it.

use anyhow::Result;
use api::{Draft, Escalation, Event, Run, RunId};
use domain::Task;
use domain::board::changes::Changes;
use domain::board::{Lane, PlanNotes};
use domain::planner::Session;
use sqlx::types::Json;

use super::database::Tx;
use super::task_row::TaskRow;

/// A statement for each row would make a large import several times slower.
const ROWS_PER_STATEMENT: usize = 500;

impl Tx {
    /// Returns the id of the newest event, if any was written.
    pub async fn save(&mut self, mut changes: Changes) -> Result<Option<i64>> {
        sqlx::query("UPDATE workspaces SET doc = ?1 WHERE id = ?2 AND doc != ?1")
            .bind(Json(&changes.workspace))
            .bind(&self.workspace)
            .execute(&mut *self.sql)
            .await?;
        if changes.events.is_empty() {
            return Ok(None);
        }
        let mut id =
            sqlx::query_scalar("SELECT coalesce(max(id), 0) FROM events").fetch_one(&mut *self.sql).await?;
        for event in &mut changes.events {
            id += 1;
            event.id = id;
        }
        for events in changes.events.chunks(ROWS_PER_STATEMENT) {
            self.append_events(events).await?;
        }
        let mut tasks = changes.tasks.into_iter().peekable();
        while tasks.peek().is_some() {
            self.put_tasks(tasks.by_ref().take(ROWS_PER_STATEMENT).collect(), id).await?;
        }
        for escalation in &changes.escalations {
            self.put_escalation(escalation, id).await?;
        }
        for plan in &changes.plans {
            self.put_plan_notes(plan).await?;
        }
        for run in &changes.runs {
            self.put_run(run).await?;
        }
        Ok(Some(id))
    }

    async fn append_events(&mut self, events: &[Event]) -> Result<()> {
        let query = "INSERT INTO events (id, workspace, task, kind, doc)
            SELECT value ->> 'id', ?, CAST(substr(value ->> 'taskId', 2) AS INTEGER), value ->> 'kind', value
            FROM json_each(?)";
        sqlx::query(query).bind(&self.workspace).bind(Json(events)).execute(&mut *self.sql).await?;
        Ok(())
    }

    async fn put_tasks(&mut self, tasks: Vec<(Task, Lane)>, changed_at: i64) -> Result<()> {
        let row = |(task, lane): (Task, Lane)| {
            let search = format!("{} {} {}", task.id, task.title, task.spec.objective).replace('\0', " ");
            let source_id = task.origin.source().and(task.origin.step_id()).map(str::to_owned);
            let (parent, lane) = (task.links.parent.map(|id| id.0), <&str>::from(lane));
            let columns =
                (task.id.0, task.state, parent, lane, task.links.chain, source_id, search.to_lowercase());
            (columns, TaskRow::from(task))
        };
        let rows: Vec<_> = tasks.into_iter().map(row).collect();
        let query = "INSERT INTO tasks
            (workspace, changed_at, number, state, parent, lane, chain, source_id, search, doc)
            SELECT ?, ?, value ->> '$[0][0]', value ->> '$[0][1]', value ->> '$[0][2]', value ->> '$[0][3]',
                value ->> '$[0][4]', value ->> '$[0][5]', value ->> '$[0][6]', value -> 1
            FROM json_each(?) WHERE true
            ON CONFLICT DO UPDATE SET changed_at = excluded.changed_at, state = excluded.state,
                parent = excluded.parent, lane = excluded.lane, chain = excluded.chain, search = excluded.search,
                doc = excluded.doc";
        sqlx::query(query)
            .bind(&self.workspace)
            .bind(changed_at)
            .bind(Json(rows))
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    async fn put_escalation(&mut self, escalation: &Escalation, changed_at: i64) -> Result<()> {
        sqlx::query(
            "REPLACE INTO escalations (workspace, number, task, is_open, changed_at, doc)
            VALUES (?, ?, ?, ?, ?, ?)",
        )
        .bind(&self.workspace)
        .bind(escalation.id.0)
        .bind(escalation.task_id.0)
        .bind(escalation.resolution.is_none())
        .bind(changed_at)
        .bind(Json(escalation))
        .execute(&mut *self.sql)
        .await?;
        Ok(())
    }

    async fn put_run(&mut self, run: &Run) -> Result<()> {
        sqlx::query(
            "INSERT INTO runs (workspace, task, number, role, status, started_at, tokens, cost_usd, doc)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET status = excluded.status, tokens = excluded.tokens,
                cost_usd = excluded.cost_usd, doc = excluded.doc",
        )
        .bind(&self.workspace)
        .bind(run.id.task.0)
        .bind(run.id.number)
        // The totals of spend count every run whose column is not `system`.
        .bind(if run.role.is_agent() { run.role } else { api::Role::System }.as_str())
        .bind(run.status.as_str())
        .bind(run.started_at)
        .bind(run.tokens.and_then(|tokens| i64::try_from(tokens).ok()))
        .bind(run.cost_usd)
        .bind(Json(run))
        .execute(&mut *self.sql)
        .await?;
        Ok(())
    }

    async fn put_plan_notes(&mut self, plan: &PlanNotes) -> Result<()> {
        let query = sqlx::query("INSERT INTO plans (workspace, task, version, doc) VALUES (?, ?, ?, ?)");
        query
            .bind(&self.workspace)
            .bind(plan.task.0)
            .bind(plan.version)
            .bind(Json(&plan.notes))
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    pub async fn put_conversation(&mut self, session: &Session) -> Result<()> {
        let query = sqlx::query("REPLACE INTO conversations (id, workspace, doc) VALUES (?, ?, ?)");
        query.bind(&session.id).bind(&self.workspace).bind(Json(session)).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn put_draft(&mut self, run: RunId, draft: &Draft) -> Result<()> {
        let query = sqlx::query("REPLACE INTO review_drafts (workspace, run, doc) VALUES (?, ?, ?)");
        query.bind(&self.workspace).bind(run.to_string()).bind(Json(draft)).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn put_gate_pass(&mut self, key: &str) -> Result<()> {
        let query = sqlx::query("REPLACE INTO gate_passes (workspace, key) VALUES (?, ?)");
        query.bind(&self.workspace).bind(key).execute(&mut *self.sql).await?;
        Ok(())
    }
}
