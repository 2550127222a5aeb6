//! Stores what changed on a board, and the rows beside it.

use anyhow::Result;
use api::{Draft, Escalation, Event, EventKind, Run, RunId};
use domain::Task;
use domain::board::changes::Changes;
use domain::board::{Lane, PlanNotes};
use domain::planner::Session;
use tokio::task::block_in_place;

use super::database::Tx;
use super::queries::Queries;
use super::task_row::TaskRow;
use super::values::Json;

/// A statement for each row would make a large import several times slower.
const ROWS_PER_STATEMENT: usize = 500;

impl Tx {
    /// Returns the id of the newest event, if any was written.
    pub fn save(&mut self, changes: Changes) -> Result<Option<i64>> {
        self.has_saved = true;
        let is_large = changes.tasks.len() > ROWS_PER_STATEMENT;
        if is_large { block_in_place(|| self.write_many_rows(changes)) } else { self.write_rows(changes) }
    }

    /// A large import leaves the search index in pieces, each of which a search must read. They are merged, with no
    /// more work than the new tasks are worth: a page of the index holds a dozen short ones.
    fn write_many_rows(&self, changes: Changes) -> Result<Option<i64>> {
        let is_creation = |event: &&Event| event.kind == EventKind::TaskCreated;
        let pages = changes.events.iter().filter(is_creation).count() as i64 / 5;
        let newest = self.write_rows(changes)?;
        if pages > 0 {
            self.sql.run("INSERT INTO task_search (task_search, rank) VALUES ('merge', ?)", [-pages])?;
        }
        Ok(newest)
    }

    fn write_rows(&self, mut changes: Changes) -> Result<Option<i64>> {
        let query = "UPDATE workspaces SET doc = ?1 WHERE id = ?2 AND doc != ?1";
        self.sql.run(query, (Json(&changes.workspace), &self.workspace))?;
        if changes.events.is_empty() {
            return Ok(None);
        }
        let mut id = self.sql.value("SELECT coalesce(max(id), 0) FROM events", ())?;
        for event in &mut changes.events {
            id += 1;
            event.id = id;
        }
        for events in changes.events.chunks(ROWS_PER_STATEMENT) {
            self.append_events(events)?;
        }
        let mut tasks = changes.tasks.into_iter().peekable();
        while tasks.peek().is_some() {
            self.put_tasks(tasks.by_ref().take(ROWS_PER_STATEMENT).collect(), id)?;
        }
        for escalation in &changes.escalations {
            self.put_escalation(escalation, id)?;
        }
        for plan in &changes.plans {
            self.put_plan_notes(plan)?;
        }
        for run in &changes.runs {
            self.put_run(run)?;
        }
        Ok(Some(id))
    }

    fn append_events(&self, events: &[Event]) -> Result<()> {
        let query = "INSERT INTO events (id, workspace, task, kind, doc)
            SELECT value ->> 'id', ?, CAST(substr(value ->> 'taskId', 2) AS INTEGER), value ->> 'kind', value
            FROM json_each(?)";
        self.sql.run(query, (&self.workspace, Json(events)))
    }

    fn put_tasks(&self, tasks: Vec<(Task, Lane)>, changed_at: i64) -> Result<()> {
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
        self.sql.run(query, (&self.workspace, changed_at, Json(rows)))
    }

    fn put_escalation(&self, escalation: &Escalation, changed_at: i64) -> Result<()> {
        let query = "REPLACE INTO escalations (workspace, number, task, is_open, changed_at, doc)
            VALUES (?, ?, ?, ?, ?, ?)";
        let (number, task, is_open) =
            (escalation.id.0, escalation.task_id.0, escalation.resolution.is_none());
        self.sql.run(query, (&self.workspace, number, task, is_open, changed_at, Json(escalation)))
    }

    fn put_run(&self, run: &Run) -> Result<()> {
        let query =
            "INSERT INTO runs (workspace, task, number, role, status, started_at, tokens, cost_usd, doc)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET status = excluded.status, tokens = excluded.tokens,
                cost_usd = excluded.cost_usd, doc = excluded.doc";
        // The totals of spend count every run whose column is not `system`.
        let role = if run.role.is_agent() { run.role } else { api::Role::System }.as_str();
        let (RunId { task, number }, status) = (run.id, run.status.as_str());
        let tokens = run.tokens.and_then(|tokens| i64::try_from(tokens).ok());
        self.sql.run(
            query,
            (&self.workspace, task.0, number, role, status, run.started_at, tokens, run.cost_usd, Json(run)),
        )
    }

    fn put_plan_notes(&self, plan: &PlanNotes) -> Result<()> {
        let query = "INSERT INTO plans (workspace, task, version, doc) VALUES (?, ?, ?, ?)";
        self.sql.run(query, (&self.workspace, plan.task.0, plan.version, Json(&plan.notes)))
    }

    pub fn put_conversation(&self, session: &Session) -> Result<()> {
        let query = "REPLACE INTO conversations (id, workspace, doc) VALUES (?, ?, ?)";
        self.sql.run(query, (&session.id, &self.workspace, Json(session)))
    }

    pub fn put_draft(&self, run: RunId, draft: &Draft) -> Result<()> {
        let query = "REPLACE INTO review_drafts (workspace, run, doc) VALUES (?, ?, ?)";
        self.sql.run(query, (&self.workspace, run.to_string(), Json(draft)))
    }

    pub fn put_gate_pass(&self, key: &str) -> Result<()> {
        let query = "REPLACE INTO gate_passes (workspace, key) VALUES (?, ?)";
        self.sql.run(query, (&self.workspace, key))
    }
}
