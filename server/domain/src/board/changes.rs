//! The results of a change: the further tasks that it affects, the answer to the caller, and the rows to store.

use std::collections::BTreeSet;
use std::sync::Arc;

use api::{ActionOutcome, ChangedTask, Escalation, Event, EventKind, FLOW_TASKS, Run, TaskId};

use super::definition::{Board, PlanNotes};
use super::dependencies::blocks_dependents;
use super::lane::Lane;
use super::tasks::Standing;
use super::workspace_state::WorkspaceState;
use super::{loading, propagate};
use crate::Task;

/// The changed tasks that matter to others, which the store must then load.
#[derive(Default)]
pub struct Affected {
    /// They were proven, merged or cancelled, so their dependents may move.
    pub ended: Vec<TaskId>,
    /// They started or stopped blocking their dependents, which affects whole chains of tasks.
    pub blocking: Vec<TaskId>,
    /// One of their steps ended, or was proven.
    pub parents: BTreeSet<TaskId>,
}

/// What must be stored, all in one transaction.
pub struct Changes {
    pub workspace: WorkspaceState,
    pub tasks: Vec<(Task, Lane)>,
    pub escalations: Vec<Escalation>,
    pub runs: Vec<Run>,
    pub plans: Vec<PlanNotes>,
    /// Never empty when a task, run or escalation changed.
    pub events: Vec<Event>,
}

/// Propagates state changes among the loaded tasks, and returns what has changed since the last call.
pub fn affected(board: &mut Board) -> Affected {
    propagate::run(board);
    let (tasks, mut affected) = (&mut board.tasks, Affected::default());
    for task in tasks.changed.iter().map(|id| &tasks.loaded[id]) {
        let Some((_, passed_on)) = tasks.stored.get_mut(&task.id) else { continue };
        let now = Standing::of(task);
        let Standing { state: before, depth } = std::mem::replace(passed_on, now);
        if blocks_dependents(before) != blocks_dependents(task.state) {
            affected.blocking.push(task.id);
        }
        if before.is_final() != task.state.is_final() || (now.depth.is_some() && now.depth != depth) {
            affected.ended.push(task.id);
            affected.parents.extend(task.links.parent);
        }
    }
    affected
}

/// The answer to a person's action, with the tasks that it has changed so far.
pub fn outcome(board: &mut Board, message: String) -> ActionOutcome {
    propagate::run(board);
    let changed = board.tasks.changed.iter().take(FLOW_TASKS);
    let changed = changed.map(|&id| ChangedTask { id, state: board.tasks.loaded[&id].state }).collect();
    ActionOutcome { message, changed, ..ActionOutcome::default() }
}

pub fn finish(mut board: Board) -> Changes {
    propagate::run(&mut board);
    of_propagated(board)
}

/// Like [`finish`], for a board that has not changed since [`affected`].
pub fn of_propagated(board: Board) -> Changes {
    let Board { workspace, mut tasks, escalations, mut events, runs, plans, .. } = board;
    tasks.changed.extend(loading::in_wrong_lane(&tasks));
    let lanes: Vec<_> = tasks.changed.iter().map(|id| loading::lane(&tasks, &tasks.loaded[id])).collect();

    // Pollers find changes by event id, so every change needs an event.
    if events.added.is_empty() && !(tasks.changed.is_empty() && runs.is_empty()) {
        events.add(EventKind::Updated, None, "Tasks were updated");
    }
    Changes {
        workspace,
        tasks: tasks
            .changed
            .iter()
            .filter_map(|id| tasks.loaded.remove(id))
            .map(Arc::unwrap_or_clone)
            .zip(lanes)
            .collect(),
        escalations: escalations.into_changed(),
        runs,
        plans,
        events: events.added,
    }
}
