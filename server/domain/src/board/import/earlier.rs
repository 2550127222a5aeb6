//! Whether a plan was imported before. Content decides, since a pasted plan has no path and a file can move.

use std::collections::{BTreeMap, HashMap};

use api::{State, TaskId, text};

use crate::Task;
use crate::board::dependencies::ancestors;
use crate::board::tasks::Tasks;
use crate::plan::{Plan, PlanStep, Warnings};

/// The task of each step of a plan. A step that was left out has none.
pub(super) type StepTasks = Vec<Option<TaskId>>;

pub(super) struct Earlier {
    /// The parent that the first import made.
    pub root: TaskId,
    /// Its latest parent that is still open, or else the root.
    pub parent: TaskId,
    pub steps: StepTasks,
}

pub(super) fn find_earlier(tasks: &Tasks, plan: &Plan, earlier: &[Task]) -> Option<Earlier> {
    let positions: HashMap<_, _> = plan.source_ids().zip(0_usize..).collect();
    let is_cancelled = |id: TaskId| tasks.find(id).is_none_or(|task| task.state == State::Cancelled);
    let mut imports = BTreeMap::<TaskId, BTreeMap<usize, &Task>>::new();
    for task in earlier {
        if let Some(source) = task.origin.source().filter(|source| source.format == plan.format)
            && let Some(&step) = task.origin.step_id().and_then(|id| positions.get(id))
            && !is_cancelled(source.root)
            && !is_cancelled(outermost(tasks, task))
        {
            imports.entry(source.root).or_default().insert(step, task);
        }
    }

    let scored = imports.into_iter().filter_map(|(root, imported)| {
        let same = imported.iter().filter(|&(&step, task)| has_title_of(task, &plan.steps[step])).count();
        (same * 2 > imported.len() && is_same_goal(plan, &tasks.loaded[&root], &imported))
            .then_some((same, root, imported))
    });
    let (_, root, imported) = scored.max_by_key(|&(same, root, _)| (same, root))?;
    let parents = imported.values().map(|task| outermost(tasks, task)).chain([root]);
    Some(Earlier {
        root,
        parent: parents.filter(|&parent| takes_steps(tasks, parent)).max().unwrap_or(root),
        steps: (0..plan.steps.len()).map(|step| imported.get(&step).map(|task| task.id)).collect(),
    })
}

/// Warns of steps that changed in the source, since an import never edits a task. A new title may mean that the
/// id was reused.
pub(super) fn warn_of_changes(
    tasks: &Tasks,
    steps: &[PlanStep],
    step_tasks: &StepTasks,
    warnings: &mut Warnings,
) {
    for (step, task) in
        steps.iter().zip(step_tasks).filter_map(|(step, id)| Some((step, &tasks.loaded[&(*id)?])))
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

fn outermost(tasks: &Tasks, task: &Task) -> TaskId {
    ancestors(tasks, task).last().unwrap_or(task.id)
}

/// Whether `plan` is the one that made `root`: it has the same title, or most of its steps are unchanged. One
/// shared step, such as `tests`, is not enough.
fn is_same_goal(plan: &Plan, root: &Task, imported: &BTreeMap<usize, &Task>) -> bool {
    if plan.has_stock_steps {
        return root.spec.objective == plan.objective;
    }
    let unchanged =
        imported.iter().filter(|&(&step, task)| task.spec.objective == plan.steps[step].objective.trim());
    text::title(&root.spec.objective) == text::title(&plan.objective)
        || unchanged.count() * 2 > plan.steps.len()
}

/// A task that a person renamed still has the old title in its objective.
fn has_title_of(task: &Task, step: &PlanStep) -> bool {
    let title = text::title(&step.objective);
    task.title == title || text::title(&task.spec.objective) == title
}

/// Whether it is a parent that still waits for its steps.
pub(super) fn takes_steps(tasks: &Tasks, id: TaskId) -> bool {
    tasks.find(id).is_some_and(|task| task.state == State::Backlog && task.is_parent())
}
