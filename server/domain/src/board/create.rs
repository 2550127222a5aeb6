//! New tasks: goals, steps that a person typed, follow-ups, and the engine's own changes.

use api::{
    CommitId, Error, ErrorCode, EscalationKind, Goal, ProfileRule, Result, Role, Run, RunId, RunStatus,
    State, Step, TaskId, TaskSpec, Work, text,
};

use super::definition::Board;
use super::{candidates, holds};
use crate::lifecycle::{Actor, Move};
use crate::paths::PathSet;
use crate::task::{Kind, Origin, ProfileChoice, Scope, Shape};
use crate::{BaseBranch, Task, attachments};

/// Well under the 128 KiB that Linux allows one argument, since a prompt may be passed as one.
pub(super) const MAX_OBJECTIVE_BYTES: usize = 64 * 1024;
const MAX_FOLLOW_UPS: usize = 20;

/// A change that no agent wrote: the diff from `base` to `commit`.
pub struct SystemChange {
    pub kind: Kind,
    pub base_branch: BaseBranch,
    pub objective: String,
    pub base: CommitId,
    pub commit: CommitId,
}

pub fn check_objective(objective: &str, what: &str) -> Result<()> {
    if objective.trim().is_empty() {
        Err(Error::bad_request(format!("The {what} is empty. Say what should change.")))
    } else if objective.len() > MAX_OBJECTIVE_BYTES {
        let detail = format!("The {what} is over 64 KiB. Commit the details as a file and name it instead.");
        Err(ErrorCode::TooLarge.because(detail))
    } else {
        Ok(())
    }
}

/// A task for one worker, with no plan. The engine has checked the goal's base branch.
pub fn add_goal(board: &mut Board, goal: Goal, workspace: &str) -> Result<TaskId> {
    check_objective(&goal.goal, "goal")?;
    PathSet::new(&goal.paths)?;
    if goal.profile.is_some() && !goal.candidates.is_empty() {
        return Err(Error::bad_request("Both `profile` and `candidates` are given. Leave one out."));
    }
    let candidates = candidates::for_profiles(goal.candidates)?;
    if !goal.backlog {
        holds::release(&mut board.workspace);
    }

    let task = board.add_task(&goal.goal, workspace, State::Backlog);
    let folder = goal.folder.iter().map(|folder| folder.trim_matches('/')).filter(|it| !it.is_empty());
    task.spec.constraints.extend(folder.map(|folder| {
        format!("The goal was given in the folder {folder}/, so read its relative paths from there.")
    }));
    task.declared_risk = goal.risk;
    task.scope = Scope::Required(goal.paths);
    task.profile = ProfileChoice::requested(goal.profile);
    task.candidates = candidates;
    attachments::add(&mut task.attachments, &goal.attachments);
    if !goal.backlog {
        task.start.request();
    }
    let id = task.id;
    board.set_base_branch(id, &BaseBranch(goal.base_branch))?;
    Ok(id)
}

/// A task that an agent proposed. It waits in the backlog for a person, and for that agent's task.
pub fn add_follow_up(
    board: &mut Board,
    by: RunId,
    goal: String,
    (profile, rule): (String, ProfileRule),
) -> Result<TaskId> {
    if board.tasks.open().filter(|task| task.origin == Origin::FollowUp(by)).count() >= MAX_FOLLOW_UPS {
        return Err(Error::refused(format!(
            "A run may create {MAX_FOLLOW_UPS} tasks. Name the rest in your final message."
        )));
    }
    let proposer = board.tasks.get(by.task)?;
    // A pull request's branch is gone once that has merged.
    let base_branch = proposer.base_branch.0.clone().filter(|_| !proposer.base_branch.is_pull_request());
    let workspace = proposer.spec.workspace.clone();
    let id = add_goal(board, Goal { goal, base_branch, backlog: true, ..Goal::default() }, &workspace)?;
    let task = board.tasks.get_mut(id)?;
    task.origin = Origin::FollowUp(by);
    task.links.depends_on = vec![by.task];
    task.profile = ProfileChoice::Routed(profile, rule);
    Ok(id)
}

/// A step starts with its parent's spec, limits and prerequisites.
pub(super) fn add_step<'a>(board: &'a mut Board, objective: &str, parent: &Task) -> &'a mut Task {
    let task = board.add_task(objective, &parent.spec.workspace, State::Backlog);
    let objective = std::mem::take(&mut task.spec.objective);
    task.spec = TaskSpec { objective, acceptance_criteria: Vec::new(), ..parent.spec.clone() };
    task.links.parent = Some(parent.id);
    task.base_branch = parent.base_branch.clone();
    task.links.depends_on.clone_from(&parent.links.depends_on);
    task.declared_risk = parent.declared_risk;
    task.needs_approval = parent.needs_approval;
    task.attachments.clone_from(&parent.attachments);
    task.profile = ProfileChoice::requested(parent.profile.name().map(str::to_owned));
    if !parent.scope.is_guessed() {
        task.scope = parent.scope.clone();
    }
    task
}

/// Each step waits for the one before it.
pub(super) fn break_down(board: &mut Board, id: TaskId, steps: &[Step]) -> Result<()> {
    let parent = board.tasks.get(id)?.clone();
    let message = format!("Broken into {}", text::count(steps.len(), "step"));
    let task = board.move_task(id, Move::Split, Actor::Person, message)?;
    (task.planning.shape, task.failure) = (Shape::with_steps(steps.len() as u32), None);
    (task.candidates, task.stack, task.review) = Default::default();
    if parent.is_parent() || parent.kind.is_system() {
        return Err(Error::refused(format!(
            "{id} has steps already, or is the engine's own. Pick another task."
        )));
    }

    let mut depends_on = parent.links.depends_on.clone();
    for step in steps {
        check_objective(&step.title, "title of a step")?;
        let objective = format!("{}\n\n{}", step.title.trim(), step.detail.as_deref().unwrap_or_default());
        check_objective(&objective, "step")?;
        let task = add_step(board, &objective, &parent);
        task.links.depends_on = std::mem::replace(&mut depends_on, vec![task.id]);
    }
    Ok(())
}

/// Puts the change straight into the merge queue.
pub fn add_system_change(
    board: &mut Board,
    change: SystemChange,
    workspace: &str,
    artifacts_dir: impl FnOnce(RunId) -> String,
) -> TaskId {
    let SystemChange { kind, base_branch, objective, base, commit } = change;
    board.workspace.base_mut(&base_branch);
    let task = board.add_task(&objective, workspace, State::Accepted);
    let run = RunId { task: task.id, number: 1 };
    (task.kind, task.base_branch, task.runs.count) = (kind, base_branch, 1);
    task.start.request();
    task.work = Some(Work { run, base: base.clone(), commit: commit.clone() });

    let started = Run::new(run, Role::System, base, board.now, artifacts_dir(run));
    board.save_run(Run { status: RunStatus::Completed, commit: Some(commit), ..started });
    run.task
}

/// A rebuild, which waits for a person to agree.
pub fn add_rebuild(board: &mut Board, of: &BaseBranch, branch: &str, workspace: &str) -> Result<()> {
    let integration = of.integration();
    let task = board.add_task(&format!("Rebuild {integration} on {branch}"), workspace, State::Backlog);
    (task.kind, task.base_branch) = (Kind::Rebuild, of.clone());
    let id = task.id;
    let title = format!("{branch} was rewritten or squash-merged");
    let detail = format!(
        "A rebuild starts {integration} afresh from {branch} and merges the unlanded tasks again. \
         The old tip stays under refs/sdlc/saved/{id}/integration."
    );
    board.escalate(id, EscalationKind::BaseRewritten, title, detail).map(drop)
}
