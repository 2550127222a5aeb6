//! Turns a worktree's files into a tree, without letting git run in any repository that is nested there.
//! Such a repository's config is the agent's to write, and could name a filter that would run outside the sandbox.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use tokio::fs;

use super::Worktree;

pub(crate) struct Snapshot {
    pub tree: String,
    pub submodules: Vec<PathBuf>,
}

#[derive(Default)]
struct Repositories {
    untracked: Vec<PathBuf>,
    submodules: Vec<PathBuf>,
}

fn has_changed_since(path: &Path, time: SystemTime) -> bool {
    let Ok(found) = path.symlink_metadata() else { return false };
    let mut inside = found.is_dir().then(|| path.read_dir().ok()).flatten().into_iter().flatten().flatten();
    found.modified().is_ok_and(|changed| changed > time)
        || inside.any(|entry| has_changed_since(&entry.path(), time))
}

impl Worktree {
    /// Every file that git does not ignore. A nested repository is taken as plain files: its `.git` moves into
    /// `attic`, where its own history stays.
    pub async fn snapshot(&self, attic: &Path) -> Result<Snapshot> {
        let index = self.own_index();
        fs::remove_file(index.with_extension("lock")).await.ok();
        loop {
            let Repositories { untracked, submodules } = self.repositories(&index).await?;
            if untracked.is_empty() {
                return Ok(Snapshot { tree: self.stage(&index, &submodules).await?, submodules });
            }
            for path in untracked {
                fs::create_dir_all(attic.join(&path)).await?;
                let (from, to) = (self.dir.join(&path).join(".git"), attic.join(&path).join(".git"));
                fs::rename(&from, to).await.with_context(|| format!("Cannot move {}", from.display()))?;
            }
        }
    }

    pub async fn stage_all(&self) -> Result<String> {
        let index = self.own_index();
        self.stage(&index, &self.repositories(&index).await?.submodules).await
    }

    /// Like [`Self::snapshot`], but it changes neither the files nor the index.
    pub async fn glimpse(&self) -> Result<String> {
        let scratch = tempfile::tempdir_in(&self.git_dir)?;
        let index = scratch.path().join("index");
        self.copy_index_to(&index)?;
        let mut opened = Vec::new();
        loop {
            let Repositories { untracked, submodules } = self.repositories(&index).await?;
            // Git refuses some names, and then lists the same directories again.
            if untracked.is_empty() || untracked == opened {
                return self.stage(&index, &submodules).await;
            }
            // Git takes a directory for a plain one if the index has a file in it. Staging drops this one again.
            let record = format!("100644 {}\t", self.start);
            let entry = |dir: &PathBuf| {
                [record.as_bytes(), dir.as_os_str().as_bytes(), b"sdlc-placeholder\0"].concat()
            };
            let git = self.with_index(&index).args(["update-index", "-z", "--index-info"]);
            git.input(Vec::from_iter(untracked.iter().flat_map(entry))).run().await?;
            opened = untracked;
        }
    }

    /// A submodule's files as a tree of this repository, if any is newer than `time`.
    pub async fn edited_submodule(&self, path: &Path, time: SystemTime) -> Result<Option<String>> {
        let dir = self.dir.join(path);
        let is_inside = dir.canonicalize().is_ok_and(|real| real == dir && real.is_dir());
        if !(is_inside && has_changed_since(&dir, time)) {
            return Ok(None);
        }
        let scratch = tempfile::tempdir_in(&self.git_dir)?;
        let inner = Self { dir, ..self.clone() };
        inner.stage(&scratch.path().join("index"), &[]).await.map(Some)
    }

    async fn repositories(&self, index: &Path) -> Result<Repositories> {
        let list = self.with_index(index).args([
            "ls-files",
            "-z",
            "-t",
            "--stage",
            "--others",
            "--exclude-standard",
        ]);
        let mut found = Repositories::default();
        for entry in list.bytes().await?.split(|&byte| byte == 0) {
            // Git lists only a repository as a directory.
            if let Some(path) = entry.strip_prefix(b"? ").filter(|path| path.ends_with(b"/")) {
                found.untracked.push(OsStr::from_bytes(path).into());
            } else if entry.starts_with(b"H 160000 ") {
                let path = entry.splitn(2, |&byte| byte == b'\t').nth(1);
                found.submodules.extend(path.map(|path| OsStr::from_bytes(path).into()));
            }
        }
        Ok(found)
    }

    async fn stage(&self, index: &Path, submodules: &[PathBuf]) -> Result<String> {
        let git = || self.with_index(index);
        let skipped = submodules
            .iter()
            .map(|path| [OsStr::new(":(exclude,literal)"), path.as_os_str()].join(OsStr::new("")));
        let add = git().env("GIT_LITERAL_PATHSPECS", "0").args(["add", "--all", "--sparse", "--"]);
        add.args(skipped).run().await?;
        if !submodules.is_empty() {
            // This reads which commit each is at, and runs nothing there.
            git().args(["update-index", "--remove", "--"]).args(submodules).run().await?;
        }
        git().args(["write-tree"]).text().await
    }
}
