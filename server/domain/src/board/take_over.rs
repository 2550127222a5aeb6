//! A person takes a task over from its agent, works on it, and hands it back.
//!
//! Meanwhile the task is READY, and the scheduler passes it by.

use api::{Error, Result, Run, RunId, State, TakeOver, TakenWorktree, TaskId};

use super::stacks::Stacks;
use super::{Board, candidates, person_commits, restack};
use crate::Task;
use crate::lifecycle::{Actor, Move};
use crate::task::Kind;

pub(super) fn can_take(task: &Task) -> bool {
    Move::TakeOver.is_legal_from(task.state) && why_not(task).is_none()
}

fn why_not(task: &Task) -> Option<&'static str> {
    Some(match () {
        () if task.is_parent() => "has steps. Take over one of those",
        () if task.is_with_architect() => {
            "is with the Architect. Take over one of its steps once it has some"
        }
        () if task.spec.is_report() || task.kind == Kind::Rebuild => "changes no files. Cancel it instead",
        () if task.merge.has_started() => "is merging now. Start a new task instead",
        () => return None,
    })
}

/// Stops the engine's work on the task. Taking a task that is already taken changes nothing.
pub fn begin(board: &mut Board, id: TaskId) -> Result<()> {
    let task = board.tasks.get(id)?;
    Move::TakeOver.check(id, task.state, Actor::Person)?;
    if let Some(cause) = why_not(task) {
        return Err(Error::refused(format!("{id} {cause}.")));
    }
    if task.take_over.is_some() {
        return Ok(());
    }
    if task.runs.count == 0 && !Stacks::of(board).may_start(&board.tasks, task) {
        return Err(Error::refused(format!(
            "{id} waits for its prerequisites. Take it over once they are proven."
        )));
    }
    let since = board.now;
    let task = board.move_task(id, Move::TakeOver, Actor::Person, "Taken over by a person")?;
    task.start.request();
    task.take_over = Some(TakeOver { since, worktree: None });
    Ok(())
}

/// Settles what the person starts from, once no agent runs any more. `candidate` picks one of several.
pub fn choose_start(board: &mut Board, id: TaskId, candidate: Option<RunId>) -> Result<Task> {
    let base = Stacks::of(board).base_for(&board.tasks, board.tasks.get(id)?);
    let task = board.tasks.get_mut(id)?;
    candidates::keep_only(task, candidate);
    base.into_iter().for_each(|base| restack::put_on(task, base));
    Ok(task.clone())
}

pub fn record_worktree(board: &mut Board, id: TaskId, worktree: TakenWorktree) -> Result<()> {
    board.events.decision(id, format!("Its worktree is ready at {}", worktree.path));
    let taken = board.tasks.get_mut(id)?.take_over.as_mut().ok_or_else(|| not_taken(id))?;
    taken.worktree = Some(worktree);
    Ok(())
}

/// The worktree whose files a hand-back commits.
pub fn worktree_of(task: &Task) -> Result<&TakenWorktree> {
    let (id, taken) = (task.id, task.take_over.as_ref().ok_or_else(|| not_taken(task.id))?);
    Move::HandBack.check(id, task.state, Actor::Person)?;
    let unprepared = || Error::refused(format!("{id} has no worktree yet. Run `sdlc take {id}` first."));
    taken.worktree.as_ref().ok_or_else(unprepared)
}

fn not_taken(id: TaskId) -> Error {
    Error::refused(format!("Nobody has taken {id} over. Run `sdlc take {id}` first."))
}

/// Makes the person's `run` the task's work. It goes to its gates or, with a `note`, to an agent.
pub fn hand_back(board: &mut Board, run: Run, note: Option<&str>) -> Result<String> {
    let (id, message) = (run.id.task, format!("Handed back as {}", run.id));
    worktree_of(board.tasks.get(id)?)?;
    let task = board.tasks.get_mut(id)?;
    (task.take_over, task.next_run.catch_up) = (None, false);
    person_commits::make_it_the_work(board, &run, Move::HandBack, &message)?;
    board.save_run(run);
    let Some(note) = note else { return Ok(format!("{message}. Its gates run next.")) };
    board
        .move_task(id, Move::Reopen, Actor::Person, "Sent to an agent")?
        .next_run
        .feedback
        .push(note.to_owned());
    Ok(format!("{message}. An agent goes on with your note."))
}

/// Refuses what would change the task under the hands of the person who has it.
pub(super) fn require_not_taken(task: &Task) -> Result<()> {
    if task.take_over.is_some() && task.state != State::Cancelled {
        let id = task.id;
        return Err(Error::refused(format!(
            "A person has taken {id} over. Run `sdlc hand-back {id}` first."
        )));
    }
    Ok(())
}
