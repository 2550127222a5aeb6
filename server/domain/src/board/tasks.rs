//! The tasks on a board. Only those that a change concerns are loaded; the rest are known by states and counts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use api::{Error, Result, State, TaskId, WaitingOn};

use super::lane::Lane;
use crate::Task;

#[derive(Clone, Default)]
pub struct Tasks {
    /// The active ones, and any other that the caller asked for or that a change has reached. Boards share
    /// a task until one changes it.
    pub(super) loaded: BTreeMap<TaskId, Arc<Task>>,
    pub(super) changed: BTreeSet<TaskId>,
    /// For each task that came from the store: its lane there, and its standing when `changes::affected` last
    /// looked.
    pub(super) stored: BTreeMap<TaskId, (Lane, Standing)>,
    pub(super) unloaded: Unloaded,
}

/// All that the tasks which wait for a task need to know of it.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    pub state: State,
    /// If it is proven: how many changes are beneath it.
    pub depth: Option<usize>,
}

impl Standing {
    pub fn of(task: &Task) -> Self {
        Self { state: task.state, depth: task.is_proven().then_some(task.stack.on.len()) }
    }
}

/// What is known of the tasks that are not loaded.
#[derive(Clone, Default)]
pub(super) struct Unloaded {
    /// The states of the loaded tasks' prerequisites.
    pub states: BTreeMap<TaskId, State>,
    /// The counts of each loaded parent's unloaded steps.
    pub steps: BTreeMap<TaskId, StepCounts>,
    /// The size of each lane in the store, loaded tasks included.
    pub lane_totals: BTreeMap<Lane, usize>,
}

#[derive(Clone, Copy, Default)]
pub struct StepCounts {
    pub open: usize,
    /// The open ones that can be built on.
    pub proven: usize,
    pub cancelled: usize,
}

impl Tasks {
    pub fn get(&self, id: TaskId) -> Result<&Task> {
        self.find(id).ok_or_else(|| Error::no_task(id))
    }

    pub(super) fn find(&self, id: TaskId) -> Option<&Task> {
        self.loaded.get(&id).map(Arc::as_ref)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Task> {
        self.loaded.values().map(Arc::as_ref)
    }

    /// Those that are neither done nor cancelled.
    pub fn open(&self) -> impl Iterator<Item = &Task> {
        self.all().filter(|task| !task.state.is_final())
    }

    /// Marks the task as changed.
    pub(super) fn get_mut(&mut self, id: TaskId) -> Result<&mut Task> {
        let task = self.loaded.get_mut(&id).ok_or_else(|| Error::no_task(id))?;
        self.changed.insert(id);
        Ok(Arc::make_mut(task))
    }

    pub(super) fn state_of(&self, id: TaskId) -> Option<State> {
        self.loaded.get(&id).map(|task| task.state).or_else(|| self.unloaded.states.get(&id).copied())
    }

    pub(super) fn set_waiting_on(&mut self, id: TaskId, on: Option<WaitingOn>) {
        if let Some(task) = self.loaded.get_mut(&id).filter(|task| task.waiting_on != on) {
            Arc::make_mut(task).waiting_on = on;
            self.changed.insert(id);
        }
    }

    /// The loaded steps of the parent's present plan.
    pub(super) fn steps_of(&self, parent: TaskId) -> impl Iterator<Item = &Task> {
        self.all()
            .filter(move |task| task.links.parent == Some(parent) && task.planning.earlier_plan.is_none())
    }

    pub(super) fn count_unloaded(&self, lanes: &[Lane]) -> usize {
        let total: usize = lanes.iter().filter_map(|lane| self.unloaded.lane_totals.get(lane)).sum();
        total.saturating_sub(self.stored.values().filter(|(lane, _)| lanes.contains(lane)).count())
    }
}
