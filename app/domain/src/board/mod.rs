//! The tasks of one workspace, and every way in which they can change.
//!
//! The engine loads a board inside a transaction, calls one method, and stores what [`Board::finish`]
//! returns. After an error it drops the board, so a refusal changes nothing.

mod actions;
mod create;
mod holds;
mod import;
mod issues;
mod next_action;
mod parking;
mod partial;
mod planning;
mod progress;
mod publishing;
mod race;
mod revert;
mod schedule;
mod settle;
mod steering;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use actions::legal_actions;
pub use next_action::Situation;
pub use partial::{Lane, Ripples, StepCounts};
pub use progress::Checked;
pub use race::Judged;

use crate::config::{Config, Gate, Service};
use crate::lifecycle::{Actor, Move};
use crate::{
    CommitId, Disposition, Error, Escalation, EscalationId, EscalationKind, Event, EventKind, Resolution,
    Result, Run, RunId, State, Task, TaskId, Timestamp,
};

/// What is remembered about a workspace beside its tasks. Stored as this JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkspaceState {
    /// The branch that was checked out at bootstrap. The config overrides it.
    pub base_branch: Option<String>,
    pub paused: bool,
    /// Every change needs the PIN.
    pub protected: bool,
    pub last_task: u32,
    pub last_escalation: u32,
    /// Gate commands that were detected once, so that none is proposed twice.
    pub known_gates: Vec<String>,
    pub proposal: Option<Proposal>,
    /// The last base commit that got a system task, so that a cancelled one does not come back.
    pub sync_offered: Option<CommitId>,
    /// The profiles that met a usage limit.
    pub parked: BTreeMap<String, parking::Parking>,
    /// Names the base commit and the settings that last passed before agents started.
    pub checked_base: Option<String>,
    pub red_base: Option<holds::RedBase>,
    /// The commands of detected lint and type checks, each with its formatter, until the base has first passed.
    pub guessed_gates: BTreeMap<String, Option<String>>,
    /// Each stopped profile, with the task that reports it.
    pub out_of_credit: BTreeMap<String, TaskId>,
    /// The part of the workspace's cost that is the list price of runs on a subscription.
    pub list_price_usd: Option<f64>,
    pub github: crate::github::Correspondence,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub gates: Vec<Gate>,
    pub setup: Vec<String>,
    #[serde(default)]
    pub services: Vec<Service>,
}

impl Proposal {
    /// The part that the config still lacks, if that holds a gate. A person may have added it by hand.
    pub fn beyond(mut self, config: &Config) -> Option<Self> {
        let commands = config.gates.iter().map(|gate| &gate.command).chain(&config.setup);
        let configured: Vec<_> = commands.map(ToString::to_string).collect();
        self.gates.retain(|gate| !configured.contains(&gate.command.to_string()));
        self.setup.retain(|command| !configured.contains(command));
        self.services.retain(|service| config.services.iter().all(|known| known.name != service.name));
        (!self.gates.is_empty()).then_some(self)
    }
}

#[derive(Clone)]
pub struct Board {
    pub workspace: WorkspaceState,
    now: Timestamp,
    /// The active ones, and any other that the caller asked for or that a change has reached.
    tasks: BTreeMap<TaskId, Task>,
    beyond: partial::Beyond,
    escalations: BTreeMap<EscalationId, Escalation>,
    changed_tasks: BTreeSet<TaskId>,
    changed_escalations: BTreeSet<EscalationId>,
    runs: Vec<Run>,
    plans: Vec<PlanNotes>,
    events: Vec<Event>,
}

/// What one version of a task's plan said beside its steps.
#[derive(Clone)]
pub struct PlanNotes {
    pub task: TaskId,
    pub version: u32,
    pub notes: serde_json::Map<String, serde_json::Value>,
}

/// What must be stored, all in one transaction.
pub struct Changes {
    pub workspace: WorkspaceState,
    pub tasks: Vec<Task>,
    /// One for each of `tasks`.
    pub lanes: Vec<Lane>,
    pub escalations: Vec<Escalation>,
    pub runs: Vec<Run>,
    pub plans: Vec<PlanNotes>,
    /// The store gives them their ids. Never empty when a task, run or escalation changed.
    pub events: Vec<Event>,
}

impl Board {
    pub fn new(
        workspace: WorkspaceState,
        tasks: Vec<Task>,
        open_escalations: Vec<Escalation>,
        now: Timestamp,
    ) -> Self {
        Self {
            workspace,
            now,
            tasks: tasks.into_iter().map(|task| (task.id, task)).collect(),
            escalations: open_escalations.into_iter().map(|escalation| (escalation.id, escalation)).collect(),
            beyond: Default::default(),
            changed_tasks: BTreeSet::new(),
            changed_escalations: BTreeSet::new(),
            runs: Vec::new(),
            plans: Vec::new(),
            events: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Changes {
        self.settle();
        self.changed_tasks.extend(self.with_new_lane());
        let lanes = self.changed_tasks.iter().map(|id| self.lane(&self.tasks[id])).collect();
        // Pollers find changes by event id, so every change needs an event.
        if self.events.is_empty() && !(self.changed_tasks.is_empty() && self.runs.is_empty()) {
            self.record(EventKind::Updated, None, "Tasks were updated");
        }
        Changes {
            workspace: self.workspace,
            lanes,
            tasks: self.changed_tasks.iter().filter_map(|id| self.tasks.remove(id)).collect(),
            escalations: self
                .changed_escalations
                .iter()
                .filter_map(|id| self.escalations.remove(id))
                .collect(),
            runs: self.runs,
            plans: self.plans,
            events: self.events,
        }
    }

    pub fn task(&self, id: TaskId) -> Result<&Task> {
        self.tasks.get(&id).ok_or_else(|| Error::no_task(id))
    }

    pub fn open_tasks(&self) -> impl Iterator<Item = &Task> {
        self.tasks.values().filter(|task| !task.state.is_final())
    }

    pub fn open_escalations(&self) -> impl Iterator<Item = &Escalation> {
        self.escalations.values().filter(|escalation| escalation.resolution.is_none())
    }

    pub fn save_run(&mut self, run: Run) {
        self.changed_tasks.insert(run.id.task);
        self.runs.push(run);
    }

    pub fn note(&mut self, message: impl Into<String>) {
        self.record(EventKind::Workspace, None, message);
    }

    fn task_mut(&mut self, id: TaskId) -> Result<&mut Task> {
        let task = self.tasks.get_mut(&id).ok_or_else(|| Error::no_task(id))?;
        self.changed_tasks.insert(id);
        Ok(task)
    }

    /// The only place where a task's state changes.
    fn make(
        &mut self,
        id: TaskId,
        step: Move,
        actor: Actor,
        message: impl Into<String>,
    ) -> Result<&mut Task> {
        let task = self.task(id)?;
        let (from, to) = (task.state, step.check(id, task.state, actor)?);
        let is_part_of_run = step == Move::Assign || (State::Assigned..=State::Merging).contains(&from);
        let latest = task.lead_run.unwrap_or(RunId { task: id, number: task.run_count });
        let run_id = (is_part_of_run && task.run_count > 0).then_some(latest);
        let event = self.record(EventKind::StateChanged, Some(id), message);
        (event.from, event.to, event.run_id) = (Some(from), Some(to), run_id);

        // A question about a state that the task has left can no longer be answered.
        let stale: Vec<_> =
            self.open_escalations().filter(|open| open.task_id == id).map(|open| open.id).collect();
        stale.into_iter().for_each(|escalation| self.resolve(escalation, None, None));

        let now = self.now;
        let task = self.task_mut(id)?;
        (task.state, task.waiting_on, task.updated_at) = (to, None, now);
        Ok(task)
    }

    fn record(&mut self, kind: EventKind, task_id: Option<TaskId>, message: impl Into<String>) -> &mut Event {
        let (at, message) = (self.now, message.into());
        self.events.push_mut(Event {
            id: 0,
            at,
            kind,
            task_id,
            run_id: None,
            from: None,
            to: None,
            message,
            session_id: None,
        })
    }

    fn raise(
        &mut self,
        task_id: TaskId,
        kind: EscalationKind,
        title: String,
        detail: String,
    ) -> &mut Escalation {
        self.workspace.last_escalation += 1;
        let id = EscalationId(self.workspace.last_escalation);
        self.record(EventKind::EscalationRaised, Some(task_id), &title);
        self.changed_escalations.insert(id);
        self.escalations.entry(id).or_insert(Escalation {
            id,
            task_id,
            kind,
            title,
            detail,
            evidence: None,
            gate: None,
            run_id: None,
            rule: None,
            dispositions: kind.dispositions().to_vec(),
            created_at: self.now,
            resolution: None,
        })
    }

    fn escalate(
        &mut self,
        id: TaskId,
        kind: EscalationKind,
        title: String,
        detail: String,
    ) -> Result<&mut Escalation> {
        self.make(id, Move::Escalate, Actor::Engine, "Needs a decision")?;
        Ok(self.raise(id, kind, title, detail))
    }

    fn resolve(&mut self, id: EscalationId, disposition: Option<Disposition>, note: Option<String>) {
        if let Some(escalation) = self.escalations.get_mut(&id) {
            escalation.resolution = Some(Resolution { disposition, note, at: self.now });
            self.changed_escalations.insert(id);
        }
    }

    fn prerequisites<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Task> {
        task.depends_on.iter().filter_map(|id| self.tasks.get(id))
    }

    fn prerequisites_are_done(&self, task: &Task) -> bool {
        task.depends_on.iter().all(|&id| self.state_of(id) == Some(State::Done))
    }

    /// An Architect need not wait: it only plans.
    fn may_start(&self, task: &Task) -> bool {
        task.phase == crate::Phase::Refine || self.prerequisites_are_done(task)
    }

    /// Among open tasks: prerequisite to dependent, and step to parent.
    fn waiting_edges(&self) -> impl Iterator<Item = (TaskId, TaskId)> {
        self.open_tasks().flat_map(|task| {
            let prerequisites = task.depends_on.iter().map(|&from| (from, task.id));
            prerequisites.chain(task.parent_id.map(|parent| (task.id, parent)))
        })
    }
}
