//! Makes a used worktree as good as a new one, apart from its dependency and build caches.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use domain::{CommitId, caches};
use tokio::fs;
use tokio_util::sync::CancellationToken;

use super::Worktree;
use crate::data_dir::write_whole;

/// What git has no track of. A directory that holds nothing tracked is one entry.
pub(crate) struct Leftovers {
    pub caches: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
}

#[derive(Default)]
pub(super) struct Listing {
    untracked: Vec<PathBuf>,
    /// Each `.git` in a tracked directory, which git does not count as untracked.
    nested: Vec<PathBuf>,
    /// The index's entries for `.gitattributes` files.
    pub attributes: String,
}

fn path(name: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(name))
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
    pub async fn reset(&mut self, start: &CommitId, stop: &CancellationToken) -> Result<Vec<PathBuf>> {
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
        self.start = start.clone();
        self.detach()?;
        self.check_out(stop).await?;
        let Listing { untracked, nested, attributes } = self.list().await?;
        // Git rewrites only the files that changed, so the others would keep their old line endings.
        ensure!(attributes == self.attributes, "The attributes differ");
        let Leftovers { caches, others } = self.sort_out(untracked).await?;
        for path in others.into_iter().chain(nested) {
            remove(&self.dir.join(path.components().as_path())).await?;
        }
        Ok(caches)
    }

    pub(super) async fn list(&self) -> Result<Listing> {
        let all = ["ls-files", "-z", "-t", "--stage", "--others", "--directory"];
        let (mut listing, mut dirs) = (Listing::default(), HashSet::new());
        let entries = self.indexed().args(all).bytes().await?;
        for entry in entries.split(|&byte| byte == 0) {
            if let Some(name) = entry.strip_prefix(b"? ") {
                listing.untracked.push(path(name).to_owned());
            } else if let Some(name) = entry.splitn(2, |&byte| byte == b'\t').nth(1) {
                if name.ends_with(b".gitattributes") {
                    listing.attributes += &String::from_utf8_lossy(entry);
                }
                dirs.extend(path(name).parent());
            }
        }
        let dirs: HashSet<_> =
            dirs.into_iter().flat_map(Path::ancestors).filter(|dir| *dir != Path::new("")).collect();
        let nested = dirs.into_iter().map(|dir| dir.join(".git"));
        listing.nested = nested.filter(|path| self.dir.join(path).symlink_metadata().is_ok()).collect();
        Ok(listing)
    }

    pub async fn leftovers(&self) -> Result<Leftovers> {
        self.sort_out(self.list().await?.untracked).await
    }

    /// A directory that git does not ignore is no cache, since it would be taken for the next agent's work.
    async fn sort_out(&self, mut others: Vec<PathBuf>) -> Result<Leftovers> {
        let mut caches: Vec<_> =
            others.extract_if(.., |path| caches::is_cache(&path.to_string_lossy())).collect();
        if !caches.is_empty() {
            let visible = self.unignored(&caches).await?;
            others.extend(caches.extract_if(.., |path| visible.contains(path)));
        }
        Ok(Leftovers { caches, others })
    }

    async fn unignored(&self, within: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let git = self
            .indexed()
            .args(["ls-files", "-z", "--others", "--directory"])
            .args(["--exclude-standard", "--no-empty-directory"]);
        let listing = git.args(["--"]).args(within).bytes().await?;
        Ok(listing.split(|&byte| byte == 0).map(|name| path(name).to_owned()).collect())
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
