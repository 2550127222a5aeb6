//! Follows an open pull request: its checks and reviews, and the tasks that repair it, one at a time.
//!
//! A repair is an ordinary task whose base branch is the pull request's branch. Once it has merged, it is pushed.

use api::{
    CommitId, Disposition, Error, EscalationKind, Goal, PullCheck, PullReview, Result, RunId, TaskId, text,
};

use super::create::{self, MAX_OBJECTIVE_BYTES, SystemChange};
use super::{Board, cancel};
use crate::forge::{Complaint, Followed, Repair, repair_objective, verbatim};
use crate::prompt::fenced;
use crate::task::{Kind, OpenedPull, PullRequest};
use crate::{BaseBranch, Task};

/// A base that moves all day may conflict often, so these do not count as repairs.
const MAX_CATCH_UPS: u32 = 10;

/// The task's pull request, unless it has ended or been replaced since `branch` was read.
fn open_pull<'a>(task: &'a Task, branch: &str) -> Option<&'a OpenedPull> {
    if let Some(PullRequest::Open(pull)) = &task.pull_request {
        Some(pull).filter(|it| it.branch == branch)
    } else {
        None
    }
}

fn change_pull(board: &mut Board, id: TaskId, change: impl FnOnce(&mut OpenedPull)) -> Result<()> {
    if let Some(PullRequest::Open(pull)) = &mut board.tasks.get_mut(id)?.pull_request {
        change(pull);
    }
    Ok(())
}

fn followed<'a>(board: &'a mut Board, id: TaskId, branch: &str) -> &'a mut Followed {
    board.workspace.forge.followed.entry(branch.to_owned()).or_insert_with(|| Followed::of(id))
}

pub fn show(
    board: &mut Board,
    id: TaskId,
    branch: &str,
    checks: Vec<PullCheck>,
    reviews: Vec<PullReview>,
) -> Result<()> {
    if open_pull(board.tasks.get(id)?, branch).is_some() {
        followed(board, id, branch);
        change_pull(board, id, |pull| (pull.checks, pull.reviews) = (checks, reviews))?;
    }
    Ok(())
}

pub fn repair(
    board: &mut Board,
    id: TaskId,
    branch: &str,
    complaints: &[Complaint],
    max_repairs: u32,
) -> Result<()> {
    let task = board.tasks.get(id)?.clone();
    let Some(pull) = open_pull(&task, branch) else { return Ok(()) };
    let about = text::list(complaints.iter().map(|it| &it.what));
    if followed(board, id, branch).repairs >= max_repairs {
        let used = text::count(max_repairs as usize, "repair");
        return ask_person(board, id, branch, format!("It has had {used}, and now there is {about}."));
    }
    let goal = text::cut(&repair_objective(&pull.thread, &task.title, complaints), MAX_OBJECTIVE_BYTES);
    let goal = Goal { goal, base_branch: Some(branch.to_owned()), backlog: true, ..Goal::default() };
    let repair = create::add_goal(board, goal, &task.spec.workspace)?;
    board.tasks.get_mut(repair)?.start.request();
    let followed = followed(board, id, branch);
    followed.repairs += 1;
    followed.handled.extend(complaints.iter().map(|it| it.key.clone()));
    begin(board, id, branch, Repair { task: repair, about })
}

/// `fork` is where the pull request left its base branch, whose tip is now `tip`. `key` is as for a complaint.
pub fn catch_up(
    board: &mut Board,
    id: TaskId,
    branch: &str,
    (base_name, key): (&str, String),
    [fork, tip]: [CommitId; 2],
    artifacts_dir: impl FnOnce(RunId) -> String,
) -> Result<()> {
    let task = board.tasks.get(id)?.clone();
    if open_pull(&task, branch).is_none() {
        return Ok(());
    }
    let about = format!("the new commits on {}", verbatim(base_name));
    let followed = followed(board, id, branch);
    if followed.catch_ups >= MAX_CATCH_UPS {
        return ask_person(
            board,
            id,
            branch,
            format!("It was brought up to date {MAX_CATCH_UPS} times, and is behind again."),
        );
    }
    followed.catch_ups += 1;
    followed.handled.insert(key);
    let (objective, base_branch) =
        (format!("Merge branch '{base_name}' into {branch}"), BaseBranch::named(branch));
    let change =
        SystemChange { kind: Kind::CatchUp(tip.clone()), base_branch, objective, base: fork, commit: tip };
    let repair = create::add_system_change(board, change, &task.spec.workspace, artifacts_dir);
    begin(board, id, branch, Repair { task: repair, about })
}

fn begin(board: &mut Board, id: TaskId, branch: &str, repair: Repair) -> Result<()> {
    board.events.decision(id, format!("{} repairs its pull request, for {}", repair.task, repair.about));
    change_pull(board, id, |pull| pull.repairs.push(repair.task))?;
    followed(board, id, branch).under_way = Some(repair);
    Ok(())
}

/// Whether a repair, or the merge of someone's commits into it, is unfinished. Such tasks are always loaded.
pub fn is_being_worked_on(board: &Board, branch: &str) -> bool {
    board.tasks.open().any(|task| task.base_branch.0.as_deref() == Some(branch))
}

/// Says in the thread what came of the repair, which must be loaded. `pushed` is the commit that holds it on the forge.
pub fn answer(
    board: &mut Board,
    id: TaskId,
    branch: &str,
    pushed: Option<&CommitId>,
    summary: Option<&str>,
) -> Result<()> {
    let followed = followed(board, id, branch);
    let Repair { task: repair, about } =
        followed.under_way.take().ok_or_else(|| Error::refused("No repair is under way."))?;
    followed.pushed.extend(pushed.map(|_| repair));
    board.workspace.forget_base(branch);
    let outcome = match pushed {
        Some(commit) => format!("Pushed {} for {about}, after the gates had passed.", commit.short()),
        None if board.tasks.get(repair)?.is_unchanged => {
            format!("The agent found nothing to change for {about}.")
        }
        None => format!("Nothing was pushed for {about}, since the repair was given up."),
    };
    board.events.decision(id, &outcome);
    if let Some(pull) = open_pull(board.tasks.get(id)?, branch) {
        let said = summary.map(|text| format!("\n\nThe agent says:\n\n{}", fenced(&text::cut(text, 4000))));
        board.workspace.forge.reply(&pull.thread, outcome + &said.unwrap_or_default());
    }
    Ok(())
}

/// No further repair starts or is pushed until the person has it tried again.
pub fn ask_person(board: &mut Board, id: TaskId, branch: &str, cause: String) -> Result<()> {
    let Some(thread) = open_pull(board.tasks.get(id)?, branch).map(|pull| pull.thread.clone()) else {
        return Ok(());
    };
    followed(board, id, branch).waits_for_person = true;
    board
        .workspace
        .forge
        .reply(&thread, "Repairs have stopped until a person has looked. `/agent retry` goes on.".to_owned());
    let title = format!("Pull request {thread} of {id} needs you");
    board.raise(id, EscalationKind::PullRequest, title, cause).dispositions =
        vec![Disposition::Retry, Disposition::Leave];
    Ok(())
}

/// Once a pull request has ended, cancels its repairs. Returns whether none is left, so that it can be forgotten.
pub fn cancel_all(board: &mut Board, branch: &str) -> Result<bool> {
    let is_repair =
        |task: &&Task| task.base_branch.0.as_deref() == Some(branch) && task.links.parent.is_none();
    let can_be_cancelled = board.tasks.open().filter(is_repair).filter(|task| !task.merge.has_started());
    for id in Vec::from_iter(can_be_cancelled.map(|task| task.id)) {
        cancel::cancel(board, id)?;
    }
    Ok(!is_being_worked_on(board, branch))
}

/// The repair that was under way, if there was one, must be loaded.
pub fn forget(board: &mut Board, branch: &str) {
    if let Some(Followed { task, under_way: Some(Repair { task: repair, .. }), .. }) =
        board.workspace.forge.followed.remove(branch)
        && board.tasks.get(repair).is_ok_and(|it| it.merge.has_started())
    {
        let title = format!("The pull request of {task} ended before its repair {repair} was pushed");
        let detail = format!("To keep that work, run `git cherry-pick sdlc/accepted/{repair}`.");
        board.raise(repair, EscalationKind::PullRequest, title, detail).dispositions =
            vec![Disposition::Leave];
    }
    board.workspace.forget_base(branch);
}
