//! A handle on a repository, and how one is found or made.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use crate::cache::Cache;
use crate::command::Git;

/// The engine's folder in the user's git directory.
pub(crate) const OWN_FOLDER: &str = "sdlc";

#[derive(Clone)]
pub struct Repo {
    /// The user's checkout.
    pub root: PathBuf,
    /// The directory that all its worktrees share.
    pub git_dir: PathBuf,
    pub(crate) cache: Arc<Cache>,
}

/// Why [`Repo::discover`] found no repository.
#[derive(Debug)]
pub enum NotFound {
    NoRepository,
    /// Git refuses to work there, as in a bare repository or another user's. Holds git's message.
    Refused(String),
}

impl Repo {
    pub fn new(root: PathBuf, git_dir: PathBuf) -> Self {
        Self { root, git_dir, cache: Arc::default() }
    }

    /// The repository that holds `dir`, or git's reason for finding none.
    pub async fn discover(dir: &Path) -> Result<Result<Self, NotFound>> {
        let find = |what| Git::new(dir).args(["rev-parse", "--path-format=absolute", what]);
        let root = find("--show-toplevel").output().await?;
        if !root.status.success() {
            let reason = String::from_utf8_lossy(&root.stderr).trim().to_owned();
            // Git exits with 128 for every refusal, so only its untranslated message tells them apart.
            let is_outside = reason.contains("not a git repository");
            return Ok(Err(if is_outside { NotFound::NoRepository } else { NotFound::Refused(reason) }));
        }
        let root = PathBuf::from(String::from_utf8(root.stdout)?.trim_end_matches('\n'));
        let git_dir = PathBuf::from(find("--git-common-dir").text().await?);
        Ok(Ok(Self::new(root.canonicalize()?, git_dir.canonicalize()?)))
    }

    /// Makes a repository in `dir`, with `files` as the first commit of `main`.
    pub async fn init_with_commit(dir: &Path, files: &[&str]) -> Result<()> {
        Git::new(dir).args(["init", "--quiet", "--initial-branch=main"]).run().await?;
        Git::new(dir).args(["update-index", "--add", "--"]).args(files).run().await?;
        Git::new(dir).args(["commit", "--quiet", "--allow-empty", "--message=Start the project"]).run().await
    }

    pub(crate) fn git(&self) -> Git {
        Git::new(&self.root)
    }

    /// Such as `2.47.3`.
    pub async fn git_version() -> Result<String> {
        let output = Git::new(Path::new("/")).args(["version"]).text().await?;
        Ok(output.split(' ').nth(2).unwrap_or_default().to_owned())
    }
}
