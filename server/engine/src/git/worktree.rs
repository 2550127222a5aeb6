//! A worktree: the files of one commit, in a folder outside the user's checkout.
//!
//! The engine reads and writes them with the user's repository as the git directory, so filters, their keys and
//! line endings work as in the checkout. It uses an index of its own for that. Whoever works in the folder finds
//! another git directory there (see [`super::own_git_dir`]), whose settings the engine never obeys.

use std::path::{Path, PathBuf};

use anyhow::Result;
use domain::CommitId;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tokio::fs;
use tokio_util::sync::CancellationToken;

use super::listing::Listing;
use super::{Git, OWN_FOLDER, Repo};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Worktree {
    pub dir: PathBuf,
    /// The git directory that commands run in `dir` use.
    pub(super) git_dir: PathBuf,
    pub start: CommitId,
    /// The `.gitattributes` under which its files were written.
    #[serde(default)]
    pub(super) attributes: String,
    /// What services keep here, which is never staged.
    #[serde(default)]
    pub skipped: Vec<PathBuf>,
    /// The user's git directory. These two are not stored, since the repository may move. See [`Self::attach`].
    #[serde(skip)]
    pub(super) repo_dir: PathBuf,
    /// Holds the engine's index.
    #[serde(skip)]
    pub(super) private_dir: PathBuf,
}

/// What a checkout found beside plain files.
#[derive(Default)]
pub(crate) struct Contents {
    pub symlinks: Vec<PathBuf>,
    pub has_submodules: bool,
    /// A sentence for each submodule or large file that could not be had.
    pub gaps: Vec<String>,
}

impl Repo {
    pub async fn add_worktree(
        &self,
        dir: &Path,
        start: &CommitId,
        stop: &CancellationToken,
    ) -> Result<(Worktree, Contents)> {
        self.fill(dir, self.private_dir(dir), start, stop).await
    }

    pub(super) async fn fill(
        &self,
        dir: &Path,
        private_dir: PathBuf,
        start: &CommitId,
        stop: &CancellationToken,
    ) -> Result<(Worktree, Contents)> {
        // Making the folders below must not bring back a part of a repository that has gone.
        anyhow::ensure!(self.git_dir.is_dir(), "{} no longer exists", self.git_dir.display());
        fs::create_dir_all(dir).await?;
        fs::create_dir_all(&private_dir).await?;
        let mut worktree = Worktree {
            dir: dir.to_owned(),
            git_dir: dir.join(".git"),
            private_dir,
            start: start.clone(),
            attributes: String::new(),
            skipped: Vec::new(),
            repo_dir: self.git_dir.clone(),
        };
        let listing = worktree.check_out(self, stop).await?;
        worktree.attributes.clone_from(&listing.attributes);
        let contents = worktree.check_out_submodules(self, listing, stop).await?;
        Ok((worktree, contents))
    }

    /// In the user's git directory, so that an agent cannot write it, and so that work can be saved from a disk
    /// that is full.
    fn private_dir(&self, worktree: &Path) -> PathBuf {
        self.git_dir.join(OWN_FOLDER).join(&crate::digest(worktree.as_os_str().as_encoded_bytes())[..16])
    }

    pub async fn remove_worktree(&self, dir: &Path) {
        for dir in [dir.to_owned(), self.private_dir(dir)] {
            if let Err(error) = remove(&dir).await {
                tracing::warn!("Cannot remove {}: {error}", dir.display());
            }
        }
    }

    /// The linked worktrees in `parent`, which earlier releases made, whether or not their folders still exist.
    pub async fn linked_worktrees_in(&self, parent: &Path) -> Result<Vec<PathBuf>> {
        let listing = self.git().args(["worktree", "list", "--porcelain", "-z"]).text().await?;
        let dirs = listing.split('\0').filter_map(|field| field.strip_prefix("worktree ")).map(PathBuf::from);
        Ok(dirs.filter(|dir| dir.parent() == Some(parent)).collect())
    }

    /// `git worktree prune` is not used, since it would also forget the user's worktrees on unmounted disks.
    pub async fn forget_linked_worktree(&self, dir: &Path) -> Result<()> {
        self.git().args(["worktree", "remove", "--force", "--force"]).args([dir]).run().await
    }
}

/// Removes a file, a link or a folder, if there is one.
pub(super) async fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).await?,
        Ok(_) => fs::remove_file(path).await?,
        Err(_) => {}
    }
    Ok(())
}

impl Worktree {
    /// Completes a worktree that was read from a record.
    pub fn attach(&mut self, repo: &Repo) {
        self.repo_dir.clone_from(&repo.git_dir);
        self.private_dir = if self.is_linked() { self.git_dir.clone() } else { repo.private_dir(&self.dir) };
    }

    /// An earlier release made it with `git worktree add`. Its work can be saved, but it is not used again.
    pub fn is_linked(&self) -> bool {
        !self.git_dir.starts_with(&self.dir)
    }

    pub(super) fn git(&self) -> Git {
        Git::new(&self.dir).env("GIT_DIR", &self.repo_dir).env("GIT_WORK_TREE", &self.dir)
    }

    pub(super) fn own_index(&self) -> PathBuf {
        self.private_dir.join("sdlc-index")
    }

    /// Gates must see the whole tree, whatever part of it the user has checked out.
    pub(super) fn with_index(&self, index: &Path) -> Git {
        const WHOLE: [&str; 3] = ["core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false"];
        self.git().env("GIT_INDEX_FILE", index).settings(WHOLE)
    }

    pub(super) fn indexed(&self) -> Git {
        self.with_index(&self.own_index())
    }

    pub(super) fn scratch_dir(&self) -> Result<TempDir> {
        Ok(tempfile::tempdir_in(&self.private_dir)?)
    }

    /// Writes the files of `start`, and a new git directory. A filter may download large files, so it can be stopped.
    pub(super) async fn check_out(&self, repo: &Repo, stop: &CancellationToken) -> Result<Listing> {
        // First, since a filter may look for its key under `.git`.
        self.make_own_git_dir(repo).await?;
        let read = async {
            let read = ["read-tree", "--reset", "-u", "--no-recurse-submodules", &self.start];
            // What Git LFS cannot download, the user's checkout lacks too, and the project may do without it.
            let git = self.indexed().env("GIT_LFS_SKIP_DOWNLOAD_ERRORS", "1");
            let said = git.args(read).run_until(stop).await?;
            self.copy_index_to(&self.git_dir.join("index"))?;
            let lost = said.lines().find(|line| line.starts_with("Error downloading object"));
            let gap = |line| {
                format!("Some files are only pointers here. Try `git lfs pull` in your checkout.\n{line}")
            };
            anyhow::Ok(Listing { gaps: Vec::from_iter(lost.map(gap)), ..self.list().await? })
        };
        let (listing, refs, settings) =
            tokio::join!(read, self.copy_refs(repo), self.include_conditional_settings(repo));
        refs.and(settings).and(listing)
    }

    /// Git trusts an entry's file times unless the index is as old as they are, so a copy must be no newer.
    pub(super) fn copy_index_to(&self, copy: &Path) -> Result<()> {
        std::fs::copy(self.own_index(), copy)?;
        let written = self.own_index().metadata()?.modified()?;
        Ok(std::fs::File::options().write(true).open(copy)?.set_modified(written)?)
    }

    /// Makes `start` the starting commit. Untracked files, such as installed dependencies, stay.
    pub async fn move_to(&mut self, repo: &Repo, start: &CommitId, stop: &CancellationToken) -> Result<()> {
        self.start = start.clone();
        let listing = self.check_out(repo, stop).await?;
        // The commit may name one that cannot be had, and an agent must be able to start in order to mend that.
        self.check_out_submodules(repo, listing, stop).await.ok();
        Ok(())
    }

    /// Whether `path` is reached through a symbolic link, which could lead out of the worktree.
    pub fn is_behind_link(&self, path: &Path) -> bool {
        path.ancestors().any(|part| part != Path::new("") && self.dir.join(part).is_symlink())
    }
}
