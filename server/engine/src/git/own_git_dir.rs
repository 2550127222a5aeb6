//! The git directory that agents, setup and gates find in a worktree.
//!
//! It borrows the objects and the settings of the user's repository, and has a copy of its branches and tags. So
//! git works there as usual, and no config, hook, branch or stash that is written there reaches the user.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::Result;
use domain::CommitId;

use super::worktree::remove;
use super::{Git, OWN_FOLDER, Repo, Worktree};

/// What git itself keeps in a git directory, beside files with names in capitals. Anything else belongs to a
/// tool, such as the key of git-crypt, and is linked. Git LFS finds the user's objects through `alternates`.
const GITS_OWN: [&str; 22] = [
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
const CONDITIONAL: &str = "config.conditional";
const COPIED: [&str; 3] = ["info/exclude", "info/attributes", "shallow"];

fn belongs_to_a_tool(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    !(GITS_OWN.contains(&stem)
        || name == OWN_FOLDER
        || name.starts_with(char::is_uppercase)
        || name.starts_with("rebase-"))
}

fn include(file: &Path) -> String {
    let quoted = file.display().to_string().replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    format!("[include]\npath = \"{quoted}\"\n")
}

/// What follows the includes outranks the user's settings, and is where `git config` adds its own.
fn config(repo: &Repo, like: &CommitId) -> String {
    let theirs = include(Path::new(CONDITIONAL)) + &include(&repo.git_dir.join("config"));
    let format = if like.len() == 64 { "1\n[extensions]\nobjectFormat = sha256" } else { "0" };
    format!(
        "{theirs}[gc]\nauto = 0\n[maintenance]\nauto = false\n\
         [core]\nbare = false\nsparseCheckout = false\nfsmonitor = false\nlogAllRefUpdates = true\n\
         repositoryFormatVersion = {format}\n"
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

/// The text of the files under `names`. Git is not asked, since the directory's settings are an agent's to write.
pub(super) fn read_all(git_dir: &Path, names: &[&str]) -> String {
    let files = names.iter().flat_map(|name| files_under(git_dir.join(name)));
    let texts = files.filter_map(|file| Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned()));
    texts.collect::<Vec<_>>().join("\n")
}

impl Worktree {
    /// Replaces whatever the last user left, such as a half-done rebase.
    pub(super) async fn make_own_git_dir(&self, repo: &Repo) -> Result<()> {
        let own = &self.git_dir;
        remove(own).await?;
        for dir in ["objects/info", "refs", "hooks", "info"] {
            fs::create_dir_all(own.join(dir))?;
        }
        fs::write(own.join("HEAD"), format!("{}\n", self.start))?;
        fs::write(own.join("config"), config(repo, &self.start))?;
        fs::write(own.join("objects/info/alternates"), format!("{}/objects\n", repo.git_dir.display()))?;
        for name in COPIED.iter().filter(|name| repo.git_dir.join(name).is_file()) {
            fs::copy(repo.git_dir.join(name), own.join(name))?;
        }
        for entry in fs::read_dir(&repo.git_dir)?.flatten() {
            if belongs_to_a_tool(&entry.file_name().to_string_lossy()) {
                symlink(entry.path(), own.join(entry.file_name()))?;
            }
        }
        Ok(())
    }

    /// The engine's tags are left out, since builds take a project's version from the nearest tag.
    pub(super) async fn copy_refs(&self, repo: &Repo) -> Result<()> {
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

    /// Settings under `includeIf "gitdir:…"` hold for the user's repository by its place, which a worktree lacks.
    pub(super) async fn include_conditional_settings(&self, repo: &Repo) -> Result<()> {
        let listing = repo.git().args(["config", "--list", "--show-origin", "-z"]).text().await?;
        let fields = Vec::from_iter(listing.split('\0'));
        let entries = fields.as_chunks::<2>().0;
        // What a condition brings in is listed right after it.
        let included = |[[_, setting], [origin, _]]: &[[&str; 2]; 2]| {
            let (key, path) = setting.split_once('\n')?;
            let file = repo.root.join(origin.strip_prefix("file:")?);
            (key.starts_with("includeif.gitdir") && file.file_name() == Path::new(path).file_name())
                .then(|| include(&file))
        };
        Ok(fs::write(
            self.git_dir.join(CONDITIONAL),
            String::from_iter(entries.array_windows().filter_map(included)),
        )?)
    }

    /// Brings the commits that were made here into the user's repository, and returns their tips.
    pub async fn take_stray_commits(&self) -> Result<Vec<CommitId>> {
        let tips = self.stray_tips().await?;
        if !tips.is_empty() {
            self.take_objects(format!("{}\n^{}\n", tips.join("\n"), self.start)).await?;
        }
        Ok(tips.into_iter().map(CommitId).collect())
    }

    /// Reads the objects that were made here too.
    pub(super) fn git_with_own_objects(&self) -> Git {
        self.git().borrowing(&self.git_dir.join("objects"))
    }

    /// The tips of whatever HEAD, a branch or the stash has pointed at beyond the start.
    pub(super) async fn stray_tips(&self) -> Result<Vec<String>> {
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

    /// Copies into the user's repository what these revisions need, one on each line.
    pub(super) async fn take_objects(&self, revisions: String) -> Result<()> {
        let pack = self.git_with_own_objects().args(["pack-objects", "--revs", "--stdout", "--quiet"]);
        self.git().args(["unpack-objects", "-q"]).input(pack.input(revisions).bytes().await?).run().await
    }
}
