//! Which unmerged changes can be built on, what each task's base must hold, and which changes may merge.

use std::collections::{BTreeMap, BTreeSet};

use api::{RunId, State, TaskId};

use super::definition::Board;
use super::tasks::Tasks;
use crate::Task;

/// The stacks of a board at one moment. Every task that is proven or stacked is always loaded.
pub(super) struct Stacks {
    limit: usize,
    /// The proven changes that stand on the latest version of all beneath them, and so can be built on.
    current: BTreeMap<TaskId, RunId>,
    mergeable: BTreeSet<TaskId>,
}

impl Stacks {
    pub fn of(board: &Board) -> Self {
        let (tasks, limit) = (&board.tasks, board.workspace.work_ahead as usize);
        let mut stacks = Self { limit, current: BTreeMap::new(), mergeable: BTreeSet::new() };
        let mut proven = Vec::from_iter(tasks.open().filter(|task| task.is_proven() && !task.is_parent()));
        proven.sort_by_key(|task| task.stack.on.len());
        for task in proven {
            if stacks.beneath(tasks, task).is_some_and(|wanted| stands_on(task, &wanted)) {
                stacks.current.extend(task.work.as_ref().map(|work| (task.id, work.run)));
                stacks.mergeable.extend(stacks.could_merge(tasks, task).then_some(task.id));
            }
        }
        stacks
    }

    pub fn is_current(&self, task: TaskId) -> bool {
        self.current.contains_key(&task)
    }

    /// It is accepted, and so is all beneath it.
    pub fn is_mergeable(&self, task: TaskId) -> bool {
        self.mergeable.contains(&task)
    }

    /// The changes that the task's base must hold, lowest first. `None` while it cannot have that base.
    pub fn base_for(&self, tasks: &Tasks, task: &Task) -> Option<Vec<RunId>> {
        let wanted = self.beneath(tasks, task).filter(|wanted| wanted.len() <= self.limit)?;
        if !wanted.is_empty() && is_same_set(&task.stack.unsound_base, &wanted) {
            return None;
        }
        let mut runs = Vec::from_iter(wanted);
        runs.sort_by_key(|run| tasks.loaded[&run.task].stack.on.len());
        Some(runs)
    }

    /// The base that the task's finished work should move onto now, if there is one.
    pub fn move_for(&self, tasks: &Tasks, task: &Task) -> Option<Vec<RunId>> {
        let base =
            self.base_for(tasks, task).filter(|_| task.candidates.is_empty() && !task.spec.is_report())?;
        (!stands_on(task, &base.iter().copied().collect())).then_some(base)
    }

    /// An Architect only plans, so it need not wait for prerequisites.
    pub fn may_start(&self, tasks: &Tasks, task: &Task) -> bool {
        task.is_with_architect() || self.base_for(tasks, task).is_some()
    }

    fn beneath(&self, tasks: &Tasks, task: &Task) -> Option<BTreeSet<RunId>> {
        let mut runs = BTreeSet::new();
        for &id in task.links.depends_on.iter().chain(&task.stack.clashed_with) {
            // A change for another base branch can be waited for, but not built on.
            let is_elsewhere =
                |other: &Task| other.base_branch != task.base_branch && other.state != State::Done;
            if tasks.find(id).is_some_and(is_elsewhere) {
                return None;
            }
            self.add_changes_of(tasks, id, &mut runs)?;
        }
        Some(runs)
    }

    fn add_changes_of(&self, tasks: &Tasks, id: TaskId, runs: &mut BTreeSet<RunId>) -> Option<()> {
        if tasks.state_of(id) == Some(State::Done) {
            return Some(());
        }
        let task = tasks.find(id).filter(|task| task.is_proven())?;
        if task.is_parent() {
            return tasks.steps_of(id).try_for_each(|step| self.add_changes_of(tasks, step.id, runs));
        }
        runs.insert(*self.current.get(&id)?);
        runs.extend(&task.stack.on);
        Some(())
    }

    /// A parent, and a task with nothing to change, end outside the merge queue. So they must end first.
    fn could_merge(&self, tasks: &Tasks, task: &Task) -> bool {
        let goes_first = |id: TaskId| self.is_mergeable(id) && !tasks.loaded[&id].is_unchanged;
        let is_met = |&id: &TaskId| tasks.state_of(id) == Some(State::Done) || goes_first(id);
        matches!(task.state, State::Accepted | State::Merging)
            && task.stack.tasks().all(goes_first)
            && task.links.depends_on.iter().all(is_met)
    }
}

fn stands_on(task: &Task, wanted: &BTreeSet<RunId>) -> bool {
    !task.stack.is_stale && is_same_set(&task.stack.on, wanted)
}

fn is_same_set(list: &[RunId], set: &BTreeSet<RunId>) -> bool {
    list.len() == set.len() && list.iter().all(|run| set.contains(run))
}
