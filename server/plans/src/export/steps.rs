//! Which steps are exported, and under which ids and texts.

use std::collections::{BTreeMap, BTreeSet};

use api::{TaskId, text};
use domain::Task;

/// The steps of the present plan, oldest first. A task with none is its own only step.
pub(super) fn steps_of<'a>(root: &'a Task, steps: &'a [Task]) -> Vec<&'a Task> {
    let mut steps: Vec<_> = steps.iter().filter(|step| step.planning.earlier_plan.is_none()).collect();
    steps.sort_by_key(|step| step.id);
    if steps.is_empty() { vec![root] } else { steps }
}

/// Each step keeps its id from the plan that made it, unless it has none or a nested plan used it again.
pub(super) fn step_ids(steps: &[&Task]) -> BTreeMap<TaskId, String> {
    let (mut ids, mut taken) = (BTreeMap::new(), BTreeSet::new());
    for step in steps {
        if let Some(id) = step.origin.step_id().map(str::to_owned).filter(|id| taken.insert(id.clone())) {
            ids.insert(step.id, id);
        }
    }
    for step in steps {
        ids.entry(step.id).or_insert_with(|| {
            let mut id = step.id.to_string();
            while !taken.insert(id.clone()) {
                id.push('+');
            }
            id
        });
    }
    ids
}

/// The objective, without its first line if the title says all of that.
pub(super) fn overview(task: &Task) -> &str {
    let objective = task.spec.objective.as_str();
    let (first, rest) = objective.split_once('\n').unwrap_or((objective, ""));
    if first.trim() == task.title { rest.trim() } else { objective }
}

/// The objective, under the title if a person changed that.
pub(super) fn summary(task: &Task) -> String {
    let objective = &task.spec.objective;
    if text::title(objective) == task.title {
        objective.clone()
    } else {
        format!("{}\n\n{objective}", task.title)
    }
}
