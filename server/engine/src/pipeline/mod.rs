//! The scheduler and its jobs, in the order in which a task meets them:
//!
//! 1. `scheduler` starts a `job` for each task whose state calls for one.
//! 2. `base_check` proves that the gates can pass before any agent starts.
//! 3. `attempt` prepares the runs, `agent` handles each one's events and tool calls, and `run_end` records its end.
//! 4. `verify` runs the `gates`, takes in `gate_edits`, makes the `proof`, checks `reverts` and assesses the risk.
//! 5. `merge` moves the integration branch, or `rebuild` starts it afresh.

mod agent;
mod attempt;
pub(crate) mod base_check;
mod gate_edits;
mod gates;
mod job;
mod merge;
mod proof;
mod rebuild;
mod reverts;
mod run_end;
pub(crate) mod scheduler;
mod verify;
