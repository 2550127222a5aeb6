//! What a `.taken` file holds after a hand-back, so that a clean-up can tell whether the person has worked on.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use git::{Repo, Worktree};
use serde::{Deserialize, Serialize};

use crate::worktree_paths::taken_file;

#[derive(Serialize, Deserialize)]
pub(super) struct HandedBack {
    worktree: Worktree,
    tree: String,
}

impl HandedBack {
    pub async fn of(worktree: Worktree) -> Result<Self> {
        Ok(Self { tree: worktree.preview_tree().await?, worktree })
    }

    /// `None` unless `dir` was handed back at least `age` ago.
    pub fn read(dir: &Path, age: Duration) -> Option<Self> {
        let file = taken_file(dir);
        let is_old = file.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default() >= age;
        serde_json::from_slice(&fs::read(file).ok()?)
            .ok()
            .filter(|it: &Self| is_old && it.worktree.dir == dir)
    }

    pub async fn is_unchanged(&mut self, repo: &Repo) -> bool {
        self.worktree.attach(repo);
        self.worktree.preview_tree().await.is_ok_and(|tree| tree == self.tree)
    }
}
