//! Every use of the `git` program.
//!
//! [`Repo`] is the user's repository, and [`Worktree`] is a folder in which a job works. Each module adds the
//! methods of one subject to them, and `command` is the only one that starts git.

mod cache;
mod cached_tips;
mod checkout;
mod command;
mod commit_objects;
mod diff;
mod differences;
mod file_system;
mod files;
mod gate_edits;
mod history;
mod ignored;
mod kept_clones;
mod listing;
mod location;
mod merge;
mod mixed_trees;
mod operations;
mod own_git_dir;
mod pack;
mod ref_locks;
pub mod refs;
mod remote;
mod repo;
mod reuse;
mod settings;
mod staging;
mod standing;
#[cfg(test)]
mod standing_test;
mod submodules;
mod tags;
mod task_branches;
mod tip;
mod trees;
mod user;
mod user_checkout;
mod user_commits;
mod worktree;

pub use command::Stopped;
pub use files::PlainFile;
pub use gate_edits::Edits;
pub use merge::Merged;
pub use operations::Operation;
pub use own_git_dir::global_config;
pub use remote::{Hosted, TryLater};
pub use repo::{NotFound, Repo};
pub use reuse::Leftovers;
pub use staging::{Snapshot, Survey};
pub use user::User;
pub use user_commits::CannotSign;
pub use worktree::{Contents, Worktree};
