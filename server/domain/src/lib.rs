//! The rules of SDLC Flow. Nothing here does I/O: a function takes facts and returns a decision, and the engine
//! carries it out.
//!
//! | To change | Look in |
//! |---|---|
//! | What an action, a verdict or a run's end does to tasks, and what Now offers | [`board`] |
//! | Which moves between states are legal | `lifecycle` |
//! | A change's risk class, and whether it merges unreviewed | [`risk`], [`acceptance`] |
//! | The checks of a change's own tests, and reruns of failed gates | [`proof`], [`flaky`] |
//! | Whether a verdict outlasts a move, and conflicts that need no agent | [`same_change`], [`conflicts`] |
//! | What a commit says, and what goes to a forge | [`commit_message`], [`forge`] |
//! | What another agent's review does | [`second_opinion`] |
//! | What keeps a night going, and who is told | [`machine_faults`], [`cron`], [`notification`], [`visits`] |
//! | What an agent is told, may call and may do | [`prompt`], [`tools`], [`permission`] |
//! | The built-in agents, and which profile a run gets | [`agents`] |
//! | How many agents run at once, and budgets | [`limits`] |
//! | What a sandboxed command sees | [`environment`], [`home`], [`secrets`] |
//! | Who needs the PIN | [`access`] |

pub mod acceptance;
pub mod access;
pub mod agents;
pub mod attachments;
mod base_branch;
pub mod board;
pub mod caches;
pub mod checklist;
pub mod checkout;
pub mod commit_message;
pub mod compare;
pub mod conflicts;
pub mod cron;
pub mod environment;
pub mod flaky;
pub mod forge;
pub mod gate_order;
pub mod graph;
mod hash;
pub mod home;
pub mod left_out;
mod lifecycle;
pub mod limits;
pub mod line_edit;
pub mod machine_faults;
pub mod notification;
pub mod outside_paths;
pub mod paths;
pub mod permission;
pub mod plan;
pub mod planner;
pub mod prompt;
pub mod proof;
pub mod remedy;
pub mod risk;
pub mod same_change;
pub mod second_opinion;
pub mod secrets;
pub mod sync;
pub mod task;
#[cfg(test)]
mod testing;
pub mod too_many_files;
pub mod tools;
pub mod visits;
mod word_list;

pub use base_branch::{BaseBranch, PULL_BRANCH_PREFIX};
pub use hash::digest;
pub use task::Task;
