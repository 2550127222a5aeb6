//! Diffs between two commits. `diff-tree` is used because the user's diff settings do not affect it.

use std::hash::{BuildHasher, RandomState};

use anyhow::{Context, Result, ensure};
use api::{CommitId, FileChange, FileMode, FileStatus};
use domain::risk::{ChangedFile, Line, Mark};

use crate::Repo;
use crate::command::Git;
use crate::standing::Standing;

const MAX_PATCH_BYTES: u64 = 16 * 1024 * 1024;
/// The risk rules read this much of a whole change.
const MAX_CHANGE_BYTES: u64 = 64 * 1024 * 1024;
/// The size of a text file is looked up only if it gains more lines than this.
const MANY_LINES: u64 = 10_000;
/// Git treats a file over the threshold as binary, and so does not read it.
const SETTINGS: [&str; 2] = ["core.bigFileThreshold=32m", "diff.suppressBlankEmpty=false"];
const COMPARE: [&str; 4] = ["diff-tree", "-r", "-M", "--ignore-submodules=none"];
const WHOLE_FILES: [&str; 2] = ["-p", "-U1000000"];

impl Repo {
    fn diff(&self, options: &[&str], from: &CommitId, to: &CommitId) -> Git {
        self.git().settings(SETTINGS).args(COMPARE).args(options).args([&**from, to, "--"])
    }

    /// The start of a diff from a git that stays, and whether it was cut short.
    async fn standing_diff(
        &self,
        options: &[&str],
        [from, to]: [&CommitId; 2],
        max_bytes: u64,
    ) -> Result<(String, bool)> {
        // Git would pass over any other name in silence, and compare `to` with its own parent.
        ensure!(from.len() == to.len() && from.bytes().all(|it| it.is_ascii_hexdigit()), "{from} is no id");
        let git = self.git().settings(SETTINGS).args(COMPARE).args(options).args(["--always", "--stdin"]);
        // Git repeats a line that names no object. This one is random, so that no file can hold it.
        let end = format!("end {:x}\n", RandomState::new().hash_one(()));
        let request = format!("{to} {from}\n{end}");
        // In a partial clone, a git that has stayed would try to fetch the files that were written since it began.
        let is_partial = self.settings().await?.is_of_partial_clone();
        let standing = if is_partial { &Standing::default() } else { &self.cache.standing };
        let (answer, is_cut) = standing.ask_for_head(git, &request, &end, max_bytes).await?;
        let diff =
            answer.strip_prefix(&**to).with_context(|| format!("The repository has no commit {to}"))?;
        Ok((diff.trim_start_matches(['\0', '\n']).to_owned(), is_cut))
    }

    pub async fn changes(&self, from: &CommitId, to: &CommitId) -> Result<Vec<FileChange>> {
        let ends = [from.clone(), to.clone()];
        if let Some((_, changes)) =
            self.cache.last_changes.lock().as_ref().filter(|(known, _)| *known == ends)
        {
            return Ok(changes.clone());
        }
        let (listing, _) = self.standing_diff(&["-z", "--raw", "--numstat"], [from, to], u64::MAX).await?;
        let mut changes = parse_changes(&listing).context("git diff-tree gave output of an unknown form")?;
        self.add_sizes(&mut changes).await?;
        let changes = Vec::from_iter(changes.into_iter().map(|(change, _)| change));
        *self.cache.last_changes.lock() = Some((ends, changes.clone()));
        Ok(changes)
    }

    /// Each change comes with the id of its blob.
    async fn add_sizes(&self, changes: &mut [(FileChange, &str)]) -> Result<()> {
        let wanted = Vec::from_iter(changes.iter_mut().filter(|(it, _)| it.binary || it.added > MANY_LINES));
        if !wanted.is_empty() {
            let ids = String::from_iter(wanted.iter().map(|(_, id)| format!("{id}\n")));
            let sizes =
                self.git().args(["cat-file", "--batch-check=%(objectsize)"]).input(ids).text().await?;
            wanted
                .into_iter()
                .zip(sizes.lines())
                .for_each(|((change, _), size)| change.size = size.parse().ok());
        }
        Ok(())
    }

    pub async fn changed_paths(&self, from: &CommitId, to: &CommitId) -> Result<Vec<String>> {
        let listing = self.diff(&["-z", "--name-only", "--no-renames"], from, to).text().await?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }

    /// The paths that any commit changes which `tip` has and `base` lacks, even if a later one puts them back.
    pub async fn touched_paths(&self, tip: &CommitId, base: &CommitId) -> Result<Vec<String>> {
        let commits = self.git().args(["rev-list", "--no-merges", tip, "--not", base, "--"]).bytes().await?;
        let compare =
            ["diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-commit-id", "--ignore-submodules=none"];
        let listing = self.git().args(compare).input(commits).text().await?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }

    /// The start of the whole patch, and whether it was cut short.
    pub async fn patch(&self, from: &CommitId, to: &CommitId, max_bytes: u64) -> Result<(String, bool)> {
        self.diff(&["-p"], from, to).head(max_bytes).await
    }

    /// One file's patch with all of the file as context, and whether it was cut short.
    pub async fn whole_patch(
        &self,
        from: &CommitId,
        to: &CommitId,
        file: &FileChange,
    ) -> Result<(String, bool)> {
        self.diff(&WHOLE_FILES, from, to).args([&file.path]).args(&file.old_path).head(MAX_PATCH_BYTES).await
    }

    /// The changed files, without their text.
    pub async fn listed_files(&self, from: &CommitId, to: &CommitId) -> Result<Vec<ChangedFile>> {
        let unread = |change| ChangedFile { change, lines: Vec::new() };
        Ok(self.changes(from, to).await?.into_iter().map(unread).collect())
    }

    /// The changed files with their text. Those beyond a limit on the whole change have none.
    pub async fn changed_files(&self, from: &CommitId, to: &CommitId) -> Result<Vec<ChangedFile>> {
        let patch = self.standing_diff(&WHOLE_FILES, [from, to], MAX_CHANGE_BYTES);
        let (mut files, (patch, is_cut)) = tokio::try_join!(self.listed_files(from, to), patch)?;
        let whole_files = if is_cut { patch.rfind("\ndiff --git ").unwrap_or(0) } else { patch.len() };
        add_lines(&patch[..whole_files], &mut files);
        Ok(files)
    }
}

/// All `--raw` records come first, then the `--numstat` records in the same order. Each change is returned with the
/// id of its new blob, or of the old one if it was deleted.
fn parse_changes(listing: &str) -> Option<Vec<(FileChange, &str)>> {
    let mut fields = listing.split_terminator('\0').peekable();
    let mut changes = Vec::new();
    while let Some(record) = fields.next_if(|field| field.starts_with(':')) {
        let [old_mode, mode, old_id, id, status] = Vec::from_iter(record[1..].split(' '))[..] else {
            return None;
        };
        let status = match status.chars().next()? {
            'A' => FileStatus::Added,
            'D' => FileStatus::Deleted,
            'R' => FileStatus::Renamed,
            _ => FileStatus::Modified,
        };
        let old_path = if status == FileStatus::Renamed { Some(fields.next()?.to_owned()) } else { None };
        let (path, old_mode, mode) = (fields.next()?.to_owned(), file_mode(old_mode), file_mode(mode));
        let change = FileChange {
            path,
            old_path,
            status,
            added: 0,
            removed: 0,
            binary: false,
            old_mode,
            mode,
            size: None,
        };
        changes.push((change, if mode.is_some() { id } else { old_id }));
    }
    for (change, _) in &mut changes {
        let mut counts = fields.next()?.split('\t').map(|count| count.parse().ok());
        match (counts.next()?, counts.next()?) {
            (Some(added), Some(removed)) => (change.added, change.removed) = (added, removed),
            _ => change.binary = true,
        }
        if change.old_path.is_some() {
            fields.nth(1)?;
        }
    }
    Some(changes)
}

fn file_mode(octal: &str) -> Option<FileMode> {
    match octal {
        "000000" => None,
        "100755" => Some(FileMode::Executable),
        "120000" => Some(FileMode::Link),
        "160000" => Some(FileMode::Submodule),
        _ => Some(FileMode::File),
    }
}

/// The patch has a section per file, in the same order. A file that changes type has two, under one header.
fn add_lines(patch: &str, files: &mut [ChangedFile]) {
    let mut files = files.iter_mut();
    let (mut file, mut header, mut in_hunk) = (None, "", false);
    for line in patch.split('\n') {
        if line.starts_with("diff --git ") {
            if std::mem::replace(&mut header, line) != line {
                file = files.next();
            }
            in_hunk = false;
        } else if !in_hunk {
            in_hunk = line.starts_with("@@");
        } else if let Some(file) = &mut file {
            let mark = match line.as_bytes().first() {
                Some(b' ') => Mark::Kept,
                Some(b'+') => Mark::Added,
                Some(b'-') => Mark::Removed,
                _ => continue,
            };
            file.lines.push(Line { mark, text: line[1..].to_owned() });
        }
    }
}
