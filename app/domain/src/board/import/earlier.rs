//! Whether a plan was imported before. Content decides, since a pasted plan has no path and a file can move.

use std::collections::{BTreeMap, HashMap};

use super::Placed;
use crate::board::Board;
use crate::plan::{Plan, PlanStep, Warnings};
use crate::{State, Task, TaskId, text};

pub(super) struct Earlier {
    /// The parent that the first import made.
    pub root: TaskId,
    /// Its latest parent that is still open, or else the root.
    pub parent: TaskId,
    pub steps: Placed,
}

impl Board {
    pub(super) fn find_earlier(&self, plan: &Plan, earlier: &[Task]) -> Option<Earlier> {
        let positions: HashMap<_, _> = plan.source_ids().zip(0_usize..).collect();
        let is_cancelled = |id: TaskId| self.tasks.get(&id).is_none_or(|task| task.state == State::Cancelled);
        let mut imports = BTreeMap::<TaskId, BTreeMap<usize, &Task>>::new();
        for task in earlier {
            if let Some(source) = task.source.as_ref().filter(|source| source.format == plan.format)
                && let Some(&step) = task.source_id.as_deref().and_then(|id| positions.get(id))
                && !is_cancelled(source.root)
                && !is_cancelled(self.outermost(task))
            {
                imports.entry(source.root).or_default().insert(step, task);
            }
        }

        let scored = imports.into_iter().filter_map(|(root, tasks)| {
            let same = tasks.iter().filter(|&(&step, task)| has_title_of(task, &plan.steps[step])).count();
            (same * 2 > tasks.len() && is_same_goal(plan, &self.tasks[&root], &tasks))
                .then_some((same, root, tasks))
        });
        let (_, root, tasks) = scored.max_by_key(|&(same, root, _)| (same, root))?;
        let parents = tasks.values().map(|task| self.outermost(task)).chain([root]);
        Some(Earlier {
            root,
            parent: parents.filter(|&parent| self.takes_steps(parent)).max().unwrap_or(root),
            steps: (0..plan.steps.len()).map(|step| tasks.get(&step).map(|task| task.id)).collect(),
        })
    }

    /// An import changes no task that exists. A new title may mean that the source gave the id to other work.
    pub(super) fn warn_of_changes(&self, steps: &[PlanStep], placed: &Placed, warnings: &mut Warnings) {
        for (step, task) in
            steps.iter().zip(placed).filter_map(|(step, id)| Some((step, &self.tasks[&(*id)?])))
        {
            let (name, id) = (&step.id, task.id);
            if !has_title_of(task, step) {
                let (now, before) = (text::title(&step.objective), &task.title);
                warnings.add(format_args!("`{name}` is now \"{now}\", but {id} stays \"{before}\"."));
            }
            if step.is_finished && !task.state.is_final() {
                warnings.add(format_args!(
                    "`{name}` is now finished, but {id} stays open. Cancel it if no work is left."
                ));
            }
        }
    }

    fn outermost(&self, task: &Task) -> TaskId {
        self.parents(task).last().unwrap_or(task.id)
    }

    /// Innermost first, as far as they are on the board.
    pub(super) fn parents(&self, task: &Task) -> impl Iterator<Item = TaskId> {
        let parent = |task: &Task| self.tasks.get(&task.parent_id?);
        std::iter::successors(parent(task), move |task| parent(task)).map(|task| task.id)
    }
}

/// Unrelated plans share a step such as `tests`, so under a new title most steps must be the same word for word.
fn is_same_goal(plan: &Plan, root: &Task, tasks: &BTreeMap<usize, &Task>) -> bool {
    if plan.has_stock_steps() {
        return root.spec.objective == plan.objective;
    }
    let unchanged =
        tasks.iter().filter(|&(&step, task)| task.spec.objective == plan.steps[step].objective.trim());
    text::title(&root.spec.objective) == text::title(&plan.objective)
        || unchanged.count() * 2 > plan.steps.len()
}

/// A task that a person renamed still has the old title in its objective.
fn has_title_of(task: &Task, step: &PlanStep) -> bool {
    let title = text::title(&step.objective);
    task.title == title || text::title(&task.spec.objective) == title
}
