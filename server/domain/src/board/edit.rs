//! Editing a task in the backlog, and dropping its cancelled prerequisites.

use api::{Error, EventKind, Result, SpecEdit, State, TaskEdit, TaskId, text};

use super::create::check_objective;
use super::definition::Board;
use super::dependencies::{cancelled_prerequisites, waiting_edges};
use super::tasks::Tasks;
use crate::Task;
use crate::graph::{Graph, describe_cycle};
use crate::paths::PathSet;
use crate::task::{Scope, Stage};

pub(super) fn can_edit(task: &Task) -> bool {
    matches!(task.state, State::Backlog | State::Blocked)
}

pub(super) fn edit(board: &mut Board, id: TaskId, edit: TaskEdit) -> Result<String> {
    let task = board.tasks.get(id)?;
    if !can_edit(task) {
        return Err(Error::refused(format!(
            "{id} is {}. Only a task in the backlog can be edited.",
            task.state
        )));
    }
    if let Some(depends_on) = edit.depends_on {
        set_prerequisites(&mut board.tasks, id, depends_on)?;
    }

    let task = board.tasks.get_mut(id)?;
    // Work that was finished for the old text goes back to an agent.
    if task.stage == Stage::Written && (edit.objective.is_some() || edit.acceptance_criteria.is_some()) {
        (task.stage, task.review.approved) = (Stage::AsItsState, None);
    }
    if let Some(title) = edit.title {
        check_objective(&title, "title")?;
        task.title = text::title(&title);
    }
    if let Some(objective) = edit.objective {
        check_objective(&objective, "objective")?;
        task.spec.objective = objective.trim().to_owned();
    }
    if let Some(paths) = edit.paths.filter(|paths| paths != task.scope.paths()) {
        PathSet::new(&paths)?;
        task.scope = Scope::Required(paths);
    }
    let TaskEdit { acceptance_criteria, languages, frameworks, .. } = edit;
    task.spec.apply(SpecEdit { acceptance_criteria, languages, frameworks, ..SpecEdit::default() });
    board.events.add(EventKind::TaskEdited, Some(id), "Edited");
    Ok(format!("Saved {id}."))
}

fn set_prerequisites(tasks: &mut Tasks, id: TaskId, mut depends_on: Vec<TaskId>) -> Result<()> {
    depends_on.sort();
    depends_on.dedup();
    depends_on.iter().try_for_each(|&other| tasks.get(other).map(drop))?;

    let task = tasks.get_mut(id)?;
    if task.is_parent() && task.links.depends_on != depends_on {
        return Err(Error::refused(format!(
            "{id} has steps. Change the prerequisites of its first steps instead."
        )));
    }
    task.links.depends_on = depends_on;
    Graph::new(waiting_edges(tasks)).cycle().map_or(Ok(()), |cycle| {
        let cycle = describe_cycle(&cycle);
        Err(Error::refused(format!("That would make a cycle, {cycle}. Remove one of those prerequisites.")))
    })
}

pub(super) fn unblock(board: &mut Board, id: TaskId) -> Result<String> {
    let task = board.tasks.get(id)?;
    let dropped = cancelled_prerequisites(&board.tasks, task);
    if dropped.is_empty() || task.state.is_final() {
        return Err(Error::refused(format!(
            "{id} waits for no cancelled task. `sdlc show {id}` says what it needs."
        )));
    }
    let Task { links, stack, .. } = board.tasks.get_mut(id)?;
    links.depends_on.retain(|other| !dropped.contains(other));
    // Its work was also built on what lay beneath the cancelled change, and stays there.
    let is_implied =
        |other: &TaskId| !links.depends_on.contains(other) && !stack.clashed_with.contains(other);
    links.depends_on.extend(Vec::from_iter(stack.tasks().filter(is_implied)));
    let message = format!("{id} goes on without {}", text::list(dropped));
    board.events.decision(id, &message);
    Ok(message + ".")
}
