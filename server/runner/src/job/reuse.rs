//! The settings for keeping a job's worktree, so that a later job can reuse its caches.

use std::time::Duration;

use api::TaskId;
use api::config::Config;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reuse {
    /// How many worktrees the pool may keep.
    pub most: usize,
    /// How long it keeps one that is idle.
    pub retention: Duration,
    /// Tasks that may still be repaired. Their worktrees are reused last, since a repair resumes the agent's
    /// session there.
    pub unfinished: Vec<TaskId>,
}

impl Reuse {
    pub fn up_to(most: u32, config: &Config) -> Self {
        Self {
            most: if config.execution.reuse_worktrees { most as usize } else { 0 },
            retention: domain::limits::worktree_retention(&config.execution),
            unfinished: Vec::new(),
        }
    }
}
