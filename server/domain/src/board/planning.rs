//! Tasks on their way to and from the Architect.

use api::{
    Attachment, Error, EscalationKind, EventKind, Result, SpecEdit, State, TaskEdit, TaskId, TaskSpec, text,
};

use super::create::{add_step, check_objective};
use super::definition::{Board, PlanNotes};
use super::dependencies::with_steps;
use super::tasks::Tasks;
use super::{pull_requests, take_over};
use crate::attachments;
use crate::lifecycle::{Actor, Move};
use crate::plan::{Plan, PlanStep};
use crate::planner::{Inferred, readiness};
use crate::task::{Origin, ProfileChoice, Scope, Shape, Start};

/// More would crowd everything else out of Now.
const MAX_QUESTIONS: usize = 10;

/// A report has nothing to plan or merge, so it goes straight to a worker. All else goes to the Architect.
pub fn add_spec(board: &mut Board, mut spec: TaskSpec, inferred: &Inferred) -> Result<TaskId> {
    readiness::fill_in(&mut spec, inferred);
    readiness::require_ready(&spec)?;
    check_objective(&spec.objective, "objective")?;

    let task = board.add_task(&spec.objective, &spec.workspace, State::Backlog);
    task.spec = TaskSpec { objective: task.spec.objective.clone(), ..spec };
    task.start.request();
    if !task.spec.is_report() {
        task.planning.shape = Shape::WithArchitect;
    }
    Ok(task.id)
}

pub fn attach(tasks: &mut Tasks, id: TaskId, files: &[Attachment]) -> Result<()> {
    attachments::add(&mut tasks.get_mut(id)?.attachments, files);
    Ok(())
}

/// Takes the Architect's plan. Its steps wait in the backlog until a person starts them.
pub fn adopt_plan(board: &mut Board, id: TaskId, plan: Plan) -> Result<()> {
    let message = format!("The Architect planned {}", text::count(plan.steps.len(), "step"));
    let task = board.move_task(id, Move::Plan, Actor::Engine, message)?;
    task.planning.shape = Shape::with_steps(plan.steps.len() as u32);
    task.planning.was_planned_by_architect = true;
    (task.failure, task.start) = (None, Start::NotAsked);
    (task.attempts.used, task.attempts.forgiven, task.attempts.rate_limits) = (0, 0, 0);

    let (version, questions) = (task.planning.version(), plan.open_questions());
    board.plans.push(PlanNotes { task: id, version, notes: plan.notes });
    add_planned_steps(board, id, plan.steps)?;
    for question in questions.into_iter().take(MAX_QUESTIONS) {
        board.raise(
            id,
            EscalationKind::Question,
            format!("The Architect has a question about {id}"),
            question,
        );
    }
    Ok(())
}

/// The Architect's steps are never nested or finished. What a person set on the parent overrides their own
/// settings.
fn add_planned_steps(board: &mut Board, parent: TaskId, steps: Vec<PlanStep>) -> Result<()> {
    let parent = board.tasks.get(parent)?.clone();
    let first = board.workspace.last_task + 1;
    for step in steps {
        let task = add_step(board, &step.objective, &parent);
        if !step.depends_on.is_empty() {
            task.links.depends_on =
                step.depends_on.iter().map(|&other| TaskId(first + other as u32)).collect();
        }
        if task.scope.paths().is_empty() {
            task.scope = Scope::Guessed(step.paths);
        }
        if task.profile == ProfileChoice::Open {
            task.profile = ProfileChoice::requested(step.profile);
        }
        task.declared_risk = task.declared_risk.max(step.risk);
        task.origin = Origin::PlanStep { step_id: step.id };
        task.spec.acceptance_criteria = step.acceptance;
    }
    Ok(())
}

/// `step` is [`Move::Replan`], or [`Move::Refine`] for a breakdown, which leaves running work alone.
pub(super) fn send_to_architect(
    board: &mut Board,
    id: TaskId,
    step: Move,
    note: Option<&str>,
    inferred: &Inferred,
) -> Result<String> {
    let task = board.tasks.get(id)?;
    let is_under_way = task.state.is_running() || matches!(task.state, State::Backlog | State::Ready);
    if task.is_with_architect() && is_under_way {
        return Ok(format!("The Architect is already queued or working on {id}, so nothing changed."));
    }
    step.check(id, task.state, Actor::Person)?;
    if task.kind.is_system() || task.merge.has_started() {
        return Err(Error::refused(format!(
            "{id} is the engine's own, or is merging now, so it cannot be planned."
        )));
    }
    if task.is_parent() && step == Move::Refine {
        return Err(Error::refused(format!("{id} has steps already. Replan it to get new ones.")));
    }

    let cancelled = discard_plan(board, id)?;
    let task = board.move_task(id, step, Actor::Person, "Sent to the Architect")?;
    readiness::fill_in(&mut task.spec, inferred);
    readiness::require_ready(&task.spec)?;
    task.start.request();
    task.planning.shape = Shape::WithArchitect;
    task.planning.replans += 1;
    task.next_run.feedback.extend(note.map(str::to_owned));
    (task.next_run.catch_up, task.next_run.conflicts) = (false, Vec::new());
    (task.work, task.report, task.failure, task.candidates) = (None, None, None, Vec::new());
    (task.stack, task.review, task.is_unchanged) = Default::default();
    (task.attempts.used, task.attempts.forgiven) = (0, 0);
    if step == Move::Refine {
        return Ok(format!("The Architect will break {id} into steps."));
    }

    pull_requests::discard_for_replan(board, id)?;
    let message =
        format!("{id} goes back to the Architect, with {} cancelled", text::count(cancelled, "step"));
    let with_note = note.map_or(message.clone(), |note| format!("{message}: {note}"));
    board.events.add(EventKind::ReplanTriggered, Some(id), with_note);
    Ok(message + ".")
}

/// The tasks whose work this change has set aside, so that their branches can be deleted.
pub fn with_discarded_work(tasks: &Tasks) -> Vec<TaskId> {
    let changed = tasks.changed.iter().map(|id| &tasks.loaded[id]).filter(|task| task.runs.count > 0);
    changed
        .filter(|task| task.planning.is_discarded || task.is_with_architect())
        .map(|task| task.id)
        .collect()
}

/// Marks the present steps as those of an earlier plan, and returns how many were cancelled.
fn discard_plan(board: &mut Board, id: TaskId) -> Result<usize> {
    let version = board.tasks.get(id)?.planning.version();
    let mut unfinished = with_steps(&board.tasks, id);
    unfinished.retain(|step| *step != id && !board.tasks.loaded[step].merge.has_started());
    unfinished.iter().try_for_each(|step| take_over::require_not_taken(&board.tasks.loaded[step]))?;
    for &step in &unfinished {
        let step =
            board.move_task(step, Move::Cancel, Actor::Person, format!("Cancelled by a replan of {id}"))?;
        step.planning.is_discarded = true;
    }
    for step in board.tasks.steps_of(id).map(|task| task.id).collect::<Vec<_>>() {
        board.tasks.get_mut(step)?.planning.earlier_plan = Some(version);
    }
    Ok(unfinished.len())
}

/// A person can give these with a replan, for a project whose manifests do not name them.
pub(super) fn set_languages_and_frameworks(
    tasks: &mut Tasks,
    id: TaskId,
    edit: Option<&TaskEdit>,
) -> Result<()> {
    if let Some(TaskEdit { languages, frameworks, .. }) = edit.cloned() {
        tasks.get_mut(id)?.spec.apply(SpecEdit { languages, frameworks, ..SpecEdit::default() });
    }
    Ok(())
}
