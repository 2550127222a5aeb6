//! Makes a used worktree as good as a new one, apart from its dependency and build caches.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use domain::{CommitId, caches};
use tokio::fs;

use super::{Repo, Worktree};
use crate::data_dir::write_whole;

/// What git has no track of. A directory that holds nothing tracked is one entry.
pub(crate) struct Leftovers {
    pub caches: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
}

fn paths(listing: &[u8]) -> impl Iterator<Item = PathBuf> {
    let paths = listing.split(|&byte| byte == 0).filter(|path| !path.is_empty());
    paths.map(|path| PathBuf::from(OsStr::from_bytes(path)))
}

async fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).await?,
        Ok(_) => fs::remove_file(path).await?,
        Err(_) => {}
    }
    Ok(())
}

impl Worktree {
    /// Submodules and reftables keep state that only a new worktree is sure to be free of.
    pub fn is_reusable(&self) -> bool {
        self.dir.is_dir() && !["modules", "reftable"].iter().any(|name| self.git_dir.join(name).exists())
    }

    /// Lets go of any branch, so that an idle worktree keeps nobody from checking it out.
    pub fn detach(&self) -> Result<()> {
        write_whole(&self.git_dir.join("HEAD"), &format!("{}\n", self.start))
    }

    /// Returns the caches that it kept. After an error the worktree must be made anew.
    pub async fn reset(&mut self, repo: &Repo, start: &CommitId) -> Result<Vec<PathBuf>> {
        // Whatever else is here, such as a half-done rebase or a sparse checkout, was the last user's.
        for entry in std::fs::read_dir(&self.git_dir)? {
            let path = entry?.path();
            if !["HEAD", "commondir", "gitdir"].iter().any(|name| path.ends_with(name))
                && path != self.own_index()
            {
                remove(&path).await?;
            }
        }
        remove(&self.dir.join(".git")).await?;
        fs::write(self.dir.join(".git"), format!("gitdir: {}\n", self.git_dir.display())).await?;
        let earlier = std::mem::replace(&mut self.start, start.clone());
        self.detach()?;
        self.check_out().await?;
        let changed = async {
            if earlier == *start { Ok(Vec::new()) } else { repo.changed_paths(&earlier, start).await }
        };
        let (Leftovers { caches, others }, nested, changed) =
            tokio::try_join!(self.leftovers(), self.nested_repositories(), changed)?;
        // Git rewrites only the files that changed, so the others would keep their old line endings.
        ensure!(!changed.iter().any(|path| path.ends_with(".gitattributes")), "The attributes differ");
        for path in others.into_iter().chain(nested) {
            remove(&self.dir.join(path.components().as_path())).await?;
        }
        Ok(caches)
    }

    /// Git lists no `.git` among the untracked files.
    async fn nested_repositories(&self) -> Result<Vec<PathBuf>> {
        let listing =
            self.git().args(["ls-tree", "-r", "-d", "-z", "--name-only", &self.start]).bytes().await?;
        Ok(paths(&listing)
            .map(|dir| dir.join(".git"))
            .filter(|path| self.dir.join(path).symlink_metadata().is_ok())
            .collect())
    }

    /// A directory that git does not ignore is no cache, since it would be taken for the next agent's work.
    pub async fn leftovers(&self) -> Result<Leftovers> {
        let mut others = self.untracked(&[], &[]).await?;
        let mut caches: Vec<_> =
            others.extract_if(.., |path| caches::is_cache(&path.to_string_lossy())).collect();
        if !caches.is_empty() {
            let visible = self.untracked(&["--exclude-standard", "--no-empty-directory"], &caches).await?;
            others.extend(caches.extract_if(.., |path| visible.contains(path)));
        }
        Ok(Leftovers { caches, others })
    }

    async fn untracked(&self, options: &[&str], within: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let git = self.indexed().args(["ls-files", "-z", "--others", "--directory"]).args(options);
        let listing = git.args(["--"]).args(within).bytes().await?;
        Ok(paths(&listing).collect())
    }

    pub async fn has_tracked_changes(&self) -> Result<bool> {
        Ok(self
            .indexed()
            .args(["diff", "--quiet", "--no-ext-diff", "--ignore-submodules"])
            .answer()
            .await?
            .is_none())
    }
}
