//! Takes a merged change back out, as a new task that goes through the merge queue.

use super::Board;
use crate::api::{ActionOutcome, TaskLink};
use crate::{CommitId, Error, ErrorCode, Result, RunId, State, Task, TaskId, TaskKind, text};

impl Task {
    /// The merge that a revert would undo.
    pub fn revertible_merge(&self) -> Result<&CommitId> {
        let id = self.id;
        let is_own_change = !matches!(self.kind, TaskKind::Sync | TaskKind::Rebuild);
        let cause = match (&self.merge_commit, self.reverted_by) {
            (_, Some(revert)) => {
                format!("{revert} has already reverted {id}. Revert {revert} to bring it back.")
            }
            (Some(merge), _) if self.state == State::Done && is_own_change => return Ok(merge),
            _ if self.is_parent() => format!("{id} has steps. Revert those, the newest first."),
            _ if !self.state.is_final() => format!("{id} has not merged. Cancel it instead."),
            _ => format!("{id} merged no change of its own, so there is nothing to revert."),
        };
        Err(Error::refused(cause))
    }

    /// For a revert: the task that it undoes, which is its one prerequisite.
    pub fn undoes(&self) -> Option<TaskId> {
        self.depends_on.first().copied().filter(|_| self.kind == TaskKind::Revert)
    }
}

impl Board {
    /// `change` leads from the task's merge to the tree before it. `unconfirmed` are the tasks that depend
    /// on it, unless the person has seen them.
    pub fn revert(
        &mut self,
        id: TaskId,
        change: (CommitId, CommitId),
        unconfirmed: &[TaskLink],
        artifacts_dir: impl FnOnce(RunId) -> String,
    ) -> Result<ActionOutcome> {
        let original = self.task(id)?.clone();
        original.revertible_merge()?;
        if let Some(open) = self.open_tasks().find(|task| task.undoes() == Some(id)) {
            return Err(Error::refused(format!("{} is already reverting {id}. Wait for it.", open.id)));
        }
        if !unconfirmed.is_empty() {
            let dependents =
                text::list(unconfirmed.iter().map(|task| format!("{} ({})", task.id, task.title)));
            return Err(ErrorCode::HasDependents.because(format!(
                "{id} is needed by {dependents}. To revert it all the same, send `confirm`, or add --confirm."
            )));
        }
        let objective = format!("Revert {id}: {}", original.title);
        self.add_system_change(TaskKind::Revert, &objective, &original.spec.workspace, change, artifacts_dir);
        let revert = TaskId(self.workspace.last_task);
        self.task_mut(revert)?.depends_on = vec![id];
        Ok(self.outcome(format!("{revert} takes {id} back out, once the gates pass without it.")))
    }
}
