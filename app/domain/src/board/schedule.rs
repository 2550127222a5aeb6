//! Which tasks start now, which merges next, and what the others wait for.

use std::cmp::Reverse;

use super::Board;

use crate::lifecycle::{Actor, Move};
use crate::{Result, RunId, State, Task, TaskId, TaskKind, WaitingOn, paths};

/// A larger batch would save few gate runs, and its bisection would cost more.
const LARGEST_BATCH: usize = 64;

impl Task {
    /// A lock lasts until the change has merged, so that the next task starts from it.
    fn locks_paths(&self) -> bool {
        self.is_in_flight() && self.state != State::Ready
    }

    fn is_in_merge_queue(&self) -> bool {
        matches!(self.state, State::Accepted | State::Merging)
    }
}

impl Board {
    pub fn active_workers(&self) -> u32 {
        self.open_tasks().filter(|task| task.state.is_running()).map(Task::width).sum()
    }

    /// Whether [`Self::schedule`] or [`Self::hold_merges`] could change a task that is on the board.
    pub fn needs_scheduling(&self, merges_are_held: bool) -> bool {
        let is_misplaced =
            |task: &Task| task.is_in_merge_queue() && task.waiting_on.is_some() != merges_are_held;
        !self.with_new_lane().is_empty()
            || self
                .open_tasks()
                .any(|task| (task.state == State::Ready && task.requested) || is_misplaced(task))
    }

    /// Assigns what can start, longest chain first, and returns the runs to launch.
    pub fn schedule(
        &mut self,
        workers: u32,
        profiles_of: impl Fn(&Task) -> Vec<String>,
    ) -> Result<Vec<RunId>> {
        self.hold_parked(&profiles_of);
        let ready = self.open_tasks().filter(|task| task.state == State::Ready && task.requested);
        let mut ready: Vec<_> = ready.map(|task| task.id).collect();
        ready.sort_by_key(|id| Reverse(self.tasks[id].chain));
        let mut free = workers.saturating_sub(self.active_workers());
        let mut locked: Vec<_> =
            self.open_tasks().filter(|t| t.locks_paths()).flat_map(|t| t.paths.clone()).collect();
        // New work should start from the user's latest commits, so their merge goes first.
        let base_is_moving = self
            .open_tasks()
            .any(|task| task.kind != TaskKind::Work && task.is_in_merge_queue() && task.waiting_on.is_none());

        let mut launches = Vec::new();
        for id in ready {
            let task = self.task(id)?;
            let obstacles = [
                (!self.may_start(task), WaitingOn::Prerequisites),
                (self.workspace.paused, WaitingOn::Paused),
                (self.waits_for_base(task), WaitingOn::Base),
                (self.are_out_of_credit(&profiles_of(task)), WaitingOn::Credit),
                (task.not_before.is_some_and(|time| self.now < time), WaitingOn::RateLimit),
                (paths::overlap(&task.paths, &locked), WaitingOn::Paths),
                // More candidates than workers still run together, once every worker is free.
                (free < task.width().min(workers).max(1) || base_is_moving, WaitingOn::Slot),
            ];
            if let Some((_, obstacle)) = obstacles.into_iter().find(|(applies, _)| *applies) {
                self.wait(id, Some(obstacle));
                continue;
            }
            free = free.saturating_sub(task.width());
            locked.extend(task.paths.clone());
            let run = RunId { task: id, number: task.run_count + 1 };
            let task = self.task_mut(id)?;
            (task.run_count, task.lead_run) = (run.number, Some(run));
            self.make(id, Move::Assign, Actor::Engine, format!("Preparing a worktree for {run}"))?
                .not_before = None;
            launches.push(run);
        }
        Ok(launches)
    }

    /// A merge that was cut off goes on first, then the engine's own changes, then the oldest.
    pub fn next_to_merge(&self) -> Option<&Task> {
        self.merge_queue().first().copied()
    }

    fn merge_queue(&self) -> Vec<&Task> {
        let mut queue: Vec<_> = self.open_tasks().filter(|task| task.is_in_merge_queue()).collect();
        queue.sort_by_key(|task| {
            let is_fresh = (task.merge_commit.is_none(), task.state != State::Merging);
            (is_fresh, task.kind == TaskKind::Work, task.updated_at, task.id)
        });
        queue
    }

    /// The changes to gate together, in order. A sync, a rebuild and a merge that was cut off go alone.
    pub fn next_batch(&self) -> Vec<TaskId> {
        let queue = self.merge_queue();
        let can_share = |task: &&&Task| {
            task.merge_commit.is_none() && !matches!(task.kind, TaskKind::Sync | TaskKind::Rebuild)
        };
        let size = queue.iter().take_while(can_share).count().clamp(1, LARGEST_BATCH);
        queue.iter().take(size).map(|task| task.id).collect()
    }

    /// Marks the whole queue as held up by a checkout of the integration branch, or as free again.
    pub fn hold_merges(&mut self, held: bool) {
        let queue: Vec<_> =
            self.open_tasks().filter(|task| task.is_in_merge_queue()).map(|task| task.id).collect();
        queue.into_iter().for_each(|id| self.wait(id, held.then_some(WaitingOn::Checkout)));
    }
}
