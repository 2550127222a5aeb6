//! The steps of plans, counted and paged without reading the tasks themselves.

use std::collections::BTreeMap;

use anyhow::Result;
use api::{FLOW_TASKS, PlanPage, PlanPageQuery, State, TaskId, TaskView, attention_rank};

use super::Tx;
use super::queries::Queries;

impl Tx {
    /// Counts the tasks that have steps. It jumps from one parent to the next in the index, and so reads no step.
    pub fn plans_by_state(&self) -> Result<BTreeMap<State, usize>> {
        let query = "WITH RECURSIVE plan (id) AS (
                SELECT 0
                UNION ALL SELECT (SELECT min(parent) FROM tasks WHERE workspace = ?1 AND parent > id)
                FROM plan WHERE id IS NOT NULL
            ) SELECT json_group_object(state, total) FROM (
                SELECT state, count(*) AS total FROM plan CROSS JOIN tasks
                WHERE workspace = ?1 AND number = id GROUP BY +state)";
        self.sql.doc(query, [&self.workspace])
    }

    pub fn count_open_steps(&self, plan: TaskId) -> Result<usize> {
        let query = "WITH RECURSIVE step (id) AS (
                SELECT ?2
                UNION SELECT number FROM step CROSS JOIN tasks INDEXED BY open_steps
                WHERE workspace = ?1 AND parent = id AND lane != 'closed'
            ) SELECT count(*) - 1 FROM step";
        let count: u32 = self.sql.value(query, (&self.workspace, plan.0))?;
        Ok(count as usize)
    }

    pub fn plan_page(&self, PlanPageQuery { plan, step, page }: PlanPageQuery) -> Result<PlanPage> {
        let parent = self.task(plan)?;
        let query = "SELECT json_group_array(json_array(number, state)) FROM (
            SELECT number, state FROM tasks WHERE workspace = ? AND parent = ? AND (? OR doc ->> 'earlierPlan' IS NULL)
            ORDER BY number)";
        let steps: Vec<(u32, State)> =
            self.sql.doc(query, (&self.workspace, plan.0, parent.planning.replans == 0))?;
        let named = steps
            .iter()
            .position(|&(number, _)| Some(TaskId(number)) == step)
            .map(|index| index / FLOW_TASKS);
        let urgent =
            (0..steps.len()).min_by_key(|&index| attention_rank(steps[index].1)).unwrap_or(0) / FLOW_TASKS;
        let last = steps.len().saturating_sub(1) / FLOW_TASKS;
        let page = named.or(page).unwrap_or(urgent).min(last);
        let ids = steps.iter().skip(page * FLOW_TASKS).take(FLOW_TASKS).map(|&(number, _)| TaskId(number));
        let mut tasks = self.tasks(Vec::from_iter(ids))?;
        tasks.extend((page == last).then_some(parent));
        tasks.sort_by_key(|task| task.id);
        Ok(PlanPage {
            tasks: tasks.into_iter().map(TaskView::from).collect(),
            page,
            total_steps: steps.len(),
        })
    }
}
