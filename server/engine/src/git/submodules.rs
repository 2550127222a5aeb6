//! Submodules in a worktree: filling them, and finding what an agent did in them.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use domain::CommitId;
use tokio::fs;
use tokio_util::sync::CancellationToken;

use super::ignored::has_changed;
use super::listing::Listing;
use super::own_git_dir::read_all;
use super::worktree::remove;
use super::{Contents, Git, Repo, Worktree};
use crate::executor::Stopped;

/// How the reflog starts the entry of a command that made a commit.
const COMMITTING: [&str; 6] = ["\tcommit", "\tcherry-pick", "\trevert", "\trebase", "\tam:", ": Merge made"];

fn has_changed_since(path: &Path, time: SystemTime) -> bool {
    let Ok(found) = path.symlink_metadata() else { return false };
    let mut inside = found.is_dir().then(|| path.read_dir().ok()).flatten().into_iter().flatten().flatten();
    has_changed(&found, time)
        || inside.any(|entry| entry.file_name() != ".git" && has_changed_since(&entry.path(), time))
}

/// `.git` is the directory itself, or a file that names it.
fn git_dir_of(checkout: &Path) -> PathBuf {
    let dot_git = checkout.join(".git");
    let text = dot_git.is_file().then(|| std::fs::read_to_string(&dot_git).ok()).flatten();
    text.and_then(|text| Some(checkout.join(text.strip_prefix("gitdir: ")?.trim_end()))).unwrap_or(dot_git)
}

impl Repo {
    /// The submodule at `path`, if the user has it checked out.
    async fn submodule(&self, path: &Path) -> Result<Option<Repo>> {
        let dir = self.root.join(path);
        Ok(if dir.join(".git").exists() { Repo::discover(&dir).await?.ok() } else { None })
    }
}

impl Worktree {
    /// Each comes from the user's checkout if that has its commit, and otherwise from its URL. One that the user
    /// does without, and that cannot be cloned, stays empty here too.
    pub(super) async fn check_out_submodules(
        &self,
        repo: &Repo,
        Listing { submodules, symlinks, gaps, .. }: Listing,
        stop: &CancellationToken,
    ) -> Result<Contents> {
        let mut contents = Contents { symlinks, has_submodules: !submodules.is_empty(), gaps };
        for (path, commit) in submodules {
            let (dir, name) = (self.dir.join(&path), path.display());
            ensure!(!self.is_behind_link(&path), "The submodule {name} lies behind a symbolic link");
            remove(&dir).await?;
            fs::create_dir_all(&dir).await?;
            let theirs = repo.submodule(&path).await?;
            if let Some(theirs) = &theirs
                && theirs.resolve(&format!("{commit}^{{commit}}")).await?.is_some()
            {
                let scratch = self.scratch_dir()?;
                let filled = Box::pin(theirs.fill(&dir, scratch.path().to_owned(), &commit, stop));
                contents.gaps.extend(filled.await?.1.gaps);
                continue;
            }
            match self.clone_submodule(&path, stop).await {
                Ok(()) if dir.join(".git").exists() => {}
                Ok(()) => contents
                    .gaps
                    .push(format!("The submodule {name} is empty, since its `update` is `none`.")),
                Err(fault) if fault.is::<Stopped>() => return Err(fault),
                Err(fault) if theirs.is_some() => {
                    return Err(fault.context(format!(
                        "The submodule {name} is wanted at {commit}, which neither your checkout nor its remote has"
                    )));
                }
                Err(fault) => {
                    remove(&dir).await?;
                    fs::create_dir_all(&dir).await?;
                    contents.gaps.push(format!(
                        "The submodule {name} is empty, as in your checkout, and could not be cloned. If it is \
                         needed, run `git submodule update --init` in your checkout.\n{fault:#}"
                    ));
                }
            }
        }
        Ok(contents)
    }

    /// Only for a git directory that has just been made, and so holds nothing of an agent's.
    async fn clone_submodule(&self, path: &Path, stop: &CancellationToken) -> Result<()> {
        // With these, ssh fails where it would ask for a passphrase on the server's terminal.
        let git = Git::new(&self.dir).env("SSH_ASKPASS_REQUIRE", "force").env("SSH_ASKPASS", "false");
        git.args(["submodule", "update", "--init", "--recursive", "--"])
            .args([path])
            .run_until(stop)
            .await
            .map(drop)
    }

    /// The paths that `.gitmodules` names, as the file is now.
    pub(super) async fn declared_submodules(&self) -> Vec<PathBuf> {
        let read = ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
        let entries = self.git().args(read).text().await.unwrap_or_default();
        entries.split('\0').filter_map(|entry| Some(entry.split_once('\n')?.1.into())).collect()
    }

    /// Such a commit exists in this worktree alone, so no other checkout could use a pointer to it.
    pub(super) fn has_own_commits(&self, submodule: &Path) -> bool {
        let reflog = read_all(&git_dir_of(&self.dir.join(submodule)), &["logs/HEAD"]);
        COMMITTING.iter().any(|entry| reflog.contains(entry))
    }

    /// Those of `submodules`, at any depth, whose files were edited after `time` and differ from their commit.
    /// Each comes with its files, as a tree of the user's repository. So does each commit or stash made in one.
    pub async fn edited_submodules(
        &self,
        mut submodules: Vec<(PathBuf, CommitId)>,
        time: SystemTime,
    ) -> Result<Vec<(PathBuf, String)>> {
        let mut edited = Vec::new();
        while let Some((path, commit)) = submodules.pop() {
            let dir = self.dir.join(&path);
            if self.is_behind_link(&path) || !dir.is_dir() || !has_changed_since(&dir, time) {
                continue;
            }
            let (scratch, git_dir) = (self.scratch_dir()?, git_dir_of(&dir));
            let inner = Self { dir, git_dir, start: commit.clone(), skipped: Vec::new(), ..self.clone() };
            let git =
                || inner.with_index(&scratch.path().join("index")).borrowing(&inner.git_dir.join("objects"));
            // It fails for a submodule that was never filled, in which every file is then new.
            git().args(["read-tree", &commit]).run().await.ok();
            let nested = Listing::read(git(), &["--directory"]).await?.submodules;
            let nested_paths = Vec::from_iter(nested.iter().map(|(path, _)| path.clone()));
            let before = git().args(["write-tree"]).text().await?;
            inner.add_all(git(), &nested_paths).await?;
            if git().args(["write-tree"]).text().await? != before {
                let alone = || inner.with_index(&scratch.path().join("saved"));
                inner.add_all(alone(), &nested_paths).await?;
                let tree = alone().args(["write-tree"]).text().await;
                edited.push((path.clone(), tree.context("Cannot save a submodule's files")?));
            }
            if self.has_own_commits(&path) || inner.git_dir.join("logs/refs/stash").exists() {
                edited.extend(
                    inner.take_stray_trees().await.into_iter().flatten().map(|tree| (path.clone(), tree)),
                );
            }
            submodules.extend(nested.into_iter().map(|(inside, commit)| (path.join(inside), commit)));
        }
        edited.sort();
        edited.dedup();
        Ok(edited)
    }

    /// Only their files are taken, since the user's repository lacks a submodule's history.
    async fn take_stray_trees(&self) -> Result<Vec<String>> {
        let tips = self.stray_tips().await?.into_iter().map(|tip| format!("{tip}^{{tree}}"));
        let trees = self.git_with_own_objects().args(["rev-parse"]).args(tips).text().await?;
        self.take_objects(format!("{trees}\n")).await?;
        Ok(trees.lines().map(str::to_owned).collect())
    }
}
