//! The tasks of one workspace, and every way in which they can change.
//!
//! The engine loads a [`Board`] inside a transaction, passes it to functions of these modules, and stores what
//! [`changes::finish`] returns. After an error it drops the board, so a refusal changes nothing.
//!
//! A function that moves a task takes the whole board, since each move also writes an event and closes stale
//! escalations. Any other function takes only the part that it reads or writes.
//!
//! | Subject | Modules |
//! |---|---|
//! | What a board holds | `definition`, `tasks`, `escalations`, `events`, `workspace_state`, `usage_limits` |
//! | Loading and storing one | [`loading`], `lane`, [`changes`] |
//! | New tasks | [`create`], [`import`], [`planning`], [`revert`], [`issues`], [`scheduled`] |
//! | What a person does | [`actions`] routes to `queue`, `cancel`, `edit`, `decisions` and `messages`; [`verdict`], [`person_commits`], [`take_over`] |
//! | What the engine reports | [`progress`], [`verification`], [`failures`], [`candidates`], [`questions`], [`holds`] |
//! | Pull requests | [`pull_requests`], [`pull_chains`], [`pull_repairs`] |
//! | Working ahead of the reviewer | `stacks`, [`restack`], [`proposed`], [`clashes`] |
//! | What happens next | [`schedule`], [`merge_queue`], `propagate`, `dependencies`, and for Now [`next_action`] and [`report`] |

pub mod actions;
mod cancel;
pub mod candidates;
pub mod changes;
pub mod clashes;
pub mod create;
mod decisions;
mod definition;
mod dependencies;
mod edit;
mod escalations;
mod events;
pub mod failures;
pub mod holds;
pub mod import;
pub mod issues;
mod lane;
pub mod loading;
pub mod merge_queue;
mod messages;
pub mod next_action;
pub mod person_commits;
pub mod planning;
pub mod progress;
mod propagate;
pub mod proposed;
pub mod pull_chains;
pub mod pull_repairs;
pub mod pull_requests;
pub mod questions;
mod queue;
pub mod report;
pub mod restack;
pub mod revert;
pub mod schedule;
pub mod scheduled;
mod stacks;
pub mod take_over;
mod tasks;
#[cfg(test)]
mod tests;
mod usage_limits;
pub mod verdict;
pub mod verification;
mod workspace_state;

pub use definition::{Board, PlanNotes};
pub use lane::Lane;
pub use tasks::{StepCounts, Tasks};
pub use workspace_state::{Proposal, WorkspaceState};
