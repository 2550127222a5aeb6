//! The git directory that agents, setup and gates find in a worktree.
//!
//! It reads the objects and settings of the user's repository, and has a copy of its branches and tags. So git
//! works there as usual, but no config, hook, branch or stash that is written there reaches the user.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::Result;
use api::CommitId;

use crate::command::{Git, quoted};
use crate::repo::OWN_FOLDER;
use crate::settings::{Setting, Settings};
use crate::worktree::remove;
use crate::{Repo, Worktree, pack};

/// The entries that git itself keeps in a git directory, apart from those named in capitals. Any other entry
/// belongs to a tool, such as git-crypt's key, and is linked. Git LFS finds the user's objects through
/// `alternates`.
const GIT_INTERNAL_NAMES: [&str; 22] = [
    "branches",
    "common",
    "commondir",
    "config",
    "description",
    "fsmonitor--daemon",
    "gc",
    "gitdir",
    "hooks",
    "index",
    "info",
    "lfs",
    "logs",
    "modules",
    "objects",
    "packed-refs",
    "refs",
    "reftable",
    "rr-cache",
    "sequencer",
    "shallow",
    "worktrees",
];
const CONDITIONAL_CONFIG: &str = "config.conditional";
const HOOKS_CONFIG: &str = "config.hooks";
const COPIED_FILES: [&str; 3] = ["info/exclude", "info/attributes", "shallow"];

fn belongs_to_a_tool(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    !(GIT_INTERNAL_NAMES.contains(&stem)
        || name == OWN_FOLDER
        || name.starts_with(char::is_uppercase)
        || name.starts_with("rebase-"))
}

fn include(file: &Path) -> String {
    format!("[include]\npath = {}\n", quoted(file))
}

/// The text of a file that stands in for the user's global settings: it reads them, and takes any new ones.
pub fn global_config(xdg_config_home: Option<&str>) -> String {
    let xdg =
        Path::new(xdg_config_home.filter(|dir| !dir.is_empty()).unwrap_or("~/.config")).join("git/config");
    include(&xdg) + &include(Path::new("~/.gitconfig"))
}

/// The includes come first, so that the settings below and any that `git config` adds override the user's.
fn config(repo: &Repo, worktree: &Worktree) -> String {
    let includes = [Path::new(CONDITIONAL_CONFIG), &repo.git_dir.join("config"), Path::new(HOOKS_CONFIG)]
        .map(include)
        .concat();
    let format = if worktree.start.len() == 64 { "1\n[extensions]\nobjectFormat = sha256" } else { "0" };
    let file_system =
        worktree.file_system.settings().map(|setting| setting.trim_start_matches("core.")).join("\n");
    format!(
        "{includes}[gc]\nauto = 0\n[maintenance]\nauto = false\n\
         [core]\nbare = false\nsparseCheckout = false\nfsmonitor = false\nlogAllRefUpdates = true\n\
         {file_system}\nrepositoryFormatVersion = {format}\n"
    )
}

/// The plain files at or under `path`. Links are not followed.
fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => path
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .flat_map(|entry| files_under(entry.path()))
            .collect(),
        Ok(found) if found.is_file() => vec![path],
        _ => Vec::new(),
    }
}

/// The text of the files under `names`. They are read directly: running git here would obey settings that an
/// agent may have written.
pub(crate) fn read_all(git_dir: &Path, names: &[&str]) -> String {
    let files = names.iter().flat_map(|name| files_under(git_dir.join(name)));
    let texts = files.filter_map(|file| Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned()));
    texts.collect::<Vec<_>>().join("\n")
}

impl Worktree {
    /// Removes whatever the last job left, such as an unfinished rebase, and links the entries of tools.
    pub(crate) async fn begin_own_git_dir(&self, repo: &Repo) -> Result<()> {
        remove(&self.git_dir).await?;
        fs::create_dir(&self.git_dir)?;
        for entry in fs::read_dir(&repo.git_dir)?.flatten() {
            if belongs_to_a_tool(&entry.file_name().to_string_lossy()) {
                symlink(entry.path(), self.git_dir.join(entry.file_name()))?;
            }
        }
        Ok(())
    }

    /// Adds all but the index.
    pub(crate) async fn fill_own_git_dir(&self, repo: &Repo) -> Result<()> {
        let (copied, written) = tokio::join!(self.copy_refs(repo), async {
            self.write_fixed_files(repo)?;
            self.adapt_settings(repo).await
        });
        copied.and(written)
    }

    fn write_fixed_files(&self, repo: &Repo) -> Result<()> {
        let own = &self.git_dir;
        for dir in ["objects/info", "refs", "hooks", "info"] {
            fs::create_dir_all(own.join(dir))?;
        }
        fs::write(own.join("HEAD"), format!("{}\n", self.start))?;
        fs::write(own.join("config"), config(repo, self))?;
        fs::write(own.join("objects/info/alternates"), format!("{}/objects\n", repo.git_dir.display()))?;
        for name in COPIED_FILES.iter().filter(|name| repo.git_dir.join(name).is_file()) {
            fs::copy(repo.git_dir.join(name), own.join(name))?;
        }
        Ok(())
    }

    /// The engine's tags are left out, since builds take a project's version from the nearest tag.
    async fn copy_refs(&self, repo: &Repo) -> Result<()> {
        let list = repo.git().args(["for-each-ref", "--format=%(objectname) %(refname) %(symref)"]);
        let mut packed = String::new();
        for line in list.args(["refs/heads", "refs/remotes", "refs/tags"]).text().await?.lines() {
            match Vec::from_iter(line.split(' '))[..] {
                [id, name, ""] if !name.starts_with("refs/tags/sdlc/") => packed += &format!("{id} {name}\n"),
                [_, name, target] if !target.is_empty() => {
                    let file = self.git_dir.join(name);
                    fs::create_dir_all(file.parent().unwrap_or(&self.git_dir))?;
                    fs::write(file, format!("ref: {target}\n"))?;
                }
                _ => {}
            }
        }
        Ok(fs::write(self.git_dir.join("packed-refs"), packed)?)
    }

    /// Writes the settings that depend on the user's.
    async fn adapt_settings(&self, repo: &Repo) -> Result<()> {
        let settings = repo.settings().await?;
        self.include_conditional_settings(&settings)?;
        self.keep_hooks_inside(&settings)
    }

    /// Tools such as `git lfs install` write to the folder in `core.hooksPath`, so that must not be the user's.
    fn keep_hooks_inside(&self, settings: &Settings) -> Result<()> {
        let is_outside = |folder: &str| folder.starts_with(['/', '~']) || folder.contains("..");
        if settings.get("core.hookspath").is_some_and(is_outside) {
            let own = quoted(&self.git_dir.join("hooks"));
            fs::write(self.git_dir.join(HOOKS_CONFIG), format!("[core]\nhooksPath = {own}\n"))?;
        }
        Ok(())
    }

    /// Settings under `includeIf "gitdir:…"` match the path of the user's repository and not a worktree's, so
    /// their files are included directly.
    fn include_conditional_settings(&self, settings: &Settings) -> Result<()> {
        // Git lists the settings of an included file right after the `includeIf` entry.
        let included = |[Setting { key, value, .. }, next]: &[Setting; 2]| {
            let file = next.file.as_ref()?;
            (key.starts_with("includeif.gitdir") && file.file_name() == Path::new(value).file_name())
                .then(|| include(file))
        };
        let includes = String::from_iter(settings.all.array_windows().filter_map(included));
        if !includes.is_empty() {
            fs::write(self.git_dir.join(CONDITIONAL_CONFIG), includes)?;
        }
        Ok(())
    }

    /// Copies the commits that were made in this worktree into the user's repository, and returns their tips.
    pub async fn import_local_commits(&self) -> Result<Vec<CommitId>> {
        let tips = self.local_tips().await?;
        if !tips.is_empty() {
            self.import_objects(format!("{}\n^{}\n", tips.join("\n"), self.start)).await?;
        }
        Ok(tips.into_iter().map(CommitId).collect())
    }

    /// The newest stash that was left here, and the files that it changes. Its objects must have been imported.
    pub async fn stash(&self) -> Option<(CommitId, Vec<String>)> {
        let id = read_all(&self.git_dir, &["refs/stash"]).trim().to_owned();
        if id.len() != self.start.len() || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let names = self
            .git()
            .args(["diff-tree", "-r", "-z", "--name-only", &format!("{id}^"), &id])
            .text()
            .await
            .ok()?;
        Some((CommitId(id), names.split_terminator('\0').map(str::to_owned).collect()))
    }

    /// A git command that can also read the objects that were made in this worktree.
    pub(crate) fn git_with_own_objects(&self) -> Git {
        self.git().with_alternate_objects(&self.git_dir.join("objects"))
    }

    /// The tips of the commits beyond `start` that HEAD, a branch or the stash has pointed at.
    pub(crate) async fn local_tips(&self) -> Result<Vec<String>> {
        let mentions = read_all(&self.git_dir, &["HEAD", "logs/HEAD", "logs/refs/stash", "refs/heads"]);
        let is_id =
            |word: &&str| word.len() == self.start.len() && word.bytes().all(|b| b.is_ascii_hexdigit());
        let ids: BTreeSet<_> =
            mentions.split_whitespace().filter(is_id).filter(|id| *id != &*self.start).collect();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let check =
            self.git_with_own_objects().args(["cat-file", "--batch-check=%(objectname) %(objecttype)"]);
        let found = check.input(Vec::from_iter(ids).join("\n")).text().await?;
        let commits = found.lines().filter_map(|line| line.strip_suffix(" commit"));
        let tips = self
            .git_with_own_objects()
            .args(["merge-base", "--independent", &self.start])
            .args(commits)
            .text()
            .await?;
        Ok(tips.lines().filter(|tip| **tip != *self.start).map(str::to_owned).collect())
    }

    /// Copies the objects that `revisions` need into the user's repository. They are given one per line.
    pub(crate) async fn import_objects(&self, revisions: String) -> Result<()> {
        let pack = self.git_with_own_objects().args(["pack-objects", "--revs", "--stdout", "--quiet"]);
        let pack = pack.input(revisions).bytes().await?;
        self.git().args(pack::unpack_command(pack.len() as u64)).input(pack).run().await
    }
}
