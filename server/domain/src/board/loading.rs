//! How the store fills a board, and which lane each task is stored in.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use api::{State, TaskId, WaitingOn};

use super::dependencies::cancelled_prerequisites;
use super::lane::Lane;
use super::tasks::{Standing, StepCounts, Tasks};
use crate::Task;
use crate::task::{Kind, Start};

/// What every board starts with.
pub fn active(loaded: &BTreeMap<TaskId, Arc<Task>>) -> Tasks {
    let stored = loaded.iter().map(|(&id, task)| (id, (Lane::Active, Standing::of(task)))).collect();
    Tasks { loaded: loaded.clone(), stored, ..Tasks::default() }
}

/// A task that is already loaded stays as it is.
pub fn add(tasks: &mut Tasks, task: Task, lane: Lane) {
    tasks.stored.entry(task.id).or_insert((lane, Standing::of(&task)));
    tasks.loaded.entry(task.id).or_insert_with(|| task.into());
}

/// The prerequisites whose states the store must still give to [`set_state`].
pub fn unknown_prerequisites(tasks: &Tasks) -> BTreeSet<TaskId> {
    let all = tasks.open().flat_map(|task| &task.links.depends_on).copied();
    all.filter(|&id| tasks.state_of(id).is_none()).collect()
}

pub fn set_state(tasks: &mut Tasks, unloaded: TaskId, state: State) {
    tasks.unloaded.states.insert(unloaded, state);
}

/// Each open parent that came from the store, with those of its steps that did too.
pub fn stored_parents(tasks: &Tasks) -> BTreeMap<TaskId, Vec<TaskId>> {
    let stored = || tasks.all().filter(|task| tasks.stored.contains_key(&task.id));
    let parents = stored().filter(|task| task.is_parent() && !task.state.is_final());
    let mut parents: BTreeMap<_, _> = parents.map(|parent| (parent.id, Vec::new())).collect();
    for step in stored() {
        if let Some(steps) = step.links.parent.and_then(|parent| parents.get_mut(&parent)) {
            steps.push(step.id);
        }
    }
    parents
}

pub fn set_unloaded_steps(tasks: &mut Tasks, parent: TaskId, counts: StepCounts) {
    tasks.unloaded.steps.insert(parent, counts);
}

pub fn set_lane_totals(tasks: &mut Tasks, totals: BTreeMap<Lane, usize>) {
    tasks.unloaded.lane_totals = totals;
}

/// The tasks that no longer belong in the lane that they were loaded from.
pub(super) fn in_wrong_lane(tasks: &Tasks) -> Vec<TaskId> {
    let has_moved =
        |(id, (stored, _)): &(&TaskId, &(Lane, Standing))| lane(tasks, &tasks.loaded[id]) != *stored;
    tasks.stored.iter().filter(has_moved).map(|(id, _)| *id).collect()
}

pub(super) fn lane(tasks: &Tasks, task: &Task) -> Lane {
    let is_in_a_stack = task.is_stacked() || task.is_proven();
    let is_special = task.kind != Kind::Work
        || task.progress().has_unstarted_plan()
        || is_in_a_stack
        || task.take_over.is_some()
        || task.base_branch.is_pull_request();
    let is_unqueued = !task.is_parent() && task.start == Start::NotAsked;
    match (task.state, task.waiting_on) {
        (State::Done | State::Cancelled, _) => Lane::Closed,
        _ if is_special || !cancelled_prerequisites(tasks, task).is_empty() => Lane::Active,
        (State::Backlog, None) if is_unqueued => Lane::Startable,
        (State::Backlog, _) if is_unqueued => Lane::Unqueued,
        (State::Backlog | State::Blocked, _) => Lane::Dormant,
        (State::Ready, _) if !task.start.is_requested() => Lane::Unrequested,
        (State::Ready, Some(WaitingOn::Slot)) => Lane::AwaitingSlot,
        (State::Ready, Some(WaitingOn::Paused)) => Lane::Paused,
        _ => Lane::Active,
    }
}
