//! Makes a task of each new step, and puts it under its parent.

use std::collections::BTreeSet;

use api::{Error, Imported, ImportedTask, Result, Source, State, TaskId};

use super::earlier::{Earlier, StepTasks, find_earlier, takes_steps, warn_of_changes};
use super::links;
use crate::board::create::check_objective;
use crate::board::definition::{Board, PlanNotes};
use crate::lifecycle::{Actor, Move};
use crate::plan::{self, Plan, PlanStep, Warnings};
use crate::task::{Origin, ProfileChoice, Scope, Shape};
use crate::{BaseBranch, Task};

/// Adds what `plan` has beyond an earlier import of the same source.
///
/// `earlier` are the imported tasks that share a source id with the plan, with their parents and roots.
/// They must be on the board too.
pub fn import(
    board: &mut Board,
    plan: Plan,
    workspace: &str,
    earlier: &[Task],
    leave_out_finished: bool,
    base_branch: &BaseBranch,
) -> Result<Imported> {
    let first_new = board.workspace.last_task + 1;
    let earlier = find_earlier(&board.tasks, &plan, earlier);
    let mut step_tasks: StepTasks =
        earlier.as_ref().map_or_else(|| vec![None; plan.steps.len()], |old| old.steps.clone());
    let without_task = (0..plan.steps.len()).filter(|&step| step_tasks[step].is_none());
    let (left_out, new): (Vec<_>, Vec<_>) =
        without_task.partition(|&step| leave_out_finished && plan.steps[step].is_finished);
    let existing = (plan.steps.len() - new.len() - left_out.len()) as u32;

    let mut warnings = Warnings::default();
    warn_of_changes(&board.tasks, &plan.steps, &step_tasks, &mut warnings);
    let source = |root| Source { format: plan.format.to_owned(), root };
    let (parent_id, source) = match earlier {
        Some(Earlier { root, parent, .. }) if new.is_empty() || takes_steps(&board.tasks, parent) => {
            (parent, source(root))
        }
        None if new.is_empty() => {
            return Err(Error::refused(
                "Every task of this plan is finished, so nothing is left. Include finished tasks to import it.",
            ));
        }
        _ => {
            let is_finished = new.iter().all(|&step| plan.steps[step].is_finished);
            let parent = create_parent(board, &plan, is_finished, workspace)?;
            let source = source(earlier.map_or(parent.id, |earlier| earlier.root));
            parent.origin =
                Origin::Import { source: source.clone(), step_id: None, was_finished: is_finished };
            (parent.id, source)
        }
    };
    for &step in &new {
        step_tasks[step] = Some(create_imported(board, &plan.steps[step], &source, workspace)?);
    }
    // Steps that join an earlier import are for the same branch as the rest of it.
    let base_branch = if parent_id.0 < first_new {
        board.tasks.get(parent_id)?.base_branch.clone()
    } else {
        base_branch.clone()
    };
    (first_new..=board.workspace.last_task)
        .try_for_each(|number| board.set_base_branch(TaskId(number), &base_branch))?;
    nest(board, &plan.steps, &new, &step_tasks, parent_id, &mut warnings)?;
    links::link(&mut board.tasks, &plan.steps, &new, &step_tasks, &mut warnings)?;

    let added = new.iter().filter_map(|&step| step_tasks[step]).map(|id| &*board.tasks.loaded[&id]);
    Ok(Imported {
        format: source.format,
        parent_id,
        title: board.tasks.get(parent_id)?.title.clone(),
        tasks: added.clone().map(listed).collect(),
        edges: added.flat_map(links::edges).collect(),
        warnings: plan.warnings.into_iter().chain(warnings.finish()).collect(),
        existing,
        left_out: left_out.len() as u32,
    })
}

fn create_parent<'a>(
    board: &'a mut Board,
    plan: &Plan,
    is_finished: bool,
    workspace: &str,
) -> Result<&'a mut Task> {
    check_objective(&plan.objective, "plan's title and overview")?;
    let parent =
        board.add_task(&plan.objective, workspace, if is_finished { State::Done } else { State::Backlog });
    parent.spec.acceptance_criteria.clone_from(&plan.acceptance);
    let (task, version) = (parent.id, parent.planning.version());
    board.plans.push(PlanNotes { task, version, notes: plan.notes.clone() });
    board.tasks.get_mut(task)
}

fn create_imported(board: &mut Board, step: &PlanStep, source: &Source, workspace: &str) -> Result<TaskId> {
    check_objective(&step.objective, &format!("summary of step `{}`", step.id))?;
    let task = board.add_task(
        &step.objective,
        workspace,
        if step.is_finished { State::Done } else { State::Backlog },
    );
    task.origin = Origin::Import {
        source: source.clone(),
        step_id: Some(step.id.clone()),
        was_finished: step.is_finished,
    };
    task.scope = Scope::new(step.paths.clone(), step.paths_are_guessed);
    task.declared_risk = step.risk;
    task.profile = ProfileChoice::requested(step.profile.clone());
    task.spec.acceptance_criteria.clone_from(&step.acceptance);
    Ok(task.id)
}

/// Puts each new step under its innermost container that can take it, or else under `top`.
fn nest(
    board: &mut Board,
    steps: &[PlanStep],
    new: &[usize],
    step_tasks: &StepTasks,
    top: TaskId,
    warnings: &mut Warnings,
) -> Result<()> {
    let is_new = |step: usize| new.binary_search(&step).is_ok();
    // Open steps go first, since one can turn an old task into a parent that finished ones then join.
    let (finished, open): (Vec<usize>, Vec<usize>) = new.iter().partition(|&&step| steps[step].is_finished);
    let mut passed_over = BTreeSet::new();
    for step in open.into_iter().chain(finished) {
        let (Some(id), is_open) = (step_tasks[step], !steps[step].is_finished) else { continue };
        let mut parent = top;
        for container in plan::containers(steps, step) {
            let Some(candidate) = step_tasks[container] else { continue };
            let fits = if is_new(container) {
                !(is_open && steps[container].is_finished)
            } else {
                takes_steps(&board.tasks, candidate) || (is_open && split_if_unstarted(board, candidate)?)
            };
            if fits {
                parent = candidate;
                break;
            }
            if is_open && passed_over.insert(container) {
                let (name, state) =
                    (&steps[container].id, board.tasks.get(candidate)?.state.label().to_lowercase());
                warnings
                    .add(format_args!("`{name}` is {state}, so its unfinished subtasks were put beside it."));
            }
        }
        let shape = &mut board.tasks.get_mut(parent)?.planning.shape;
        *shape = Shape::with_steps(shape.step_count() + 1);
        board.tasks.get_mut(id)?.links.parent = Some(parent);
    }
    Ok(())
}

/// A task may gain subtasks in its source after it was imported.
fn split_if_unstarted(board: &mut Board, id: TaskId) -> Result<bool> {
    let task = board.tasks.get(id)?;
    let is_unstarted = task.runs.count == 0 && task.planning.shape == Shape::Single;
    let splits = is_unstarted && Move::Split.is_legal_from(task.state);
    if splits {
        board.move_task(id, Move::Split, Actor::Person, "An import gave it steps")?;
    }
    Ok(splits)
}

fn listed(task: &Task) -> ImportedTask {
    ImportedTask {
        id: task.id,
        source_id: task.origin.step_id().unwrap_or_default().to_owned(),
        title: task.title.clone(),
        state: task.state,
        parent_id: task.links.parent,
    }
}
