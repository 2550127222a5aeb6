//! The parts of a task that let others build on its change before it has merged.

use api::{RunId, TaskId};
use serde::{Deserialize, Serialize};

/// The unmerged changes beneath a task's work. Stored as this JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Stack {
    /// Each as the run that made the version that was built on, lowest first. One that merges leaves the list.
    pub on: Vec<RunId>,
    /// The work must move although `on` does not show it, as when a change beneath was cancelled.
    pub is_stale: bool,
    /// The tasks that it must be on top of, though they are no prerequisites.
    pub clashed_with: Vec<TaskId>,
    /// The files in which it has conflicted. Tasks that share one are repaired one after another.
    pub contested_files: Vec<String>,
    /// The gate of each clash in which it failed. Its own check then runs those too, whatever their `paths`.
    pub failed_gates: Vec<String>,
    /// Changes that made no sound base together. It waits until `sdlc/proposed` has had one of them repaired.
    pub unsound_base: Vec<RunId>,
}

/// How far a change has come, where the task's state does not say. Stored as this JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stage {
    #[default]
    AsItsState,
    /// It is blocked or in the backlog, and its agent has finished. So it goes on with its gates.
    Written,
    /// Its gates have passed, and its other checks still run. For a parent: each open step is proven.
    Proven,
    /// It waits for its check together with the other waiting changes.
    Proposing,
}

impl Stack {
    pub fn tasks(&self) -> impl Iterator<Item = TaskId> {
        self.on.iter().map(|run| run.task)
    }
}
