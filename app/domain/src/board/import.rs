//! A plan becomes tasks.

mod earlier;
mod links;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use earlier::Earlier;

use super::create::check_objective;
use super::{Board, PlanNotes};
use crate::api::{Edge, Imported, ImportedTask};
use crate::lifecycle::{Actor, Move};
use crate::plan::{self, Plan, PlanStep, Warnings};
use crate::{Error, Phase, Result, Source, State, Task, TaskId};

/// The task of each step of a plan. A step that was left out has none.
type Placed = Vec<Option<TaskId>>;

impl Board {
    /// Adds what `plan` has beyond an earlier import of the same source.
    ///
    /// `earlier` are the imported tasks that share a source id with the plan, with their parents and roots.
    /// They must be on the board too.
    pub fn import(
        &mut self,
        plan: Plan,
        workspace: &str,
        earlier: &[Task],
        leave_out_finished: bool,
    ) -> Result<Imported> {
        let earlier = self.find_earlier(&plan, earlier);
        let mut placed: Placed =
            earlier.as_ref().map_or_else(|| vec![None; plan.steps.len()], |old| old.steps.clone());
        let unplaced = (0..plan.steps.len()).filter(|&step| placed[step].is_none());
        let (left_out, new): (Vec<_>, Vec<_>) =
            unplaced.partition(|&step| leave_out_finished && plan.steps[step].is_finished);
        let existing = (plan.steps.len() - new.len() - left_out.len()) as u32;

        let mut warnings = Warnings::default();
        self.warn_of_changes(&plan.steps, &placed, &mut warnings);
        let source = |root| Source { format: plan.format.to_owned(), root };
        let (parent_id, source) = match earlier {
            Some(Earlier { root, parent, .. }) if new.is_empty() || self.takes_steps(parent) => {
                (parent, source(root))
            }
            None if new.is_empty() => {
                return Err(Error::refused(
                    "Every task of this plan is finished, so nothing is left. Include finished tasks to import it.",
                ));
            }
            _ => {
                let parent = self.create_parent(&plan, &new, workspace)?;
                let source = source(earlier.map_or(parent, |earlier| earlier.root));
                self.task_mut(parent)?.source = Some(source.clone());
                (parent, source)
            }
        };
        for &step in &new {
            placed[step] = Some(self.create_imported(&plan.steps[step], &source, workspace)?);
        }
        self.nest(&plan.steps, &new, &placed, parent_id, &mut warnings)?;
        self.link(&plan.steps, &new, &placed, &mut warnings)?;

        let added = new.iter().filter_map(|&step| placed[step]).map(|id| &self.tasks[&id]);
        Ok(Imported {
            format: source.format,
            parent_id,
            title: self.task(parent_id)?.title.clone(),
            tasks: added.clone().map(listed).collect(),
            edges: added.flat_map(links::edges).collect(),
            warnings: plan.warnings.into_iter().chain(warnings.finish()).collect(),
            existing,
            left_out: left_out.len() as u32,
        })
    }

    /// A first import with nothing left out.
    pub fn add_plan(&mut self, plan: Plan, workspace: &str) -> Result<Imported> {
        self.import(plan, workspace, &[], false)
    }

    fn create_parent(&mut self, plan: &Plan, new: &[usize], workspace: &str) -> Result<TaskId> {
        check_objective(&plan.objective, "plan's title and overview")?;
        let is_finished = new.iter().all(|&step| plan.steps[step].is_finished);
        let parent =
            self.create(&plan.objective, workspace, if is_finished { State::Done } else { State::Backlog });
        (parent.imported, parent.spec.acceptance_criteria) = (is_finished, plan.acceptance.clone());
        let notes = PlanNotes { task: parent.id, version: parent.plan_version(), notes: plan.notes.clone() };
        Ok(self.plans.push_mut(notes).task)
    }

    fn create_imported(&mut self, step: &PlanStep, source: &Source, workspace: &str) -> Result<TaskId> {
        check_objective(&step.objective, &format!("summary of step `{}`", step.id))?;
        let task = self.create(
            &step.objective,
            workspace,
            if step.is_finished { State::Done } else { State::Backlog },
        );
        (task.source, task.source_id, task.imported) =
            (Some(source.clone()), Some(step.id.clone()), step.is_finished);
        (task.paths, task.paths_are_guessed) = (step.paths.clone(), step.paths_are_guessed);
        (task.risk, task.declared_risk, task.profile) = (step.risk, step.risk, step.profile.clone());
        task.spec.acceptance_criteria.clone_from(&step.acceptance);
        Ok(task.id)
    }

    /// Whether it is a parent that still waits for its steps.
    fn takes_steps(&self, id: TaskId) -> bool {
        self.tasks.get(&id).is_some_and(|task| task.state == State::Backlog && task.is_parent())
    }

    /// Puts each new step under its innermost container that can take it, or else under `top`.
    fn nest(
        &mut self,
        steps: &[PlanStep],
        new: &[usize],
        placed: &Placed,
        top: TaskId,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let is_new = |step: usize| new.binary_search(&step).is_ok();
        // Open steps go first, since one can turn an old task into a parent that finished ones then join.
        let (finished, open): (Vec<usize>, Vec<usize>) =
            new.iter().partition(|&&step| steps[step].is_finished);
        let mut passed_over = BTreeSet::new();
        for step in open.into_iter().chain(finished) {
            let (Some(id), is_open) = (placed[step], !steps[step].is_finished) else { continue };
            let mut parent = top;
            for container in plan::containers(steps, step) {
                let Some(candidate) = placed[container] else { continue };
                let fits = if is_new(container) {
                    !(is_open && steps[container].is_finished)
                } else {
                    self.takes_steps(candidate) || (is_open && self.split_if_unstarted(candidate)?)
                };
                if fits {
                    parent = candidate;
                    break;
                }
                if is_open && passed_over.insert(container) {
                    let (name, state) =
                        (&steps[container].id, self.task(candidate)?.state.label().to_lowercase());
                    warnings.add(format_args!(
                        "`{name}` is {state}, so its unfinished subtasks were put beside it."
                    ));
                }
            }
            self.task_mut(parent)?.step_count += 1;
            self.task_mut(id)?.parent_id = Some(parent);
        }
        Ok(())
    }

    /// A task may gain subtasks in its source after it was imported.
    fn split_if_unstarted(&mut self, id: TaskId) -> Result<bool> {
        let task = self.task(id)?;
        let is_unstarted = task.run_count == 0 && task.phase == Phase::Build && !task.is_parent();
        let splits = is_unstarted && Move::Split.is_legal_from(task.state);
        if splits {
            self.make(id, Move::Split, Actor::Person, "An import gave it steps")?;
        }
        Ok(splits)
    }

    /// The Architect's steps, which are flat and unfinished.
    pub(super) fn add_steps(&mut self, parent_id: TaskId, plan: Plan) -> Result<Imported> {
        self.task_mut(parent_id)?.step_count = plan.steps.len() as u32;
        let parent = self.task(parent_id)?.clone();
        self.plans.push(PlanNotes { task: parent_id, version: parent.plan_version(), notes: plan.notes });
        let first = self.workspace.last_task + 1;

        let (mut tasks, mut edges) = (Vec::new(), Vec::new());
        for step in plan.steps {
            let task = self.create_step(&step.objective, &parent);
            if !step.depends_on.is_empty() {
                task.depends_on = step.depends_on.iter().map(|&other| TaskId(first + other as u32)).collect();
            }
            // What a person set on the parent outranks what a plan says.
            if task.paths.is_empty() {
                task.paths = step.paths;
            }
            task.profile = task.profile.take().or(step.profile);
            task.declared_risk = task.declared_risk.max(step.risk);
            (task.risk, task.source_id, task.spec.acceptance_criteria) =
                (task.declared_risk, Some(step.id), step.acceptance);
            edges.extend(Edge::into_task(task));
            tasks.push(listed(task));
        }
        let (format, title, warnings) = (plan.format.to_owned(), parent.title, plan.warnings);
        Ok(Imported { format, parent_id, title, tasks, edges, warnings, existing: 0, left_out: 0 })
    }
}

fn listed(task: &Task) -> ImportedTask {
    ImportedTask {
        id: task.id,
        source_id: task.source_id.clone().unwrap_or_default(),
        title: task.title.clone(),
        state: task.state,
        parent_id: task.parent_id,
    }
}
