//! Questions about prerequisites, parents and steps.

use std::collections::{BTreeMap, BTreeSet};

use api::{State, TaskId};

use super::tasks::Tasks;
use crate::Task;

/// Whether a prerequisite in this state blocks the tasks that wait for it.
pub(super) fn blocks_dependents(state: State) -> bool {
    state.is_stuck() || state == State::Cancelled
}

pub(super) fn prerequisites_are_done(tasks: &Tasks, task: &Task) -> bool {
    task.links.depends_on.iter().all(|&id| tasks.state_of(id) == Some(State::Done))
}

/// The first prerequisite that blocks the task, with its state.
pub(super) fn blocker(tasks: &Tasks, task: &Task) -> Option<(TaskId, State)> {
    let prerequisites =
        task.links.depends_on.iter().filter_map(|&other| Some((other, tasks.state_of(other)?)));
    prerequisites.filter(|&(_, state)| blocks_dependents(state)).min()
}

pub(super) fn cancelled_prerequisites(tasks: &Tasks, task: &Task) -> Vec<TaskId> {
    task.links.depends_on.iter().copied().filter(|&id| tasks.state_of(id) == Some(State::Cancelled)).collect()
}

/// The edges among open tasks: from prerequisite to dependent, and from step to parent.
pub(super) fn waiting_edges(tasks: &Tasks) -> impl Iterator<Item = (TaskId, TaskId)> {
    tasks.open().flat_map(|task| {
        let prerequisites = task.links.depends_on.iter().map(|&from| (from, task.id));
        prerequisites.chain(task.links.parent.map(|parent| (task.id, parent)))
    })
}

/// The task's parent, its parent's parent and so on, as far as they are loaded.
pub(super) fn ancestors(tasks: &Tasks, task: &Task) -> impl Iterator<Item = TaskId> {
    let parent = |task: &Task| tasks.find(task.links.parent?);
    std::iter::successors(parent(task), move |task| parent(task)).map(|task| task.id)
}

/// The open tasks among `root`, its steps, and theirs.
pub(super) fn with_steps(tasks: &Tasks, root: TaskId) -> BTreeSet<TaskId> {
    walk(tasks, root, |_| &[])
}

/// Like [`with_steps`], and also every open task that one of them waits for.
pub(super) fn with_steps_and_prerequisites(tasks: &Tasks, root: TaskId) -> BTreeSet<TaskId> {
    walk(tasks, root, |task| &task.links.depends_on)
}

fn walk(tasks: &Tasks, root: TaskId, also: fn(&Task) -> &[TaskId]) -> BTreeSet<TaskId> {
    let mut steps = BTreeMap::<_, Vec<_>>::new();
    for task in tasks.open() {
        steps.entry(task.links.parent).or_default().push(task.id);
    }

    let (mut reached, mut pending) = (BTreeSet::new(), vec![root]);
    while let Some(id) = pending.pop() {
        let Some(task) = tasks.find(id).filter(|task| !task.state.is_final()) else { continue };
        if reached.insert(id) {
            pending.extend(steps.get(&Some(id)).into_iter().flatten());
            pending.extend(also(task));
        }
    }
    reached
}
