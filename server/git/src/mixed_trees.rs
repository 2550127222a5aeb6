//! Trees that take some files from one version and the rest from another. No checkout is needed for them.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use api::CommitId;

use crate::command::Git;
use crate::differences;
use crate::differences::Difference;
use crate::files::PlainFile;
use crate::repo::Repo;
use crate::worktree::FULL_CHECKOUT;

impl Repo {
    /// The tree of `commit`, with `paths` as they are in `other`. Those that `other` lacks are left out.
    pub async fn tree_with(
        &self,
        commit: &CommitId,
        other: &str,
        paths: &BTreeSet<String>,
    ) -> Result<String> {
        let mut taken = differences::between(self.git(), commit, other).await?;
        taken.retain(|file| paths.contains(&*file.path.to_string_lossy()));
        let scratch = tempfile::tempdir()?;
        differences::apply(|| self.with_index_in(scratch.path()), commit, &taken).await
    }

    /// The tree of `commit`, with `file` at `path`.
    pub async fn tree_with_file(&self, commit: &CommitId, path: &str, file: PlainFile) -> Result<String> {
        let blob = self.git().args(["hash-object", "-w", "--stdin"]).input(file.content).text().await?;
        let (scratch, changed) =
            (tempfile::tempdir()?, Difference { mode: file.mode, ..Difference::plain_file(path, blob) });
        differences::apply(|| self.with_index_in(scratch.path()), commit, &[changed]).await
    }

    /// The tree of `commit`, with a patch from [`crate::Worktree::patch`] applied.
    pub async fn patched_tree(&self, commit: &CommitId, patch: Vec<u8>) -> Result<String> {
        let scratch = tempfile::tempdir()?;
        let git = || self.with_index_in(scratch.path());
        git().args(["read-tree", commit]).run().await?;
        git().args(["apply", "--cached", "--whitespace=nowarn"]).input(patch).run().await?;
        git().args(["write-tree"]).text().await
    }

    pub(crate) fn with_index_in(&self, folder: &Path) -> Git {
        self.git()
            .env("GIT_INDEX_FILE", folder.join("index"))
            .settings(FULL_CHECKOUT)
            .settings(["core.ignoreCase=false"])
    }
}
