//! Turns a worktree's files into a tree, without running git in any repository that is nested there. An agent can
//! write such a repository's config, and name a filter that would run outside the sandbox.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use anyhow::Result;
use api::CommitId;
use domain::too_many_files::crowded_folders;
use tokio::fs;

use crate::Worktree;
use crate::command::Git;
use crate::listing::Listing;

/// Keeps a command line well under the system's limit.
const MAX_MOVED_AT_ONCE: usize = 2_000;

pub struct Snapshot {
    pub tree: String,
    /// Each submodule's path, and the commit that `tree` records for it.
    pub submodules: Vec<(PathBuf, CommitId)>,
    /// The folders whose new files `tree` lacks, because they are too many.
    pub crowded: Vec<String>,
}

/// The folders that cannot be staged like any other.
struct SpecialFolders {
    repositories: Vec<PathBuf>,
    submodules: Vec<PathBuf>,
    crowded: Vec<String>,
}

/// What a worktree holds besides its tracked files.
pub struct Survey {
    pub ignored: Vec<PathBuf>,
    special: SpecialFolders,
}

impl Worktree {
    /// Call this once no job works here any more, since it clears the lock on the index.
    pub async fn survey(&self) -> Result<Survey> {
        let index = self.own_index();
        std::fs::remove_file(index.with_extension("lock")).ok();
        let (ignored, special) = tokio::try_join!(self.ignored(), self.special_folders(&index))?;
        Ok(Survey { ignored, special })
    }

    /// Stages every file that git does not ignore. A nested repository is staged as plain files, and its `.git`
    /// moves into `moved_to`, which keeps its history.
    pub async fn snapshot(&self, Survey { mut special, .. }: Survey, moved_to: &Path) -> Result<Snapshot> {
        let index = self.own_index();
        loop {
            if special.repositories.is_empty() {
                let tree = self.stage(&index, &special).await?;
                let submodules =
                    if special.submodules.is_empty() { Vec::new() } else { self.list().await?.submodules };
                return Ok(Snapshot { tree, submodules, crowded: special.crowded });
            }
            for path in special.repositories {
                move_into(&moved_to.join(&path), &[self.dir.join(&path).join(".git")]).await?;
            }
            special = self.special_folders(&index).await?;
        }
    }

    /// Returns the tree, and the folders that it leaves out as in [`Snapshot::crowded`].
    pub async fn stage_all(&self) -> Result<(String, Vec<String>)> {
        let index = self.own_index();
        let special = self.special_folders(&index).await?;
        Ok((self.stage(&index, &special).await?, special.crowded))
    }

    /// Moves what is not staged of `folder` to the same path under `destination`.
    pub async fn move_out(&self, folder: &str, destination: &Path) -> Result<()> {
        let within = Vec::from_iter((!folder.is_empty()).then(|| PathBuf::from(folder)));
        let entries = self.unignored(&within).await?;
        for siblings in
            entries.chunk_by(|a, b| a.parent() == b.parent()).flat_map(|all| all.chunks(MAX_MOVED_AT_ONCE))
        {
            let paths =
                Vec::from_iter(siblings.iter().map(|path| self.dir.join(path.components().as_path())));
            move_into(&destination.join(siblings[0].parent().unwrap_or(Path::new(""))), &paths).await?;
        }
        Ok(())
    }

    /// Like [`Self::snapshot`], but it changes neither the files nor the index.
    pub async fn preview_tree(&self) -> Result<String> {
        let scratch = self.scratch_dir()?;
        let index = scratch.path().join("index");
        self.copy_index_to(&index)?;
        let mut opened = Vec::new();
        loop {
            let special = self.special_folders(&index).await?;
            // Git refuses some names, and then lists the same directories again.
            if special.repositories.is_empty() || special.repositories == opened {
                return self.stage(&index, &special).await;
            }
            // Git treats a nested repository as a plain directory once the index has a file in it. Staging
            // removes this placeholder again.
            let record = format!("100644 {}\t", self.start);
            let entry = |dir: &PathBuf| {
                [record.as_bytes(), dir.as_os_str().as_bytes(), b"sdlc-placeholder\0"].concat()
            };
            let git = self.with_index(&index).args(["update-index", "-z", "--index-info"]);
            git.input(Vec::from_iter(special.repositories.iter().flat_map(entry))).run().await?;
            opened = special.repositories;
        }
    }

    async fn special_folders(&self, index: &Path) -> Result<SpecialFolders> {
        let listing = Listing::read(self.with_index(index), &["--exclude-standard"]).await?;
        let mut submodules = Vec::from_iter(listing.submodules.into_iter().map(|(path, _)| path));
        let mut untracked = listing.untracked;
        untracked.retain(|path| !self.skipped.iter().any(|skipped| path.starts_with(skipped)));
        let crowded = crowded_folders(untracked.iter().filter_map(|path| path.to_str()).collect());
        // Without `--directory`, git lists a directory only if it is a repository.
        untracked.retain(|path| path.as_os_str().as_bytes().ends_with(b"/"));
        untracked.retain(|path| !crowded.iter().any(|folder| path.starts_with(folder)));
        if !untracked.is_empty() {
            let declared = self.declared_submodules().await;
            let added =
                untracked.extract_if(.., |path| declared.contains(path) && !self.has_own_commits(path));
            submodules.extend(added.map(|path| path.components().collect::<PathBuf>()));
        }
        Ok(SpecialFolders { repositories: untracked, submodules, crowded })
    }

    async fn stage(
        &self,
        index: &Path,
        SpecialFolders { submodules, crowded, .. }: &SpecialFolders,
    ) -> Result<String> {
        let git = || self.with_index(index);
        if !crowded.is_empty() {
            self.add(git(), "--update", submodules).await?;
        }
        if !crowded.iter().any(String::is_empty) {
            let left_out =
                Vec::from_iter(submodules.iter().cloned().chain(crowded.iter().map(PathBuf::from)));
            self.add_all(git(), &left_out).await?;
        }
        let pointer_only = Vec::from_iter(submodules.iter().filter(|path| !self.has_own_commits(path)));
        if !pointer_only.is_empty() {
            // This only reads each submodule's HEAD, and runs nothing inside it.
            git().args(["update-index", "--add", "--remove", "--"]).args(pointer_only).run().await?;
        }
        git().args(["write-tree"]).text().await
    }

    pub(crate) async fn add_all(&self, git: Git, except: &[PathBuf]) -> Result<()> {
        self.add(git, "--all", except).await
    }

    async fn add(&self, git: Git, option: &str, except: &[PathBuf]) -> Result<()> {
        // A submodule that was replaced by a file is staged as that file.
        let folders = except.iter().filter(|path| self.dir.join(path).is_dir());
        let add = git.env("GIT_LITERAL_PATHSPECS", "0").args(["add", option, "--"]);
        add.args(folders.chain(&self.skipped).flat_map(|path| exclusions(path))).run().await
    }
}

/// Pathspecs that leave out `path`. They are globs with each character escaped, since `git add` fails on a literal
/// one that lies in an ignored folder.
fn exclusions(path: &Path) -> [OsString; 2] {
    let escape = |&byte: &u8| if byte == b'/' { vec![byte] } else { vec![b'\\', byte] };
    let glob = Vec::from_iter(path.components().as_path().as_os_str().as_bytes().iter().flat_map(escape));
    ["", "/**"].map(|inside| OsString::from_vec([b":(exclude,glob)", &glob[..], inside.as_bytes()].concat()))
}

/// Uses `mv`, since worktrees and run folders need not be on one file system.
async fn move_into(folder: &Path, paths: &[PathBuf]) -> Result<()> {
    fs::create_dir_all(folder).await?;
    let moved = tokio::process::Command::new("mv").arg("--").args(paths).arg(folder).output().await?;
    let cause = String::from_utf8_lossy(&moved.stderr);
    anyhow::ensure!(moved.status.success(), "Cannot move files to {}: {}", folder.display(), cause.trim());
    Ok(())
}
