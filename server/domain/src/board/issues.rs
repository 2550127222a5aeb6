//! Tasks that came from a forge's issues: their labels, and the directives in their comments.

use api::{
    Action, ActionKind, Disposition, Error, OutputType, Result, State, TaskId, TaskSpec, Thread, text,
};

use super::create::MAX_OBJECTIVE_BYTES;
use super::definition::Board;
use super::dependencies::with_steps;
use super::tasks::Tasks;
use super::{actions, planning, propagate, pull_requests};
use crate::Task;
use crate::forge::{Directive, Label, verbatim};
use crate::planner::Inferred;
use crate::task::{Origin, PullRequest, Shape};

const MAX_STEPS_IN_STATUS: usize = 50;

/// Makes a task of an issue, for the Architect. If its spec is not ready, it waits in the backlog, and a
/// comment says why.
pub fn add_issue(
    board: &mut Board,
    issue: Thread,
    text: &str,
    workspace: &str,
    inferred: &Inferred,
) -> Result<TaskId> {
    let spec = TaskSpec {
        workspace: workspace.to_owned(),
        objective: text::cut(text.trim(), MAX_OBJECTIVE_BYTES),
        output_type: Some(OutputType::Pr),
        ..TaskSpec::default()
    };
    let id = match planning::add_spec(board, spec.clone(), inferred) {
        Ok(id) => id,
        Err(refusal) => {
            let task = board.add_task(&spec.objective, workspace, State::Backlog);
            task.spec = spec;
            let id = task.id;
            let how = format!("`sdlc replan {id} --language NAME --framework NAME` starts it.");
            board.workspace.forge.reply(&issue, format!("This is {id}. {refusal} {how}"));
            id
        }
    };
    board.tasks.get_mut(id)?.origin = Origin::Issue(issue);
    board.workspace.forge.labels.insert(id, None);
    Ok(id)
}

/// The label that the task's issue should have now. Its steps must be loaded.
pub fn label(tasks: &Tasks, id: TaskId) -> Result<Option<Label>> {
    let task = tasks.get(id)?;
    let family: Vec<_> = with_steps(tasks, id).iter().map(|id| &tasks.loaded[id]).collect();
    let has_open_pull = matches!(task.pull_request, Some(PullRequest::Open(_) | PullRequest::Chain(_)));
    let was_never_planned = task.planning.shape == Shape::Single && task.state == State::Backlog;

    Ok(if task.state.is_final() {
        None
    } else if was_never_planned || family.iter().any(|task| task.state.is_stuck()) {
        Some(Label::Blocked)
    } else if task.is_with_architect() {
        Some(Label::InRefinement)
    } else if has_open_pull || family.iter().any(|task| task.progress().waits_for_review()) {
        Some(Label::InReview)
    } else {
        Some(Label::Refined)
    })
}

/// Returns the reply to the comment.
pub fn carry_out(
    board: &mut Board,
    id: TaskId,
    (directive, note): (Directive, &str),
    inferred: &Inferred,
) -> Result<String> {
    let note = Some(note.to_owned()).filter(|note| !note.is_empty());
    let on = |kind, task| Action { note: note.clone(), ..Action::new(kind, Some(task)) };
    let actions = match directive {
        Directive::Status => return describe(&board.tasks, id),
        Directive::Replan => vec![on(ActionKind::Replan, id)],
        Directive::Cancel => vec![on(ActionKind::Cancel, id)],
        Directive::Retry => {
            let mut family = with_steps(&board.tasks, id);
            // A finished task's pull request may still ask for a person, and so may its repairs.
            let repairs = board
                .tasks
                .get(id)?
                .pull_request
                .iter()
                .filter_map(PullRequest::opened)
                .flat_map(|pull| &pull.repairs);
            family.extend(repairs.chain([&id]).filter(|id| board.tasks.loaded.contains_key(id)));
            let failed = family.iter().filter(|id| board.tasks.loaded[id].state == State::Failed);
            let asked = board.escalations.open().filter(|open| family.contains(&open.task_id));
            let asked = asked.filter(|open| open.offers(Disposition::Retry));
            let answers = asked.map(|open| Action::decide(open.id, Disposition::Retry, note.clone()));
            failed.map(|&task| on(ActionKind::Retry, task)).chain(answers).collect()
        }
    };
    if actions.is_empty() && pull_requests::resume_repairs(board, id)? {
        return Ok("Repairs go on.".to_owned());
    }
    if actions.is_empty() {
        return Err(Error::refused(format!("No part of {id} has failed, so there is nothing to retry.")));
    }

    let mut replies = Vec::new();
    for action in &actions {
        replies.push(actions::act(board, action, inferred)?);
        propagate::run(board);
    }
    Ok(replies.join("\n"))
}

fn describe(tasks: &Tasks, id: TaskId) -> Result<String> {
    let mut lines = vec![format!("{id}: {}.", tasks.get(id)?.progress().label())];
    let line = |step: &Task| format!("- {} {}: {}", step.id, verbatim(&step.title), step.progress().label());
    lines.extend(tasks.steps_of(id).take(MAX_STEPS_IN_STATUS).map(line));
    Ok(lines.join("\n"))
}
