//! The moves that follow from other tasks' states, made after every change.

use std::collections::BTreeMap;

use super::{Board, StepCounts};
use crate::lifecycle::{Actor, Move};
use crate::{EscalationKind, State, TaskId, WaitingOn, text};

impl Board {
    pub(super) fn settle(&mut self) {
        loop {
            let before = self.events.len();
            let steps = self.step_counts();
            let waiting =
                self.open_tasks().filter(|task| matches!(task.state, State::Backlog | State::Blocked));
            for id in waiting.map(|task| task.id).collect::<Vec<_>>() {
                self.settle_one(id, steps.get(&id).copied().unwrap_or_default())
                    .expect("each move is chosen from the state that it is legal in");
            }
            if self.events.len() == before {
                return;
            }
        }
    }

    fn step_counts(&self) -> BTreeMap<TaskId, StepCounts> {
        let mut counts = self.beyond.steps.clone();
        for (parent, state) in self
            .tasks
            .values()
            .filter(|task| task.earlier_plan.is_none())
            .filter_map(|task| Some((task.parent_id?, task.state)))
        {
            let counts = counts.entry(parent).or_default();
            counts.open += usize::from(!state.is_final());
            counts.cancelled += usize::from(state == State::Cancelled);
        }
        counts
    }

    fn settle_one(&mut self, id: TaskId, steps: StepCounts) -> crate::Result<()> {
        let task = self.task(id)?;
        if task.is_parent() {
            return self.settle_parent(id, steps);
        }
        let prerequisites = task.depends_on.iter().filter_map(|&other| Some((other, self.state_of(other)?)));
        let obstacle = prerequisites.filter(|(_, state)| state.is_obstacle()).min();
        let obstacle = obstacle.map(|(other, state)| (other, state.label()));
        let can_start = self.may_start(task);
        match (task.state, obstacle) {
            (State::Backlog, Some((other, state))) => {
                self.make(
                    id,
                    Move::Block,
                    Actor::Engine,
                    format!("Blocked by {other} ({})", state.to_lowercase()),
                )?;
            }
            (State::Blocked, None) => {
                self.make(id, Move::Unblock, Actor::Engine, "No longer blocked")?;
            }
            (State::Backlog, None) if can_start && (task.queued || task.requested) => {
                self.make(id, Move::Queue, Actor::Engine, "Ready to run")?;
            }
            _ => self.wait(id, (!can_start).then_some(WaitingOn::Prerequisites)),
        }
        Ok(())
    }

    fn settle_parent(&mut self, id: TaskId, steps: StepCounts) -> crate::Result<()> {
        if steps.open > 0 {
            self.wait(id, Some(WaitingOn::Steps));
        } else if steps.cancelled == 0 {
            if !self.await_pull_request(id)? {
                self.make(id, Move::FinishParent, Actor::Engine, "Every step is merged")?;
            }
        } else {
            let title = format!("{id} ended with {} cancelled", text::count(steps.cancelled, "step"));
            let detail = "Whatever merged stays merged, however you decide.".to_owned();
            self.escalate(id, EscalationKind::StepsCancelled, title, detail)?;
        }
        Ok(())
    }

    pub(super) fn wait(&mut self, id: TaskId, on: Option<WaitingOn>) {
        if let Some(task) = self.tasks.get_mut(&id).filter(|task| task.waiting_on != on) {
            task.waiting_on = on;
            self.changed_tasks.insert(id);
        }
    }
}
