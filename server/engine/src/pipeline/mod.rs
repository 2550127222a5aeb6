//! The scheduler and its jobs, in the order in which a task meets them:
//!
//! 1. `scheduler` starts a `job` for each task whose state calls for one, fills the `slots`, and starts `schedules`.
//! 2. `base_check` proves that the gates can pass before any agent starts.
//! 3. `attempt` prepares the runs from a `stacked_base`, a `starting_point` and the `task_context`. `agent` handles each
//!    one's events and tool calls, and `run_end` records its end.
//! 4. `verify` has `restack` move the change if what it stands on has changed. It runs the `gates`, takes in
//!    `gate_edits`, makes the `proof`, checks `reverts`, assesses the risk and asks for a `second_opinion`.
//! 5. `proposed` checks the changes that wait for a verdict together.
//! 6. `merge` moves the integration branch, or `rebuild` starts it afresh.

mod agent;
mod attempt;
pub(crate) mod base_check;
mod gate_edits;
mod gates;
mod job;
mod merge;
mod merge_commit;
mod proof;
mod proposed;
mod rebuild;
mod restack;
mod reverts;
mod run_end;
pub(crate) mod scheduler;
mod schedules;
mod second_opinion;
mod slots;
mod stacked_base;
pub(crate) mod starting_point;
mod task_context;
mod verify;
