//! Review: a waiting change with its evidence, and any two runs of a task side by side.

mod candidates;
mod change;
mod compare;
mod diff;
mod draft;
mod panel;
mod task;
mod verdict;

pub(crate) use panel::ReviewPanel;
