//! Takes a merged change back out, as a new task that goes through the merge queue.

use std::collections::HashSet;

use api::{CommitId, Error, ErrorCode, Result, RunId, TaskId, TaskLink, text};

use super::create::{SystemChange, add_system_change};
use super::definition::Board;
use crate::Task;
use crate::risk::ChangedFile;
use crate::task::{Kind, Merge};

/// The merge that a revert of the task would undo.
pub fn merge_to_undo(task: &Task) -> Result<&CommitId> {
    let id = task.id;
    let cause = match &task.merge {
        Merge::Reverted { by, .. } => {
            format!("{by} has already reverted {id}. Revert {by} to bring it back.")
        }
        Merge::Merged(_) if task.base_branch.is_pull_request() => {
            format!("{id} went to a pull request. Ask for the change there.")
        }
        Merge::Merged(commit) if !task.kind.follows_base() => return Ok(commit),
        _ if task.is_parent() => format!("{id} has steps. Revert those, the newest first."),
        _ if !task.state.is_final() => format!("{id} has not merged. Cancel it instead."),
        _ => format!("{id} merged no change of its own, so there is nothing to revert."),
    };
    Err(Error::refused(cause))
}

/// Adds the revert, and returns what to tell the person.
///
/// `undone` is a child of the task's merge commit, with the tree from before that merge. `unconfirmed` are the
/// tasks that depend on this one; it is empty once the person has confirmed.
pub fn revert(
    board: &mut Board,
    id: TaskId,
    undone: CommitId,
    unconfirmed: &[TaskLink],
    artifacts_dir: impl FnOnce(RunId) -> String,
) -> Result<String> {
    let original = board.tasks.get(id)?.clone();
    let merge = merge_to_undo(&original)?.clone();
    if let Some(open) = board.tasks.open().find(|task| task.undoes() == Some(id)) {
        return Err(Error::refused(format!("{} is already reverting {id}. Wait for it.", open.id)));
    }
    if !unconfirmed.is_empty() {
        let dependents = text::list(unconfirmed.iter().map(|task| format!("{} ({})", task.id, task.title)));
        return Err(ErrorCode::HasDependents.because(format!(
            "{id} is needed by {dependents}. To revert it all the same, send `confirm`, or add --confirm."
        )));
    }

    let objective = format!("Revert {id}: {}", original.title);
    let change = SystemChange {
        kind: Kind::Revert,
        base_branch: original.base_branch.clone(),
        objective,
        base: merge,
        commit: undone,
    };
    let revert = add_system_change(board, change, &original.spec.workspace, artifacts_dir);
    board.tasks.get_mut(revert)?.links.depends_on = vec![id];
    Ok(format!("{revert} takes {id} back out, once the gates pass without it."))
}

/// The files in which a repaired revert leaves the original change, wholly or in part.
pub fn kept_files(original: &[ChangedFile], revert: &[ChangedFile]) -> Vec<String> {
    let is_kept = |file: &&ChangedFile| {
        let Some(undone) = revert.iter().find(|undone| undone.paths().any(|path| path == file.path())) else {
            return true;
        };
        let (before, after) = (file.before(), undone.after());
        let [before, after] =
            [&before, &after].map(|text| HashSet::<_>::from_iter(text.lines().map(str::trim)));
        file.added()
            .map(str::trim)
            .any(|line| !line.is_empty() && after.contains(line) && !before.contains(line))
    };
    original.iter().filter(is_kept).map(|file| file.path().to_owned()).collect()
}
