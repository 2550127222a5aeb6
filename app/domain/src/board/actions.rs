//! What a person's actions do to the board.

use std::collections::{BTreeMap, BTreeSet};

use super::Board;
use super::create::check_objective;
use crate::api::{Action, ActionKind, ActionOutcome, ChangedTask, FLOW_TASKS, SpecEdit, TaskEdit};
use crate::graph::{Graph, describe_cycle};
use crate::lifecycle::{Actor, Move};
use crate::paths::PathSet;
use crate::stack::Inferred;
use crate::{
    Disposition, Error, Escalation, EscalationId, EscalationKind, EventKind, Result, State, Task, TaskId,
    TaskKind, text,
};

/// The actions to offer for a task.
pub fn legal_actions(task: &Task, prerequisites: &[Task]) -> Vec<ActionKind> {
    let is_waiting = matches!(task.state, State::Backlog | State::Blocked);
    let can_split = Move::Split.is_legal_from(task.state) && !task.is_parent() && task.kind == TaskKind::Work;
    let has_begun = task.is_parent() || task.run_count > 0;
    let can_replan = has_begun
        && !task.state.is_final()
        && task.kind == TaskKind::Work
        && !(task.phase == crate::Phase::Refine && task.is_in_flight());
    let offers = [
        (ActionKind::Dispatch, (is_waiting || task.state == State::Ready) && !task.requested),
        (ActionKind::Queue, task.state == State::Backlog && !task.queued && !task.requested),
        (ActionKind::Retry, Move::Retry.is_legal_from(task.state)),
        (
            ActionKind::Unblock,
            !task.state.is_final() && prerequisites.iter().any(|other| other.state == State::Cancelled),
        ),
        (ActionKind::Edit, is_waiting),
        (ActionKind::Breakdown, can_split),
        (ActionKind::Replan, can_replan),
        (ActionKind::Message, task.takes_messages() && task.run_count > 0 && !task.is_parent()),
        (ActionKind::Revert, task.revertible_merge().is_ok()),
        (ActionKind::Cancel, Move::Cancel.is_legal_from(task.state) && task.merge_commit.is_none()),
    ];
    offers.into_iter().filter_map(|(action, is_legal)| is_legal.then_some(action)).collect()
}

fn required<T>(field: Option<T>, action: ActionKind, name: &str) -> Result<T> {
    field.ok_or_else(|| action.lacks(name))
}

impl Board {
    /// Every action but `land` and `revert`, which need git. `inferred` matters only to one that calls the Architect.
    pub fn act(&mut self, action: &Action, inferred: &Inferred) -> Result<ActionOutcome> {
        let kind = action.action;
        let id = || action.task();
        let note = action.note.as_deref().map(str::trim).filter(|note| !note.is_empty());
        let message = match kind {
            ActionKind::Queue => self.queue(action.task_id)?,
            ActionKind::Dispatch => self.dispatch(action.task_id)?,
            ActionKind::Breakdown if !action.steps.is_empty() => {
                self.break_down(id()?, &action.steps)?;
                format!("{} now has {}.", id()?, text::count(action.steps.len(), "step"))
            }
            ActionKind::Breakdown | ActionKind::Replan => {
                self.name_stack(id()?, action.edit.as_ref())?;
                let step = if kind == ActionKind::Replan { Move::Replan } else { Move::Refine };
                self.send_to_architect(id()?, step, note, inferred)?
            }
            ActionKind::Edit => self.edit(id()?, required(action.edit.clone(), kind, "edit")?)?,
            ActionKind::Unblock => self.unblock(id()?)?,
            ActionKind::Decide => {
                let escalation = required(action.escalation_id, kind, "escalationId")?;
                self.decide(escalation, required(action.disposition, kind, "disposition")?, note, inferred)?
            }
            ActionKind::Retry => {
                self.run_again(id()?, Move::Retry, note)?;
                format!("{} will run again.", id()?)
            }
            ActionKind::Cancel => self.cancel(id()?)?,
            ActionKind::OpenPullRequest => self.open_pull_request(id()?)?,
            ActionKind::Pause | ActionKind::Resume => self.set_paused(kind == ActionKind::Pause),
            ActionKind::Message => {
                self.message(id()?, required(action.text.as_deref(), kind, "text")?.trim())?
            }
            ActionKind::Land | ActionKind::Revert => {
                return Err(Error::bad_request(format!("`{kind}` needs more than the board.")));
            }
        };
        Ok(self.outcome(message))
    }

    /// May be asked for again, once the change has reached further tasks.
    pub fn outcome(&mut self, message: String) -> ActionOutcome {
        self.settle();
        let changed = self.changed_tasks.iter().take(FLOW_TASKS);
        let changed = changed.map(|&id| ChangedTask { id, state: self.tasks[&id].state }).collect();
        ActionOutcome { message, changed, commit: None }
    }

    pub fn escalation(&self, id: EscalationId) -> Result<&Escalation> {
        self.open_escalations().find(|open| open.id == id).ok_or_else(|| {
            if id.0 > self.workspace.last_escalation {
                Error::not_found(format!(
                    "This workspace has no escalation {id}. `sdlc status` lists the open ones."
                ))
            } else {
                Error::refused(format!("{id} is already settled. `sdlc status` lists the open ones."))
            }
        })
    }

    fn queue(&mut self, only: Option<TaskId>) -> Result<String> {
        if let Some(id) = only {
            Move::Queue.check(id, self.task(id)?.state, Actor::Engine)?;
        }
        let mut queued = 0;
        for id in self.reach(only, false) {
            let task = self.task(id)?;
            if task.state == State::Backlog && !task.queued && !task.requested {
                queued += usize::from(!task.is_parent());
                self.task_mut(id)?.queued = true;
            }
        }
        Ok(format!("Queued {}.", text::count(queued, "task")))
    }

    fn dispatch(&mut self, only: Option<TaskId>) -> Result<String> {
        let can_wait = |task: &Task| matches!(task.state, State::Backlog | State::Blocked | State::Ready);
        if let Some(task) = only.map(|id| self.task(id)).transpose()?.filter(|task| !can_wait(task)) {
            Move::Assign.check(task.id, task.state, Actor::Engine)?;
        }
        self.lift_holds();
        let mut requested = 0;
        let chains = Graph::new(self.waiting_edges()).chain_lengths();
        for id in self.reach(only, true) {
            let task = self.task(id)?;
            if can_wait(task) && !task.requested {
                requested += usize::from(!task.is_parent());
                self.task_mut(id)?.requested = true;
            }
            let chain = chains.get(&id).map_or(0, |&length| length as u32);
            if chain > self.task(id)?.chain {
                self.task_mut(id)?.chain = chain;
            }
        }
        Ok(format!("Requested a run of {}.", text::count(requested, "task")))
    }

    /// The open tasks among `root` and its steps, and on request their prerequisites. No root means all.
    pub(super) fn reach(&self, root: Option<TaskId>, with_prerequisites: bool) -> BTreeSet<TaskId> {
        let Some(root) = root else { return self.open_tasks().map(|task| task.id).collect() };
        let mut steps = BTreeMap::<_, Vec<_>>::new();
        for task in self.open_tasks() {
            steps.entry(task.parent_id).or_default().push(task.id);
        }
        let (mut reached, mut pending) = (BTreeSet::new(), vec![root]);
        while let Some(id) = pending.pop() {
            let Some(task) = self.tasks.get(&id).filter(|task| !task.state.is_final()) else { continue };
            if reached.insert(id) {
                pending.extend(steps.get(&Some(id)).into_iter().flatten());
                pending.extend(task.depends_on.iter().filter(|_| with_prerequisites));
            }
        }
        reached
    }

    fn cancel(&mut self, id: TaskId) -> Result<String> {
        Move::Cancel.check(id, self.task(id)?.state, Actor::Person)?;
        // Past this point the branch may have moved, and only git knows.
        let (moving, stoppable): (Vec<_>, Vec<_>) =
            self.reach(Some(id), false).into_iter().partition(|id| self.tasks[id].merge_commit.is_some());
        if moving.contains(&id) {
            return Err(Error::refused(format!(
                "{id} is being written to sdlc/integration, so it is too late to cancel."
            )));
        }
        for &task in &stoppable {
            self.make(task, Move::Cancel, Actor::Person, "Cancelled")?;
            self.abandon_pull_request(task)?;
        }
        Ok(format!("Cancelled {}.", text::list(stoppable)))
    }

    pub(super) fn run_again(&mut self, id: TaskId, step: Move, note: Option<&str>) -> Result<&mut Task> {
        self.lift_holds();
        let task = self.make(id, step, Actor::Person, "Sent back to run again")?;
        (task.requested, task.attempts_forgiven) = (true, task.attempts_used);
        task.feedback.extend(note.map(str::to_owned));
        Ok(task)
    }

    pub(super) fn decide(
        &mut self,
        id: EscalationId,
        disposition: Disposition,
        note: Option<&str>,
        inferred: &Inferred,
    ) -> Result<String> {
        let escalation = self.escalation(id)?.clone();
        if !escalation.offers(disposition) {
            let offered = text::list(&escalation.dispositions);
            return Err(Error::bad_request(format!(
                "{id} does not offer `{disposition}`. Choose one of {offered}."
            )));
        }
        let task = escalation.task_id;
        let message = format!("{}: {}", disposition.label(), escalation.title);
        self.resolve(id, Some(disposition), note.map(str::to_owned));
        self.record(EventKind::Decision, Some(task), &message);
        match disposition {
            Disposition::Allow | Disposition::AllowAlways | Disposition::Deny => {
                self.task_mut(task)?.feedback.extend(note.map(str::to_owned));
            }
            Disposition::Retry if escalation.kind == EscalationKind::PullRequest => {
                self.retry_pull_request(task)?
            }
            Disposition::StartAnyway => {
                self.accept_red_base();
                self.run_again(task, Move::Resume, note)?;
            }
            Disposition::Retry | Disposition::DisableGate => {
                self.run_again(task, Move::Resume, note)?.catch_up |=
                    escalation.kind == EscalationKind::RedBase;
            }
            Disposition::FixBase => self.fix_base_first(&escalation, note)?,
            Disposition::Replan => drop(self.send_to_architect(task, Move::Replan, note, inferred)?),
            Disposition::Answer => {
                let answer = required(note, ActionKind::Decide, "note")?;
                self.task_mut(task)?
                    .feedback
                    .push(format!("Question: {}\nAnswer: {answer}", escalation.detail));
            }
            Disposition::Dismiss if escalation.kind == EscalationKind::AgentQuestion => {
                let answer = format!("Question: {}\nAnswer: Use your own judgement.", escalation.detail);
                self.task_mut(task)?.feedback.push(answer);
            }
            Disposition::Dismiss | Disposition::Leave => {}
            Disposition::Cancel => drop(self.cancel(task)?),
            Disposition::Finish => {
                self.make(task, Move::FinishAsItIs, Actor::Person, "Finished as it is")?;
                self.begin_wanted_pull_request(task)?;
            }
            Disposition::Rebuild => {
                self.make(task, Move::Rebuild, Actor::Person, "Queued to rebuild")?;
            }
        }
        if self.task(task)?.state.is_running() {
            self.update_wait_for_person(task);
        }
        Ok(message)
    }

    fn fix_base_first(&mut self, escalation: &Escalation, note: Option<&str>) -> Result<()> {
        let gate = escalation.gate.as_deref().unwrap_or_default();
        let objective = format!(
            "Make the {gate} gate pass\n\nIt fails before any task's change, with this output:\n\n{}",
            escalation.evidence.as_deref().unwrap_or_default()
        );
        let workspace = self.task(escalation.task_id)?.spec.workspace.clone();
        let under_way =
            self.open_tasks().find(|task| task.fixes_base && !task.is_parent()).map(|task| task.id);
        let fix = under_way.unwrap_or_else(|| {
            let fix = self.create(&objective, &workspace, State::Backlog);
            (fix.fixes_base, fix.requested) = (true, true);
            fix.id
        });
        let task = self.run_again(escalation.task_id, Move::Resume, note)?;
        task.catch_up = true;
        task.depends_on.push(fix);
        Ok(())
    }

    fn edit(&mut self, id: TaskId, edit: TaskEdit) -> Result<String> {
        let task = self.task(id)?;
        if !matches!(task.state, State::Backlog | State::Blocked) {
            return Err(Error::refused(format!(
                "{id} is {}. Only a task in the backlog can be edited.",
                task.state
            )));
        }
        if let Some(depends_on) = edit.depends_on {
            self.set_prerequisites(id, depends_on)?;
        }
        let task = self.task_mut(id)?;
        if let Some(title) = edit.title {
            check_objective(&title, "title")?;
            task.title = text::title(&title);
        }
        if let Some(objective) = edit.objective {
            check_objective(&objective, "objective")?;
            task.spec.objective = objective.trim().to_owned();
        }
        if let Some(paths) = edit.paths.filter(|paths| *paths != task.paths) {
            PathSet::new(&paths)?;
            (task.paths, task.paths_are_guessed) = (paths, false);
        }
        let TaskEdit { acceptance_criteria, languages, frameworks, .. } = edit;
        task.spec.apply(SpecEdit { acceptance_criteria, languages, frameworks, ..SpecEdit::default() });
        self.record(EventKind::TaskEdited, Some(id), "Edited");
        Ok(format!("Saved {id}."))
    }

    fn set_prerequisites(&mut self, id: TaskId, mut depends_on: Vec<TaskId>) -> Result<()> {
        depends_on.sort();
        depends_on.dedup();
        depends_on.iter().try_for_each(|&other| self.task(other).map(drop))?;
        let task = self.task_mut(id)?;
        if task.is_parent() && task.depends_on != depends_on {
            return Err(Error::refused(format!(
                "{id} has steps. Change the prerequisites of its first steps instead."
            )));
        }
        task.depends_on = depends_on;
        Graph::new(self.waiting_edges()).cycle().map_or(Ok(()), |cycle| {
            let cycle = describe_cycle(&cycle);
            Err(Error::refused(format!(
                "That would make a cycle, {cycle}. Remove one of those prerequisites."
            )))
        })
    }

    fn unblock(&mut self, id: TaskId) -> Result<String> {
        let dropped = self.cancelled_prerequisites(self.task(id)?);
        if dropped.is_empty() || self.task(id)?.state.is_final() {
            return Err(Error::refused(format!(
                "{id} waits for no cancelled task. `sdlc show {id}` says what it needs."
            )));
        }
        self.task_mut(id)?.depends_on.retain(|other| !dropped.contains(other));
        let message = format!("{id} goes on without {}", text::list(dropped));
        self.record(EventKind::Decision, Some(id), &message);
        Ok(message + ".")
    }

    pub(super) fn cancelled_prerequisites(&self, task: &Task) -> Vec<TaskId> {
        task.depends_on
            .iter()
            .copied()
            .filter(|&other| self.state_of(other) == Some(State::Cancelled))
            .collect()
    }

    fn set_paused(&mut self, paused: bool) -> String {
        let message =
            if paused { "Paused: running agents finish, and no new one starts." } else { "Resumed." };
        if std::mem::replace(&mut self.workspace.paused, paused) != paused {
            self.note(message);
        }
        message.to_owned()
    }
}
