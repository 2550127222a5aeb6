//! A worktree: the files of one commit, in a folder outside the user's checkout.
//!
//! The engine reads and writes them with the user's repository as the git directory and an index of its own, so
//! filters, their keys and line endings work as in the user's checkout. Agents and gates find another git
//! directory in the folder (see `own_git_dir`), whose settings the engine never reads.

use std::path::{Path, PathBuf};

use anyhow::Result;
use api::CommitId;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tokio::fs;

use crate::Repo;
use crate::command::Git;
use crate::file_system::FileSystem;
use crate::listing::{Listing, paths};
use crate::repo::OWN_FOLDER;

/// Gates must see the whole tree, whatever part of it the user has checked out.
pub(crate) const FULL_CHECKOUT: [&str; 3] =
    ["core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Worktree {
    pub dir: PathBuf,
    /// The git directory that commands run in `dir` use.
    pub(crate) git_dir: PathBuf,
    pub start: CommitId,
    /// The `.gitattributes` under which its files were written.
    #[serde(default)]
    pub(crate) attributes: String,
    /// Paths that services have written, which are never staged.
    #[serde(default)]
    pub skipped: Vec<PathBuf>,
    #[serde(default)]
    pub(crate) file_system: FileSystem,
    /// Those that were checked out from a clone on this machine, and so can be reset in turn.
    #[serde(default)]
    pub(crate) submodules: Vec<Worktree>,
    /// The user's git directory. This and `private_dir` are not stored, since the repository may move. See
    /// [`Self::attach`].
    #[serde(skip)]
    pub(crate) repo_dir: PathBuf,
    /// Holds the engine's index.
    #[serde(skip)]
    pub(crate) private_dir: PathBuf,
}

/// What a checkout holds apart from regular files.
#[derive(Default)]
pub struct Contents {
    pub symlinks: Vec<PathBuf>,
    pub has_submodules: bool,
    /// A sentence for each submodule or LFS file that could not be fetched.
    pub missing_parts: Vec<String>,
}

impl Repo {
    /// The folder for a worktree's index. It is in the user's git directory, so that an agent cannot write it,
    /// and so that work can be saved when the worktrees' disk is full.
    pub(crate) fn private_dir(&self, worktree: &Path) -> PathBuf {
        self.git_dir.join(OWN_FOLDER).join(&domain::digest(worktree.as_os_str().as_encoded_bytes())[..16])
    }
}

/// Removes a file, a link or a folder, if there is one.
pub(crate) async fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).await?,
        Ok(_) => fs::remove_file(path).await?,
        Err(_) => {}
    }
    Ok(())
}

impl Worktree {
    /// Sets the fields that are not stored, after the worktree was read from a file.
    pub fn attach(&mut self, repo: &Repo) {
        self.repo_dir.clone_from(&repo.git_dir);
        self.private_dir = if self.is_linked() { self.git_dir.clone() } else { repo.private_dir(&self.dir) };
    }

    /// Whether an earlier release made it with `git worktree add`. Its work can be saved, but it is not reused.
    pub fn is_linked(&self) -> bool {
        !self.git_dir.starts_with(&self.dir)
    }

    pub(crate) fn git(&self) -> Git {
        Git::new(&self.dir).env("GIT_DIR", &self.repo_dir).env("GIT_WORK_TREE", &self.dir)
    }

    pub(crate) fn own_index(&self) -> PathBuf {
        self.private_dir.join("sdlc-index")
    }

    pub(crate) fn with_index(&self, index: &Path) -> Git {
        self.git().env("GIT_INDEX_FILE", index).settings(FULL_CHECKOUT).settings(self.file_system.settings())
    }

    pub(crate) fn indexed(&self) -> Git {
        self.with_index(&self.own_index())
    }

    pub(crate) fn scratch_dir(&self) -> Result<TempDir> {
        Ok(tempfile::tempdir_in(&self.private_dir)?)
    }

    /// Keeps the index's modification time. Git rechecks files that are as new as the index, so a newer copy
    /// could hide an edit.
    pub(crate) fn copy_index_to(&self, copy: &Path) -> Result<()> {
        std::fs::copy(self.own_index(), copy)?;
        let written = self.own_index().metadata()?.modified()?;
        Ok(std::fs::File::options().write(true).open(copy)?.set_modified(written)?)
    }

    /// Ignored files count as untracked, and a folder that holds nothing tracked is one entry.
    pub(crate) async fn list(&self) -> Result<Listing> {
        Listing::read(self.indexed(), &["--directory"]).await
    }

    /// The untracked paths that git does not ignore. A folder that holds nothing tracked is one entry.
    pub async fn unignored(&self, within: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let list =
            ["ls-files", "-z", "--others", "--directory", "--exclude-standard", "--no-empty-directory", "--"];
        Ok(paths(&self.indexed().args(list).args(within).bytes().await?))
    }

    /// Whether git would ignore these folders, and tracks nothing in them. They need not exist.
    pub async fn ignores_all(&self, folders: &[PathBuf]) -> Result<bool> {
        let names =
            Vec::from_iter(folders.iter().flat_map(|it| [it.as_os_str().as_encoded_bytes(), b"\0"].concat()));
        let check = self.indexed().env("GIT_LITERAL_PATHSPECS", "0").args(["check-ignore", "-z", "--stdin"]);
        let (ignored, tracked) = tokio::try_join!(
            check.input(names).yes_or_no(),
            self.indexed().args(["ls-files", "-z", "--"]).args(folders).bytes()
        )?;
        Ok(paths(&ignored.1).len() == folders.len() && tracked.is_empty())
    }

    /// Whether `path` is reached through a symbolic link, which could lead out of the worktree.
    pub fn is_behind_link(&self, path: &Path) -> bool {
        path.ancestors().any(|part| part != Path::new("") && self.dir.join(part).is_symlink())
    }
}
