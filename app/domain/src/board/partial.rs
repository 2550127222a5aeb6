//! A board holds only the tasks that a change concerns. This is what it knows of the rest, and how it tells the
//! store which further tasks a change has reached.

use std::collections::{BTreeMap, BTreeSet};

use super::Board;
use crate::{State, Task, TaskId, TaskKind, WaitingOn};

words! {
    /// How much attention a task needs. The store keeps it beside the task, and counts by it.
    pub enum Lane {
        /// On every board: it runs, or needs a person, or a look at each tick.
        Active = "active",
        /// Moves only when another task does.
        Dormant = "dormant",
        /// In the backlog and not queued, with its prerequisites done.
        Startable = "startable",
        /// In the backlog and not queued, behind prerequisites.
        Unqueued = "unqueued",
        /// Ready, and nobody has asked for a run.
        Unrequested = "unrequested",
        Slot = "slot",
        Paused = "paused",
        Closed = "closed",
    }
}

#[derive(Clone, Copy, Default)]
pub struct StepCounts {
    pub open: usize,
    pub cancelled: usize,
}

#[derive(Clone, Default)]
pub(super) struct Beyond {
    /// Of prerequisites that are not on the board.
    pub states: BTreeMap<TaskId, State>,
    /// For each parent, its steps that are not on the board.
    pub steps: BTreeMap<TaskId, StepCounts>,
    /// Each loaded task's lane in the store, and the last state of it that was passed on.
    stored: BTreeMap<TaskId, (Lane, State)>,
    totals: BTreeMap<Lane, usize>,
}

/// The tasks whose change matters to others.
#[derive(Default)]
pub struct Ripples {
    /// They were merged or cancelled, so their dependents may move.
    pub ended: Vec<TaskId>,
    /// They became an obstacle or ceased to be one, which passes down whole chains.
    pub blocking: Vec<TaskId>,
    pub parents: BTreeSet<TaskId>,
}

impl State {
    pub(super) fn is_obstacle(self) -> bool {
        self.is_stuck() || self == State::Cancelled
    }
}

impl Board {
    pub fn has(&self, id: TaskId) -> bool {
        self.tasks.contains_key(&id)
    }

    /// A task that is already here stays as it is.
    pub fn load(&mut self, tasks: impl IntoIterator<Item = (Task, Lane)>) {
        for (task, lane) in tasks {
            self.beyond.stored.entry(task.id).or_insert((lane, task.state));
            self.tasks.entry(task.id).or_insert(task);
        }
    }

    pub fn unknown_prerequisites(&self) -> BTreeSet<TaskId> {
        let all = self.open_tasks().flat_map(|task| &task.depends_on).copied();
        all.filter(|&id| self.state_of(id).is_none()).collect()
    }

    pub fn know_states(&mut self, states: impl IntoIterator<Item = (TaskId, State)>) {
        self.beyond.states.extend(states);
    }

    /// Each open parent that came from the store, with those of its steps that did too.
    pub fn stored_parents(&self) -> BTreeMap<TaskId, Vec<TaskId>> {
        let stored = || self.tasks.values().filter(|task| self.beyond.stored.contains_key(&task.id));
        let parents = stored().filter(|task| task.is_parent() && !task.state.is_final());
        let mut parents: BTreeMap<_, _> = parents.map(|parent| (parent.id, Vec::new())).collect();
        for step in stored() {
            if let Some(steps) = step.parent_id.and_then(|parent| parents.get_mut(&parent)) {
                steps.push(step.id);
            }
        }
        parents
    }

    pub fn know_other_steps(&mut self, parent: TaskId, counts: StepCounts) {
        self.beyond.steps.insert(parent, counts);
    }

    pub fn know_totals(&mut self, totals: BTreeMap<Lane, usize>) {
        self.beyond.totals = totals;
    }

    /// Makes the moves that follow among the loaded tasks, and says what has changed since the last call.
    pub fn ripples(&mut self) -> Ripples {
        self.settle();
        let mut ripples = Ripples::default();
        for task in self.changed_tasks.iter().map(|id| &self.tasks[id]) {
            let Some((_, passed_on)) = self.beyond.stored.get_mut(&task.id) else { continue };
            let before = std::mem::replace(passed_on, task.state);
            if before.is_obstacle() != task.state.is_obstacle() {
                ripples.blocking.push(task.id);
            }
            if before.is_final() != task.state.is_final() {
                ripples.ended.push(task.id);
                ripples.parents.extend(task.parent_id);
            }
        }
        ripples
    }

    pub(super) fn state_of(&self, id: TaskId) -> Option<State> {
        self.tasks.get(&id).map(|task| task.state).or_else(|| self.beyond.states.get(&id).copied())
    }

    /// How many tasks of these lanes are not on the board.
    pub(super) fn unseen(&self, lanes: &[Lane]) -> usize {
        let total: usize = lanes.iter().filter_map(|lane| self.beyond.totals.get(lane)).sum();
        total.saturating_sub(self.beyond.stored.values().filter(|(lane, _)| lanes.contains(lane)).count())
    }

    pub(super) fn with_new_lane(&self) -> Vec<TaskId> {
        let has_moved = |(id, (lane, _)): &(&TaskId, &(Lane, State))| self.lane(&self.tasks[id]) != *lane;
        self.beyond.stored.iter().filter(has_moved).map(|(id, _)| *id).collect()
    }

    pub(super) fn lane(&self, task: &Task) -> Lane {
        let is_special = task.kind != TaskKind::Work || task.fixes_base || task.has_unstarted_plan();
        let is_unqueued = !task.is_parent() && !task.queued && !task.requested;
        match (task.state, task.waiting_on) {
            (State::Done | State::Cancelled, _) => Lane::Closed,
            _ if is_special || !self.cancelled_prerequisites(task).is_empty() => Lane::Active,
            (State::Backlog, None) if is_unqueued => Lane::Startable,
            (State::Backlog, _) if is_unqueued => Lane::Unqueued,
            (State::Backlog | State::Blocked, _) => Lane::Dormant,
            (State::Ready, _) if !task.requested => Lane::Unrequested,
            (State::Ready, Some(WaitingOn::Slot)) => Lane::Slot,
            (State::Ready, Some(WaitingOn::Paused)) => Lane::Paused,
            _ => Lane::Active,
        }
    }
}
