//! Every use of the `git` program.

mod command;
mod diff;
mod history;
#[cfg(feature = "temporal")]
mod pack;
pub(crate) mod refs;
mod remote;
mod reuse;
mod staging;
mod watched;
mod worktree;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use domain::CommitId;
use domain::api::StartingPoint;
use tokio::sync::Mutex;

pub(crate) use command::Git;
pub(crate) use remote::Credential;
pub(crate) use worktree::Worktree;

#[derive(Clone)]
pub(crate) struct Repo {
    /// The user's checkout.
    pub root: PathBuf,
    /// The directory that all its worktrees share.
    pub git_dir: PathBuf,
    /// Git fails when it lists worktrees while another is half made, so those commands take turns.
    worktree_list: Arc<Mutex<()>>,
    watched: Arc<std::sync::Mutex<watched::Watched>>,
    /// Of commits that were made or asked about lately.
    trees: Arc<std::sync::Mutex<HashMap<CommitId, String>>>,
    /// A change is listed when its run ends, and again at once to be judged.
    last_listing: Arc<std::sync::Mutex<Option<diff::Listing>>>,
}

impl Repo {
    pub fn new(root: PathBuf, git_dir: PathBuf) -> Self {
        Self {
            root,
            git_dir,
            worktree_list: Arc::default(),
            watched: Arc::default(),
            trees: Arc::default(),
            last_listing: Arc::default(),
        }
    }

    /// The repository that holds `dir`, or git's reason for finding none.
    pub async fn discover(dir: &Path) -> Result<Result<Self, String>> {
        let find = |what| Git::new(dir).args(["rev-parse", "--path-format=absolute", what]);
        let root = find("--show-toplevel").output().await?;
        if !root.status.success() {
            return Ok(Err(String::from_utf8_lossy(&root.stderr).trim().to_owned()));
        }
        let root = PathBuf::from(String::from_utf8(root.stdout)?.trim_end_matches('\n'));
        let git_dir = PathBuf::from(find("--git-common-dir").text().await?);
        Ok(Ok(Self::new(root.canonicalize()?, git_dir.canonicalize()?)))
    }

    fn git(&self) -> Git {
        Git::new(&self.root)
    }

    /// Such as `2.47.3`.
    pub async fn git_version() -> Result<String> {
        let said = Git::new(Path::new("/")).args(["version"]).text().await?;
        Ok(said.split(' ').nth(2).unwrap_or_default().to_owned())
    }

    /// `None` on a detached HEAD.
    pub async fn current_branch(&self) -> Result<Option<String>> {
        let head = self.git().args(["symbolic-ref", "--quiet", "HEAD"]).answer().await?;
        Ok(head.and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned())))
    }

    pub async fn starting_point(&self, commit: CommitId) -> Result<StartingPoint> {
        let subject = self
            .git()
            .args(["log", "-1", "--no-show-signature", "--format=%s", &commit, "--"])
            .text()
            .await?;
        let status = self.git().args(["status", "--porcelain", "-z", "--no-renames"]).text().await?;
        let paths = status.split_terminator('\0').filter_map(|entry| entry.get(3..));
        Ok(StartingPoint {
            commit,
            subject,
            uncommitted: paths.filter(|path| !path.starts_with(".sdlc/")).count(),
        })
    }

    pub async fn paths(&self, commit: &CommitId) -> Result<Vec<String>> {
        let listing = self.git().args(["ls-tree", "-r", "-z", "--name-only", commit]).text().await?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }

    /// Empty when the commit has no such file.
    pub async fn file_text(&self, commit: &CommitId, path: &str) -> Result<String> {
        let output = self.git().args(["cat-file", "blob", &format!("{commit}:{path}")]).output().await?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Moves the branch that is checked out in `checkout`, or gives git's reason for not doing so.
    pub async fn fast_forward(checkout: &Path, to: &CommitId) -> Result<Result<(), String>> {
        let options =
            ["--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", "--no-squash"];
        let output =
            Git::new(checkout).args(["merge", "--quiet"]).args(options).args([&**to]).output().await?;
        Ok(if output.status.success() {
            Ok(())
        } else {
            Err(String::from_utf8_lossy(&output.stderr).into_owned())
        })
    }
}
