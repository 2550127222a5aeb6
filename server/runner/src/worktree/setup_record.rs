//! What a worktree's caches were made from, which decides whether the next job can skip setup.

use std::path::PathBuf;

use api::CommitId;
use domain::{caches, digest};
use git::Repo;
use serde::{Deserialize, Serialize};

use crate::copy_files;
use crate::job::Preparation;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SetupRecord {
    /// A hash of the setup commands, and of the variables and copied files that they were given.
    #[serde(rename = "terms")]
    inputs_hash: String,
    /// Setup ran on the first. The others are agents' commits, whose dependencies those agents may have installed.
    pub commits: Vec<CommitId>,
    pub caches: Vec<PathBuf>,
}

impl SetupRecord {
    pub fn new(repo: &Repo, preparation: &Preparation, commit: &CommitId, caches: Vec<PathBuf>) -> Self {
        Self { inputs_hash: inputs_hash(repo, preparation), commits: vec![commit.clone()], caches }
    }

    pub fn has_inputs_of(&self, repo: &Repo, preparation: &Preparation) -> bool {
        self.inputs_hash == inputs_hash(repo, preparation)
    }

    /// A record for `commit`, if the caches that `earlier` describes are what setup would make for it.
    pub async fn still_valid(
        earlier: Option<Self>,
        repo: &Repo,
        preparation: &Preparation,
        commit: &CommitId,
    ) -> Option<Self> {
        let current = Self::new(repo, preparation, commit, Vec::new());
        let (installs, _) = preparation.split_setup();
        if installs.is_empty() {
            return Some(current);
        }
        let earlier = earlier.filter(|earlier| earlier.inputs_hash == current.inputs_hash)?;
        for seen in earlier.commits.iter().filter(|&seen| seen != commit) {
            let changed = repo.changed_paths(seen, commit).await.ok()?;
            if changed.iter().any(|path| caches::is_setup_input(path, installs)) {
                return None;
            }
        }
        Some(Self { caches: earlier.caches, ..current })
    }
}

fn inputs_hash(repo: &Repo, preparation: &Preparation) -> String {
    let Preparation { copy_files, pass_env, .. } = preparation;
    let mut given = copy_files::fingerprints(&repo.root, copy_files);
    given.extend(pass_env.iter().map(|name| std::env::var(name).ok()));
    digest(serde_json::json!([preparation.split_setup().0, pass_env, given]).to_string())
}
