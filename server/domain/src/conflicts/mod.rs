//! The conflicts that can be resolved with no agent.

pub mod changelogs;
pub mod lock_files;
