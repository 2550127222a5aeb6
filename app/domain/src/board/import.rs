//! A plan becomes tasks.

use std::collections::{BTreeMap, BTreeSet};

use super::{Board, PlanNotes};
use crate::api::{Edge, Imported, ImportedTask};
use crate::plan::{self, Plan};
use crate::{Result, State, TaskId};

impl Board {
    pub fn add_plan(&mut self, plan: Plan, workspace: &str) -> Result<Imported> {
        let parent = self.create(&plan.title, workspace, State::Backlog).id;
        self.add_steps(parent, plan)
    }

    pub(super) fn add_steps(&mut self, parent_id: TaskId, plan: Plan) -> Result<Imported> {
        self.task_mut(parent_id)?.step_count = plan.steps.len() as u32;
        let parent = self.task(parent_id)?.clone();
        self.plans.push(PlanNotes { task: parent_id, version: parent.plan_version(), notes: plan.notes });
        let ids: BTreeMap<_, _> = plan
            .steps
            .iter()
            .zip(self.workspace.last_task + 1..)
            .map(|(step, n)| (step.id.clone(), TaskId(n)))
            .collect();

        let (mut tasks, mut edges) = (Vec::new(), Vec::new());
        for step in plan.steps {
            let task = self.create_step(&step.summary, &parent);
            if !step.depends_on.is_empty() {
                task.depends_on =
                    step.depends_on.iter().map(|id| ids[id]).collect::<BTreeSet<_>>().into_iter().collect();
            }
            // What a person set on the parent outranks what a plan says.
            if task.paths.is_empty() {
                task.paths = step.paths;
            }
            task.profile = task.profile.take().or(step.profile);
            task.declared_risk = task.declared_risk.max(step.risk);
            (task.risk, task.source_id, task.spec.acceptance_criteria) =
                (task.declared_risk, Some(step.id.clone()), step.acceptance);
            edges.extend(Edge::into_task(task));
            tasks.push(ImportedTask {
                id: task.id,
                source_id: step.id,
                title: task.title.clone(),
                state: task.state,
            });
        }
        Ok(Imported { format: plan::FORMAT.to_owned(), parent_id, tasks, edges, warnings: plan.warnings })
    }
}
