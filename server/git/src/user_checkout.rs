//! The user's own checkout: its branch, its uncommitted files, and fast-forwarding it.

use std::path::Path;

use anyhow::Result;
use api::CommitId;
use domain::checkout::Checkout;

use crate::Repo;
use crate::command::Git;

impl Repo {
    /// `None` on a detached HEAD.
    pub async fn current_branch(&self) -> Result<Option<String>> {
        let head = self.git().args(["symbolic-ref", "--quiet", "HEAD"]).text_if_yes().await?;
        Ok(head.and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned())))
    }

    /// The local branches that are not the engine's, the one with the newest commit first.
    pub async fn user_branches(&self) -> Result<Vec<String>> {
        let list = ["for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", "refs/heads"];
        let names = self.git().args(list).text().await?;
        Ok(names.lines().filter(|name| !name.starts_with("sdlc/")).map(str::to_owned).collect())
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

    /// Fast-forwards the branch that is checked out in `checkout`. The inner error is git's reason for refusing.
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
