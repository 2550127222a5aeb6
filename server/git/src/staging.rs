//! Turns a worktree's files into a tree, without running git in any repository that is nested there. An agent can
//! write such a repository's config, and name a filter that would run outside the sandbox.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use api::CommitId;
use tokio::fs;

use crate::Worktree;
use crate::command::Git;
use crate::listing::Listing;

pub struct Snapshot {
    pub tree: String,
    /// Each submodule's path, and the commit that `tree` records for it.
    pub submodules: Vec<(PathBuf, CommitId)>,
}

struct Repositories {
    untracked: Vec<PathBuf>,
    submodules: Vec<PathBuf>,
}

impl Worktree {
    /// Stages every file that git does not ignore. A nested repository is staged as plain files, and its `.git`
    /// moves into `moved_to`, which keeps its history.
    pub async fn snapshot(&self, moved_to: &Path) -> Result<Snapshot> {
        let index = self.own_index();
        fs::remove_file(index.with_extension("lock")).await.ok();
        loop {
            let Repositories { untracked, submodules } = self.repositories(&index).await?;
            if untracked.is_empty() {
                let tree = self.stage(&index, &submodules).await?;
                let submodules =
                    if submodules.is_empty() { Vec::new() } else { self.list().await?.submodules };
                return Ok(Snapshot { tree, submodules });
            }
            for path in untracked {
                fs::create_dir_all(moved_to.join(&path)).await?;
                let (from, to) = (self.dir.join(&path).join(".git"), moved_to.join(&path).join(".git"));
                move_across_disks(&from, &to)
                    .await
                    .with_context(|| format!("Cannot move {}", from.display()))?;
            }
        }
    }

    pub async fn stage_all(&self) -> Result<String> {
        let index = self.own_index();
        self.stage(&index, &self.repositories(&index).await?.submodules).await
    }

    /// Like [`Self::snapshot`], but it changes neither the files nor the index.
    pub async fn preview_tree(&self) -> Result<String> {
        let scratch = self.scratch_dir()?;
        let index = scratch.path().join("index");
        self.copy_index_to(&index)?;
        let mut opened = Vec::new();
        loop {
            let Repositories { untracked, submodules } = self.repositories(&index).await?;
            // Git refuses some names, and then lists the same directories again.
            if untracked.is_empty() || untracked == opened {
                return self.stage(&index, &submodules).await;
            }
            // Git treats a nested repository as a plain directory once the index has a file in it. Staging
            // removes this placeholder again.
            let record = format!("100644 {}\t", self.start);
            let entry = |dir: &PathBuf| {
                [record.as_bytes(), dir.as_os_str().as_bytes(), b"sdlc-placeholder\0"].concat()
            };
            let git = self.with_index(&index).args(["update-index", "-z", "--index-info"]);
            git.input(Vec::from_iter(untracked.iter().flat_map(entry))).run().await?;
            opened = untracked;
        }
    }

    async fn repositories(&self, index: &Path) -> Result<Repositories> {
        let listing = Listing::read(self.with_index(index), &["--exclude-standard"]).await?;
        let mut submodules = Vec::from_iter(listing.submodules.into_iter().map(|(path, _)| path));
        let mut untracked = listing.untracked;
        // Without `--directory`, git lists a directory only if it is a repository.
        untracked.retain(|path| path.as_os_str().as_bytes().ends_with(b"/"));
        untracked.retain(|path| !self.skipped.iter().any(|skipped| path.starts_with(skipped)));
        if !untracked.is_empty() {
            let declared = self.declared_submodules().await;
            let added =
                untracked.extract_if(.., |path| declared.contains(path) && !self.has_own_commits(path));
            submodules.extend(added.map(|path| path.components().collect::<PathBuf>()));
        }
        Ok(Repositories { untracked, submodules })
    }

    async fn stage(&self, index: &Path, submodules: &[PathBuf]) -> Result<String> {
        let git = || self.with_index(index);
        self.add_all(git(), submodules).await?;
        let pointer_only = Vec::from_iter(submodules.iter().filter(|path| !self.has_own_commits(path)));
        if !pointer_only.is_empty() {
            // This only reads each submodule's HEAD, and runs nothing inside it.
            git().args(["update-index", "--add", "--remove", "--"]).args(pointer_only).run().await?;
        }
        git().args(["write-tree"]).text().await
    }

    pub(crate) async fn add_all(&self, git: Git, submodules: &[PathBuf]) -> Result<()> {
        // A submodule that was replaced by a file is staged as that file.
        let submodules = submodules.iter().filter(|path| self.dir.join(path).is_dir());
        let add = git.env("GIT_LITERAL_PATHSPECS", "0").args(["add", "--all", "--"]);
        add.args(submodules.chain(&self.skipped).flat_map(|path| exclusions(path))).run().await
    }
}

/// Pathspecs that leave out `path`. They are globs with each character escaped, since `git add` fails on a literal
/// one that lies in an ignored folder.
fn exclusions(path: &Path) -> [OsString; 2] {
    let escape = |&byte: &u8| if byte == b'/' { vec![byte] } else { vec![b'\\', byte] };
    let glob = Vec::from_iter(path.components().as_path().as_os_str().as_bytes().iter().flat_map(escape));
    ["", "/**"].map(|inside| OsString::from_vec([b":(exclude,glob)", &glob[..], inside.as_bytes()].concat()))
}

/// Worktrees and run folders need not be on one file system.
async fn move_across_disks(from: &Path, to: &Path) -> Result<()> {
    let moved = tokio::process::Command::new("mv").arg("--").args([from, to]).output().await?;
    anyhow::ensure!(moved.status.success(), "{}", String::from_utf8_lossy(&moved.stderr).trim());
    Ok(())
}
