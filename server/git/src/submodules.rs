//! Submodules in a worktree: checking them out, and finding what an agent changed in them.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use api::CommitId;
use tokio::fs;
use tokio_util::sync::CancellationToken;

use crate::command::Git;
use crate::ignored::has_changed;
use crate::listing::Listing;
use crate::own_git_dir::read_all;
use crate::worktree::remove;
use crate::{Contents, Repo, Stopped, Worktree};

/// Text that marks a reflog entry as that of a command that made a commit.
const COMMIT_REFLOG_ENTRIES: [&str; 6] =
    ["\tcommit", "\tcherry-pick", "\trevert", "\trebase", "\tam:", ": Merge made"];

fn has_changed_since(path: &Path, time: SystemTime) -> bool {
    let Ok(found) = path.symlink_metadata() else { return false };
    let mut inside = found.is_dir().then(|| path.read_dir().ok()).flatten().into_iter().flatten().flatten();
    has_changed(&found, time)
        || inside.any(|entry| entry.file_name() != ".git" && has_changed_since(&entry.path(), time))
}

/// A checkout's `.git` is either its git directory or a file that names it.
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
    /// Takes each submodule from the user's checkout or from a kept clone, and clones it only if neither has its
    /// commit. If the clone fails and the user has not checked it out either, it stays empty.
    pub(crate) async fn check_out_submodules(
        &mut self,
        repo: &Repo,
        Listing { submodules, symlinks, missing_parts, .. }: Listing,
        stop: &CancellationToken,
    ) -> Result<Contents> {
        let mut contents = Contents { symlinks, has_submodules: !submodules.is_empty(), missing_parts };
        let mut earlier = std::mem::take(&mut self.submodules);
        for (path, commit) in submodules {
            let (dir, name) = (self.dir.join(&path), path.display());
            ensure!(!self.is_behind_link(&path), "The submodule {name} lies behind a symbolic link");
            let (users_clone, kept_clone) = (repo.submodule(&path).await?, repo.kept_clone(&path));
            let source = match &users_clone {
                Some(clone) if clone.resolve(&format!("{commit}^{{commit}}")).await?.is_some() => Some(clone),
                _ => kept_clone.has_kept(&commit).await.then_some(&kept_clone),
            };
            if let Some(source) = source {
                let earlier = earlier.extract_if(.., |inner| inner.dir == dir).next();
                let (inner, inside) =
                    Box::pin(self.check_out_from(source, &path, &commit, earlier, stop)).await?;
                self.submodules.push(inner);
                contents.missing_parts.extend(inside.missing_parts);
                continue;
            }
            remove(&dir).await?;
            fs::create_dir_all(&dir).await?;
            match self.clone_submodule(&path, stop).await {
                Ok(()) if dir.join(".git").exists() => {
                    if let Err(error) = kept_clone.keep(&dir, &commit).await {
                        tracing::warn!(
                            "The submodule {name} will be cloned again for the next run: {error:#}"
                        );
                    }
                }
                Ok(()) => contents
                    .missing_parts
                    .push(format!("The submodule {name} is empty, since its `update` is `none`.")),
                Err(error) if error.is::<Stopped>() => return Err(error),
                Err(error) if users_clone.is_some() => {
                    return Err(error.context(format!(
                        "The submodule {name} is wanted at {commit}, which neither your checkout nor its remote has"
                    )));
                }
                Err(error) => {
                    remove(&dir).await?;
                    fs::create_dir_all(&dir).await?;
                    contents.missing_parts.push(format!(
                        "The submodule {name} is empty, as in your checkout, and could not be cloned. If it is \
                         needed, run `git submodule update --init` in your checkout.\n{error:#}"
                    ));
                }
            }
        }
        Ok(contents)
    }

    /// Resets the `earlier` checkout of a submodule, or else makes a new one.
    async fn check_out_from(
        &self,
        source: &Repo,
        path: &Path,
        commit: &CommitId,
        earlier: Option<Worktree>,
        stop: &CancellationToken,
    ) -> Result<(Worktree, Contents)> {
        let dir = self.dir.join(path);
        let private_dir = self.private_dir.join(&domain::digest(path.as_os_str().as_encoded_bytes())[..16]);
        if let Some(earlier) = earlier {
            let mut inner =
                Self { repo_dir: source.git_dir.clone(), private_dir: private_dir.clone(), ..earlier };
            if let Ok((contents, _)) = inner.reset(source, commit, stop).await {
                return Ok((inner, contents));
            }
        }
        remove(&dir).await?;
        remove(&private_dir).await?;
        source.create_worktree(&dir, private_dir, commit, stop).await
    }

    /// Call this only on a new git directory, whose config no agent can have written.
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
    pub(crate) async fn declared_submodules(&self) -> Vec<PathBuf> {
        let read = ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
        let entries = self.git().args(read).text().await.unwrap_or_default();
        entries.split('\0').filter_map(|entry| Some(entry.split_once('\n')?.1.into())).collect()
    }

    /// Whether a commit was made in the submodule. It exists only in this worktree, so a pointer to it would be
    /// useless elsewhere.
    pub(crate) fn has_own_commits(&self, submodule: &Path) -> bool {
        let reflog = read_all(&git_dir_of(&self.dir.join(submodule)), &["logs/HEAD"]);
        COMMIT_REFLOG_ENTRIES.iter().any(|entry| reflog.contains(entry))
    }

    /// The submodules, at any depth, whose files were edited after `time` and differ from their commit. Each is
    /// returned with its files as a tree in the user's repository, and again for each commit or stash made in it.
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
            let git = || {
                inner
                    .with_index(&scratch.path().join("index"))
                    .with_alternate_objects(&inner.git_dir.join("objects"))
            };
            // This fails for a submodule that was never checked out. All of its files then count as new.
            git().args(["read-tree", &commit]).run().await.ok();
            let nested = Listing::read(git(), &["--directory"]).await?.submodules;
            let nested_paths = Vec::from_iter(nested.iter().map(|(path, _)| path.clone()));
            let before = git().args(["write-tree"]).text().await?;
            inner.add_all(git(), &nested_paths).await?;
            if git().args(["write-tree"]).text().await? != before {
                let with_empty_index = || inner.with_index(&scratch.path().join("saved"));
                inner.add_all(with_empty_index(), &nested_paths).await?;
                let tree = with_empty_index().args(["write-tree"]).text().await;
                edited.push((path.clone(), tree.context("Cannot save a submodule's files")?));
            }
            if self.has_own_commits(&path) || inner.git_dir.join("logs/refs/stash").exists() {
                edited.extend(
                    inner.import_local_trees().await.into_iter().flatten().map(|tree| (path.clone(), tree)),
                );
            }
            submodules.extend(nested.into_iter().map(|(inside, commit)| (path.join(inside), commit)));
        }
        edited.sort();
        edited.dedup();
        Ok(edited)
    }

    /// Imports only the trees of the commits made here, since the user's repository lacks the submodule's
    /// history.
    async fn import_local_trees(&self) -> Result<Vec<String>> {
        let tips = self.local_tips().await?.into_iter().map(|tip| format!("{tip}^{{tree}}"));
        let trees = self.git_with_own_objects().args(["rev-parse"]).args(tips).text().await?;
        self.import_objects(format!("{trees}\n")).await?;
        Ok(trees.lines().map(str::to_owned).collect())
    }
}
