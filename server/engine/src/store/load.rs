//! Loads a board: the active tasks, those that the caller names, and those that a change then reaches.

use std::collections::BTreeSet;

use anyhow::Result;
use api::TaskId;
use domain::Task;
use domain::board::{Board, Lane, StepCounts, WorkspaceState, changes, loading};
use strum::VariantArray;

use super::active_tasks::TasksById;
use super::database::Tx;
use super::queries::Queries;
use super::task_row::TaskRow;
use super::values::{Json, named, numbers, task_rows};

const DEPENDENTS: &str = "SELECT number FROM prerequisites CROSS JOIN tasks USING (workspace)
    WHERE workspace = ? AND prerequisite IN (SELECT value FROM json_each(?))
    AND number = task AND +state IN ('BACKLOG', 'BLOCKED', 'READY')";
const DOWNSTREAM: &str = "WITH RECURSIVE reached (id) AS (
        SELECT value FROM json_each(?2)
        UNION SELECT number FROM reached CROSS JOIN prerequisites CROSS JOIN tasks USING (workspace)
        WHERE workspace = ?1 AND prerequisite = id AND number = task AND +state IN ('BACKLOG', 'BLOCKED', 'READY')
    ) SELECT id FROM reached";

impl Tx {
    pub(super) fn active_tasks(&self) -> Result<TasksById> {
        self.active.read(&self.sql, &self.workspace, self.cursor()?, !self.has_saved)
    }

    pub fn workspace_state(&self) -> Result<WorkspaceState> {
        self.sql.doc("SELECT doc FROM workspaces WHERE id = ?", [&self.workspace])
    }

    /// The active tasks, and those in `also`.
    pub fn board(&self, also: &[TaskId]) -> Result<Board> {
        let query = "SELECT doc FROM escalations WHERE workspace = ? AND is_open = 1";
        let escalations = self.sql.docs(query, [&self.workspace])?;
        let mut board = Board::new(self.workspace_state()?, escalations, runner::now());
        board.tasks = loading::active(&*self.active_tasks()?);
        self.load_tasks(&mut board, also.iter().copied())?;
        self.load_context(&mut board)?;
        Ok(board)
    }

    /// Returns whether any of them was new to the board.
    pub fn extend(&self, board: &mut Board, ids: impl IntoIterator<Item = TaskId>) -> Result<bool> {
        let has_grown = self.load_tasks(board, ids)?;
        if has_grown {
            self.load_context(board)?;
        }
        Ok(has_grown)
    }

    /// Loads the tasks that a change affects and moves them too, until no further one is affected.
    pub fn propagate(&self, board: &mut Board) -> Result<()> {
        loop {
            let affected = changes::affected(board);
            let mut reached = affected.parents;
            reached.extend(self.related(DEPENDENTS, &affected.ended)?);
            reached.extend(self.related(DOWNSTREAM, &affected.blocking)?);
            if !self.extend(board, reached)? {
                return Ok(());
            }
        }
    }

    /// Loads the tasks that may come to start, or no longer, when the limit on working ahead changes.
    pub fn extend_to_dependents_of_proven(&self, board: &mut Board) -> Result<()> {
        let proven = Vec::from_iter(board.tasks.open().filter(|task| task.is_proven()));
        let mut reached = Vec::from_iter(proven.iter().filter_map(|task| task.links.parent));
        reached.extend(self.related(DEPENDENTS, &Vec::from_iter(proven.iter().map(|task| task.id)))?);
        self.extend(board, reached).map(drop)
    }

    /// The tasks that have not started since they wait for this one, directly or not.
    pub fn held_up_by(&self, task: TaskId) -> Result<Vec<TaskId>> {
        let mut held = self.related(DOWNSTREAM, &[task])?;
        held.retain(|&other| other != task);
        held.sort();
        Ok(held)
    }

    fn load_tasks(&self, board: &mut Board, ids: impl IntoIterator<Item = TaskId>) -> Result<bool> {
        let missing: Vec<_> = ids.into_iter().filter(|&id| board.tasks.get(id).is_err()).collect();
        if missing.is_empty() {
            return Ok(false);
        }
        let query =
            "SELECT doc, lane FROM tasks WHERE workspace = ? AND number IN (SELECT value FROM json_each(?))";
        let rows: Vec<(Json<TaskRow>, String)> = self.sql.rows(query, (&self.workspace, numbers(missing)))?;
        let has_any = !rows.is_empty();
        for (Json(row), lane) in rows {
            loading::add(&mut board.tasks, row.into_task()?, named(&lane)?);
        }
        Ok(has_any)
    }

    fn load_context(&self, board: &mut Board) -> Result<()> {
        let unknown = loading::unknown_prerequisites(&board.tasks);
        if !unknown.is_empty() {
            let query = "SELECT number, state FROM json_each(?2) CROSS JOIN tasks WHERE workspace = ?1 AND number = value";
            for (number, state) in
                self.sql.rows::<(u32, String)>(query, (&self.workspace, numbers(unknown)))?
            {
                loading::set_state(&mut board.tasks, TaskId(number), named(&state)?);
            }
        }
        for (parent, loaded) in loading::stored_parents(&board.tasks) {
            let counts = self.count_unloaded_steps(parent, loaded)?;
            loading::set_unloaded_steps(&mut board.tasks, parent, counts);
        }
        Ok(())
    }

    /// Stops at the first open step. Cancelled steps are counted only if there is none, since only then do they matter.
    fn count_unloaded_steps(&self, parent: TaskId, loaded: Vec<TaskId>) -> Result<StepCounts> {
        let query = "SELECT CASE WHEN EXISTS (
                SELECT 1 FROM tasks INDEXED BY open_steps WHERE workspace = ?1 AND parent = ?2 AND lane != 'closed'
                AND number NOT IN (SELECT value FROM json_each(?3)) AND doc ->> 'earlierPlan' IS NULL
            ) THEN NULL ELSE (
                SELECT count(*) FROM tasks INDEXED BY tasks_by_parent
                WHERE workspace = ?1 AND parent = ?2 AND state = 'CANCELLED'
                AND number NOT IN (SELECT value FROM json_each(?3)) AND doc ->> 'earlierPlan' IS NULL
            ) END";
        let cancelled: Option<u32> = self.sql.value(query, (&self.workspace, parent.0, numbers(loaded)))?;
        Ok(StepCounts {
            open: cancelled.is_none().into(),
            proven: 0,
            cancelled: cancelled.unwrap_or(0) as usize,
        })
    }

    fn related(&self, query: &'static str, ids: &[TaskId]) -> Result<Vec<TaskId>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self
            .sql
            .column(query, (&self.workspace, numbers(ids.iter().copied())))?
            .into_iter()
            .map(TaskId)
            .collect())
    }

    /// These tasks, and their steps at any depth.
    pub fn families(&self, roots: &[TaskId]) -> Result<Vec<TaskId>> {
        let query = "WITH RECURSIVE family (id) AS (
                SELECT value FROM json_each(?2)
                UNION SELECT number FROM family CROSS JOIN tasks INDEXED BY tasks_by_parent
                WHERE workspace = ?1 AND parent = id
            ) SELECT id FROM family";
        self.related(query, roots)
    }

    /// These tasks, and all that they wait for as steps or prerequisites.
    pub fn awaited_by(&self, roots: &[TaskId]) -> Result<Vec<TaskId>> {
        let query = "WITH RECURSIVE awaited (task) AS (
                SELECT value FROM json_each(?2)
                UNION SELECT number FROM awaited CROSS JOIN tasks INDEXED BY open_steps
                WHERE workspace = ?1 AND tasks.parent = task AND lane != 'closed'
                UNION SELECT CAST(substr(value, 2) AS INTEGER)
                FROM awaited CROSS JOIN tasks CROSS JOIN json_each(doc, '$.dependsOn')
                WHERE workspace = ?1 AND number = task AND +lane != 'closed'
            ) SELECT task FROM awaited";
        self.related(query, roots)
    }

    /// The longest chain first, then the oldest.
    pub fn first_in(&self, lane: Lane, most: u32) -> Result<Vec<TaskId>> {
        let query =
            "SELECT number FROM tasks WHERE workspace = ? AND lane = ? ORDER BY chain DESC, number LIMIT ?";
        Ok(self
            .sql
            .column(query, (&self.workspace, <&str>::from(lane), most))?
            .into_iter()
            .map(TaskId)
            .collect())
    }

    pub fn all_open(&self) -> Result<Vec<TaskId>> {
        let mut ids = Vec::new();
        for &lane in Lane::VARIANTS.iter().filter(|&&lane| lane != Lane::Closed) {
            ids.extend(self.first_in(lane, u32::MAX)?);
        }
        Ok(ids)
    }

    /// The imported tasks that have one of these ids in their source, with their parents and roots.
    pub fn imported_as(&self, source_ids: &[&str]) -> Result<Vec<Task>> {
        let query = "SELECT doc FROM tasks INDEXED BY tasks_by_source
            WHERE workspace = ? AND source_id IN (SELECT value FROM json_each(?))";
        let mut found = task_rows(self.sql.docs(query, (&self.workspace, Json(source_ids)))?)?;
        let (mut known, mut looked_at) = (BTreeSet::from_iter(found.iter().map(|task| task.id)), 0);
        while looked_at < found.len() {
            let above =
                |task: &Task| task.links.parent.into_iter().chain(task.origin.source().map(|it| it.root));
            let wanted: Vec<_> =
                found[looked_at..].iter().flat_map(above).filter(|&id| known.insert(id)).collect();
            looked_at = found.len();
            found.extend(self.tasks(wanted)?);
        }
        Ok(found)
    }
}
