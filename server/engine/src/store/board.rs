//! Loads a board, and stores what changed on it.

use std::collections::BTreeSet;

use anyhow::Result;
use domain::api::Draft;
use domain::board::{Board, Changes, PlanNotes, WorkspaceState};
use domain::planner::Session;
use domain::{Escalation, Event, Run, RunId, State, Task, TaskId};

use sqlx::types::Json;

use super::{Tx, docs};

impl Tx {
    pub async fn workspace_state(&mut self) -> Result<WorkspaceState> {
        let query = sqlx::query_scalar("SELECT doc FROM workspaces WHERE id = ?").bind(&self.workspace);
        let Json(state) = query.fetch_one(&mut *self.sql).await?;
        Ok(state)
    }

    /// The open tasks, the finished ones that they refer to, and those in `also`.
    pub async fn board(&mut self, also: &[TaskId]) -> Result<Board> {
        let open: Vec<_> = State::ALL.iter().filter(|state| !state.is_final()).collect();
        let query = "SELECT doc FROM tasks INDEXED BY tasks_by_state
                     WHERE workspace = ? AND state IN (SELECT value FROM json_each(?))";
        let rows = sqlx::query_scalar(query)
            .bind(&self.workspace)
            .bind(Json(open))
            .fetch_all(&mut *self.sql)
            .await?;
        let mut tasks: Vec<Task> = docs(rows);

        let parents: Vec<_> = tasks.iter().filter(|task| task.is_parent()).map(|task| task.id.0).collect();
        let mut wanted: BTreeSet<_> =
            tasks.iter().flat_map(|task| &task.depends_on).chain(also).copied().collect();
        let query = "SELECT doc FROM tasks INDEXED BY tasks_by_parent
                     WHERE workspace = ? AND parent IN (SELECT value FROM json_each(?))
                     AND state IN ('DONE', 'CANCELLED')";
        let query = sqlx::query_scalar(query).bind(&self.workspace).bind(Json(parents));
        tasks.extend(docs::<Task>(query.fetch_all(&mut *self.sql).await?));
        for task in &tasks {
            wanted.remove(&task.id);
        }
        tasks.extend(self.tasks(wanted).await?);

        let query = sqlx::query_scalar("SELECT doc FROM escalations WHERE workspace = ? AND is_open = 1");
        let escalations = docs(query.bind(&self.workspace).fetch_all(&mut *self.sql).await?);
        Ok(Board::new(self.workspace_state().await?, tasks, escalations, crate::now()))
    }

    /// Returns the id of the newest event, if any was written.
    pub async fn save(&mut self, changes: Changes) -> Result<Option<i64>> {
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
        for event in changes.events {
            id += 1;
            self.append_event(&Event { id, ..event }).await?;
        }
        for task in &changes.tasks {
            self.put_task(task, id).await?;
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

    async fn append_event(&mut self, event: &Event) -> Result<()> {
        sqlx::query("INSERT INTO events (id, workspace, task, kind, doc) VALUES (?, ?, ?, ?, ?)")
            .bind(event.id)
            .bind(&self.workspace)
            .bind(event.task_id.map(|id| id.0))
            .bind(event.kind.as_str())
            .bind(Json(event))
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    async fn put_task(&mut self, task: &Task, changed_at: i64) -> Result<()> {
        sqlx::query(
            "INSERT INTO tasks (workspace, number, state, parent, changed_at, search, doc) VALUES (?, ?, ?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET state = ?3, parent = ?4, changed_at = ?5, search = ?6, doc = ?7",
        )
        .bind(&self.workspace)
        .bind(task.id.0)
        .bind(task.state.as_str())
        .bind(task.parent_id.map(|id| id.0))
        .bind(changed_at)
        .bind(format!("{} {} {}", task.id, task.title, task.spec.objective).to_lowercase())
        .bind(Json(task))
        .execute(&mut *self.sql)
        .await?;
        Ok(())
    }

    async fn put_escalation(&mut self, escalation: &Escalation, changed_at: i64) -> Result<()> {
        sqlx::query("REPLACE INTO escalations (workspace, number, task, is_open, changed_at, doc) VALUES (?, ?, ?, ?, ?, ?)")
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
            "REPLACE INTO runs (workspace, task, number, role, status, started_at, tokens, cost_usd, doc)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(&self.workspace)
        .bind(run.id.task.0)
        .bind(run.id.number)
        .bind(run.role.as_str())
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
