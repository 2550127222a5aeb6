//! A change that conflicts with other work, or fails the gates together with it.

use api::{Failure, GateResult, GateStatus, Result, TaskId};

use super::definition::Board;
use super::failures::{self, CheckFailure};
use super::restack;
use super::stacks::Stacks;
use super::tasks::Tasks;
use crate::Task;
use crate::conflicts::lock_files;
use crate::task::Merge;

/// Beyond these, a clash counts as an ordinary failure, so that one which no repair can end does not go on all night.
/// Each conflict means that another change got in first, so many of those can be in order.
const FREE_GATE_FAILURES: usize = 3;
const FREE_CLASHES: u32 = 100;

pub struct Clash {
    pub failure: Failure,
    /// The waiting changes that it clashes with. Empty if that is `sdlc/integration`.
    pub with: Vec<TaskId>,
    pub conflicts: Vec<String>,
    pub failed_gate: Option<String>,
}

impl Clash {
    pub fn new(failure: Failure, conflicts: Vec<String>, results: &[GateResult]) -> Self {
        let failed_gate =
            results.iter().find(|result| result.status == GateStatus::Fail).map(|it| it.gate.clone());
        Self { failure, with: Vec::new(), conflicts, failed_gate }
    }
}

/// Has the change repaired on top of what it clashed with. That costs no attempt, since it had passed alone.
pub fn send_back(board: &mut Board, id: TaskId, clash: Clash, max_attempts: u32) -> Result<()> {
    let task = board.tasks.get_mut(id)?;
    add_new(&mut task.stack.clashed_with, clash.with);
    if !task.kind.is_system() && lock_files::can_regenerate(&clash.conflicts) {
        (task.stack.is_stale, task.merge) = (true, Merge::NotStarted);
        return restack::begin(board, id, &format!("{} That is mended with no agent", clash.failure.detail));
    }
    call_agent(board, id, Clash { with: Vec::new(), ..clash }, max_attempts)
}

/// For a clash that nothing mechanical can mend.
pub fn call_agent(board: &mut Board, id: TaskId, clash: Clash, max_attempts: u32) -> Result<()> {
    let task = board.tasks.get_mut(id)?;
    add_new(&mut task.stack.contested_files, clash.conflicts);
    let has_failed_often = clash.failed_gate.is_some() && task.stack.failed_gates.len() >= FREE_GATE_FAILURES;
    task.stack.failed_gates.extend(clash.failed_gate);
    let is_clash = !has_failed_often && task.attempts.merge_failures < FREE_CLASHES;
    failures::fail(board, id, CheckFailure { is_clash, ..clash.failure.into() }, max_attempts)
}

pub(super) fn share_a_contested_file(a: &Task, b: &Task) -> bool {
    a.base_branch == b.base_branch
        && a.stack.contested_files.iter().any(|file| b.stack.contested_files.contains(file))
}

/// Puts a repair on top of the waiting repairs of the same files, with which it would otherwise conflict next.
pub(super) fn follow_earlier_repairs(tasks: &mut Tasks, stacks: &Stacks, id: TaskId) -> Result<()> {
    let task = tasks.get(id)?;
    if task.stack.contested_files.is_empty() {
        return Ok(());
    }
    let waiting =
        tasks.open().filter(|other| other.progress().is_waiting_change() && stacks.is_current(other.id));
    let earlier = waiting.filter(|other| share_a_contested_file(task, other)).map(|other| other.id);
    let new = Vec::from_iter(earlier.filter(|other| !task.stack.clashed_with.contains(other)));
    if !new.is_empty() {
        tasks.get_mut(id)?.stack.clashed_with.extend(new);
    }
    Ok(())
}

fn add_new<T: Ord>(list: &mut Vec<T>, more: Vec<T>) {
    list.extend(more);
    list.sort();
    list.dedup();
}
