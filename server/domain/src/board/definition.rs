//! What a board holds, and the few changes that touch several of its parts at once.

use std::sync::Arc;

use api::{
    Escalation, EscalationId, EscalationKind, EventKind, Result, Run, RunId, State, TaskId, Timestamp,
};

use super::escalations::Escalations;
use super::events::Events;
use super::tasks::Tasks;
use super::workspace_state::WorkspaceState;
use crate::lifecycle::{Actor, Move};
use crate::task::Stage;
use crate::{BaseBranch, Task};

#[derive(Clone)]
pub struct Board {
    pub workspace: WorkspaceState,
    pub tasks: Tasks,
    pub escalations: Escalations,
    pub events: Events,
    pub now: Timestamp,
    pub(super) runs: Vec<Run>,
    pub(super) plans: Vec<PlanNotes>,
}

/// What one version of a task's plan said beside its steps.
#[derive(Clone)]
pub struct PlanNotes {
    pub task: TaskId,
    pub version: u32,
    pub notes: serde_json::Map<String, serde_json::Value>,
}

impl Board {
    /// It holds no tasks until [`super::loading`] adds some.
    pub fn new(workspace: WorkspaceState, open_escalations: Vec<Escalation>, now: Timestamp) -> Self {
        Self {
            workspace,
            tasks: Tasks::default(),
            escalations: Escalations::new(open_escalations, now),
            events: Events::new(now),
            now,
            runs: Vec::new(),
            plans: Vec::new(),
        }
    }

    pub fn save_run(&mut self, run: Run) {
        self.tasks.changed.insert(run.id.task);
        self.runs.push(run);
    }

    pub(super) fn add_task(&mut self, objective: &str, workspace: &str, state: State) -> &mut Task {
        self.workspace.last_task += 1;
        let task = Task::new(TaskId(self.workspace.last_task), objective, workspace, state, self.now);
        self.events.add(EventKind::TaskCreated, Some(task.id), format!("Created: {}", task.title)).to =
            Some(state);
        self.tasks.changed.insert(task.id);
        Arc::make_mut(self.tasks.loaded.entry(task.id).or_insert(task.into()))
    }

    /// From its first task on, the scheduler keeps a base branch's integration branch up to date.
    pub fn set_base_branch(&mut self, id: TaskId, base_branch: &BaseBranch) -> Result<()> {
        self.workspace.base_mut(base_branch);
        self.tasks.get_mut(id)?.base_branch = base_branch.clone();
        Ok(())
    }

    /// The only place where a task's state changes.
    pub(super) fn move_task(
        &mut self,
        id: TaskId,
        step: Move,
        actor: Actor,
        message: impl Into<String>,
    ) -> Result<&mut Task> {
        let task = self.tasks.get_mut(id)?;
        let (from, to) = (task.state, step.check(id, task.state, actor)?);
        let is_part_of_run = step == Move::Assign || (State::Assigned..=State::Merging).contains(&from);
        let latest = task.runs.lead.unwrap_or(RunId { task: id, number: task.runs.count });
        let run_id = (is_part_of_run && task.runs.count > 0).then_some(latest);

        let event = self.events.add(EventKind::StateChanged, Some(id), message);
        (event.from, event.to, event.run_id) = (Some(from), Some(to), run_id);

        // A question about a state that the task has left can no longer be answered.
        self.escalations.withdraw(|open| open.task_id == id);

        let is_written = task.stage == Stage::Written || (State::Verifying..=State::Merging).contains(&from);
        let is_set_aside = is_written && matches!(step, Move::Block | Move::Unblock);
        task.stage = if is_set_aside { Stage::Written } else { Stage::AsItsState };
        (task.state, task.waiting_on, task.updated_at, task.review.offered) = (to, None, self.now, None);
        Ok(task)
    }

    /// Asks a person, and leaves the task in its state.
    pub(super) fn raise(
        &mut self,
        task: TaskId,
        kind: EscalationKind,
        title: String,
        detail: String,
    ) -> &mut Escalation {
        self.workspace.last_escalation += 1;
        self.events.add(EventKind::EscalationRaised, Some(task), &title);
        self.escalations.add(EscalationId(self.workspace.last_escalation), task, kind, title, detail)
    }

    /// Asks a person, and stops the task until they answer.
    pub(super) fn escalate(
        &mut self,
        task: TaskId,
        kind: EscalationKind,
        title: String,
        detail: String,
    ) -> Result<&mut Escalation> {
        self.move_task(task, Move::Escalate, Actor::Engine, "Needs a decision")?;
        Ok(self.raise(task, kind, title, detail))
    }
}
