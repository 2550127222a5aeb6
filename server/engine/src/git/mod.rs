//! Every use of the `git` program.

mod command;
mod diff;
mod history;
mod ignored;
mod listing;
mod location;
mod own_git_dir;
#[cfg(feature = "temporal")]
mod pack;
pub(crate) mod refs;
mod remote;
mod reuse;
mod staging;
mod submodules;
mod trees;
mod watched;
mod worktree;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use domain::checkout::Checkout;
use domain::{CommitId, neighbours};

pub(crate) use command::Git;
pub(crate) use remote::Credential;
pub(crate) use worktree::{Contents, Worktree};

/// The engine's folder in the user's git directory.
const OWN_FOLDER: &str = "sdlc";

#[derive(Clone)]
pub(crate) struct Repo {
    /// The user's checkout.
    pub root: PathBuf,
    /// The directory that all its worktrees share.
    pub git_dir: PathBuf,
    watched: Arc<std::sync::Mutex<watched::Watched>>,
    /// Of commits that were made or asked about lately.
    trees: Arc<std::sync::Mutex<HashMap<CommitId, String>>>,
    /// A change is listed when its run ends, and again at once to be judged.
    last_listing: Arc<std::sync::Mutex<Option<diff::Listing>>>,
}

impl Repo {
    pub fn new(root: PathBuf, git_dir: PathBuf) -> Self {
        Self { root, git_dir, watched: Arc::default(), trees: Arc::default(), last_listing: Arc::default() }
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

    pub async fn subject(&self, commit: &CommitId) -> Result<String> {
        self.git().args(["log", "-1", "--no-show-signature", "--format=%s", commit, "--"]).text().await
    }

    /// How the user's checkout differs from `start`.
    pub async fn checkout_beside(&self, start: &CommitId) -> Result<Checkout> {
        let status =
            self.git().args(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"]);
        let beyond = self.git().args(["rev-list", "-1", "HEAD", "--not", start, "--"]);
        let (branch, status, beyond) = tokio::join!(self.current_branch(), status.text(), beyond.text());
        let status = status?;
        let paths = status.split_terminator('\0').filter_map(|entry| entry.get(3..));
        Ok(Checkout {
            branch: branch?,
            is_ahead: beyond.is_ok_and(|commit| !commit.is_empty()),
            uncommitted: paths.filter(|path| !path.starts_with(".sdlc/")).map(str::to_owned).collect(),
        })
    }

    /// Each path with a `../` that the commit's manifests hold, after the file that holds it.
    pub async fn relative_paths(&self, commit: &CommitId) -> Result<Vec<(String, String)>> {
        let git = self.git().env("GIT_LITERAL_PATHSPECS", "0");
        let options = ["-zIoE", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules"];
        let search = git.args(["grep"]).args(options).args([neighbours::PATTERN, commit, "--"]);
        let found = search.args(neighbours::SEARCHED.map(|glob| format!(":(glob){glob}"))).answer().await?;
        let entry = |line: &str| {
            let (file, path) = line.split_once(':')?.1.split_once('\0')?;
            Some((file.to_owned(), path.to_owned()))
        };
        Ok(found.unwrap_or_default().lines().filter_map(entry).collect())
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
