//! Tasks on their way to and from the Architect.

use super::Board;
use super::create::check_objective;
use crate::api::{SpecEdit, TaskEdit};
use crate::lifecycle::{Actor, Move};
use crate::plan::Plan;
use crate::stack::Inferred;
use crate::{Error, EscalationKind, EventKind, Phase, Result, State, TaskId, TaskKind, TaskSpec, text};

/// More would bury Now.
const MOST_QUESTIONS: usize = 10;

impl Board {
    /// A report has nothing to plan or merge, so it goes straight to a worker. All else goes to the Architect.
    pub fn add_spec(&mut self, mut spec: TaskSpec, inferred: &Inferred) -> Result<TaskId> {
        spec.infer(inferred);
        spec.require_ready()?;
        check_objective(&spec.objective, "objective")?;
        let task = self.create(&spec.objective, &spec.workspace, State::Backlog);
        (task.spec, task.requested) = (TaskSpec { objective: task.spec.objective.clone(), ..spec }, true);
        if !task.is_report() {
            task.phase = Phase::Refine;
        }
        Ok(task.id)
    }

    pub fn planner_said(&mut self, session: &str, message: &str) {
        self.record(EventKind::PlannerMessage, None, message).session_id = Some(session.to_owned());
    }

    /// The steps wait in the backlog until a person starts them.
    pub fn adopt_plan(&mut self, id: TaskId, plan: Plan) -> Result<()> {
        let message = format!("The Architect planned {}", text::count(plan.steps.len(), "step"));
        let task = self.make(id, Move::Plan, Actor::Engine, message)?;
        (task.phase, task.failure, task.queued, task.requested) = (Phase::Build, None, false, false);
        (task.attempts_used, task.attempts_forgiven, task.rate_limits) = (0, 0, 0);
        task.is_planned = true;
        let questions = plan.open_questions();
        let is_guess = self.task(id).map(|parent| parent.paths.is_empty() || parent.paths_are_guessed)?;
        for step in self.add_steps(id, plan)?.tasks {
            self.task_mut(step.id)?.paths_are_guessed = is_guess;
        }
        for question in questions.into_iter().take(MOST_QUESTIONS) {
            self.raise(
                id,
                EscalationKind::Question,
                format!("The Architect has a question about {id}"),
                question,
            );
        }
        Ok(())
    }

    /// `step` is [`Move::Replan`], or [`Move::Refine`] for a breakdown, which leaves running work alone.
    pub(super) fn send_to_architect(
        &mut self,
        id: TaskId,
        step: Move,
        note: Option<&str>,
        inferred: &Inferred,
    ) -> Result<String> {
        let task = self.task(id)?;
        let is_under_way = task.state.is_running() || matches!(task.state, State::Backlog | State::Ready);
        if task.phase == Phase::Refine && is_under_way {
            return Ok(format!("The Architect is already queued or working on {id}, so nothing changed."));
        }
        step.check(id, task.state, Actor::Person)?;
        if task.kind != TaskKind::Work || task.merge_commit.is_some() {
            return Err(Error::refused(format!(
                "{id} is the engine's own, or is merging now, so it cannot be planned."
            )));
        }
        if task.is_parent() && step == Move::Refine {
            return Err(Error::refused(format!("{id} has steps already. Replan it to get new ones.")));
        }
        let cancelled = self.retire_plan(id)?;
        let task = self.make(id, step, Actor::Person, "Sent to the Architect")?;
        task.spec.infer(inferred);
        task.spec.require_ready()?;
        task.feedback.extend(note.map(str::to_owned));
        (task.phase, task.requested, task.step_count) = (Phase::Refine, true, 0);
        (task.work, task.report, task.failure, task.catch_up) = (None, None, None, false);
        (task.attempts_used, task.attempts_forgiven, task.conflicts) = (0, 0, Vec::new());
        task.candidates.clear();
        task.replans += 1;
        if step == Move::Refine {
            return Ok(format!("The Architect will break {id} into steps."));
        }
        self.retire_on_github(id)?;
        let message =
            format!("{id} goes back to the Architect, with {} cancelled", text::count(cancelled, "step"));
        self.record(
            EventKind::ReplanTriggered,
            Some(id),
            note.map_or(message.clone(), |note| format!("{message}: {note}")),
        );
        Ok(message + ".")
    }

    /// The tasks whose work was just set aside by a replan, so that their branches can go.
    pub fn without_branches(&self) -> Vec<TaskId> {
        let changed = self.changed_tasks.iter().map(|id| &self.tasks[id]).filter(|task| task.run_count > 0);
        changed.filter(|task| task.is_discarded || task.phase == Phase::Refine).map(|task| task.id).collect()
    }

    /// Marks the present steps as those of an earlier plan, and returns how many were cancelled.
    fn retire_plan(&mut self, id: TaskId) -> Result<usize> {
        let version = self.task(id)?.plan_version();
        let mut unfinished = self.reach(Some(id), false);
        unfinished.retain(|step| *step != id && self.tasks[step].merge_commit.is_none());
        for &step in &unfinished {
            self.make(step, Move::Cancel, Actor::Person, format!("Cancelled by a replan of {id}"))?
                .is_discarded = true;
        }
        let steps =
            self.tasks.values().filter(|task| task.parent_id == Some(id) && task.earlier_plan.is_none());
        for step in steps.map(|task| task.id).collect::<Vec<_>>() {
            self.task_mut(step)?.earlier_plan = Some(version);
        }
        Ok(unfinished.len())
    }

    /// The stack can be named along with a replan, for a project whose manifests do not tell it.
    pub(super) fn name_stack(&mut self, id: TaskId, edit: Option<&TaskEdit>) -> Result<()> {
        if let Some(TaskEdit { languages, frameworks, .. }) = edit.cloned() {
            self.task_mut(id)?.spec.apply(SpecEdit { languages, frameworks, ..SpecEdit::default() });
        }
        Ok(())
    }
}
