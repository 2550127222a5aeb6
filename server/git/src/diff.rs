//! Diffs between two commits. `diff-tree` is used because the user's diff settings do not affect it.

use anyhow::{Context, Result};
use api::{CommitId, FileChange, FileStatus};
use domain::risk::{self, ChangedFile};

use crate::Repo;
use crate::command::Git;

const MAX_PATCH_BYTES: u64 = 16 * 1024 * 1024;
/// A change to more files is R3 whatever they hold, so their whole text is not read.
const MAX_WHOLE_SOURCE_FILES: usize = 16;

impl Repo {
    fn diff(&self, options: &[&str], from: &CommitId, to: &CommitId) -> Git {
        self.git().args(["diff-tree", "-r", "-M"]).args(options).args([&**from, to, "--"])
    }

    pub async fn changes(&self, from: &CommitId, to: &CommitId) -> Result<Vec<FileChange>> {
        let ends = [from.clone(), to.clone()];
        if let Some((_, changes)) =
            self.cache.last_changes.lock().as_ref().filter(|(known, _)| *known == ends)
        {
            return Ok(changes.clone());
        }
        let listing = self.diff(&["-z", "--raw", "--numstat"], from, to).text().await?;
        let changes = parse_changes(&listing).context("git diff-tree gave output of an unknown form")?;
        *self.cache.last_changes.lock() = Some((ends, changes.clone()));
        Ok(changes)
    }

    pub async fn changed_paths(&self, from: &CommitId, to: &CommitId) -> Result<Vec<String>> {
        let listing = self.diff(&["-z", "--name-only", "--no-renames"], from, to).text().await?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }

    /// One file's patch with all of the file as context, and whether it was cut short.
    pub async fn whole_patch(
        &self,
        from: &CommitId,
        to: &CommitId,
        file: &FileChange,
    ) -> Result<(String, bool)> {
        self.diff(&["-p", "-U1000000"], from, to)
            .args([&file.path])
            .args(&file.old_path)
            .head(MAX_PATCH_BYTES)
            .await
    }

    /// The changed files, without their text.
    pub async fn listed_files(&self, from: &CommitId, to: &CommitId) -> Result<Vec<ChangedFile>> {
        let unread =
            |change| ChangedFile { change, added: Vec::new(), removed: Vec::new(), whole_text: None };
        Ok(self.changes(from, to).await?.into_iter().map(unread).collect())
    }

    /// The changed files, with as much of their text as the risk rules read.
    pub async fn changed_files(&self, from: &CommitId, to: &CommitId) -> Result<Vec<ChangedFile>> {
        let patch = self.diff(&["-p", "-U0"], from, to).head(MAX_PATCH_BYTES);
        let (mut files, (patch, _)) = tokio::try_join!(self.listed_files(from, to), patch)?;
        add_lines(&patch, &mut files);

        let is_small = files.len() <= MAX_WHOLE_SOURCE_FILES;
        for file in &mut files {
            let FileChange { path, old_path, .. } = &file.change;
            if risk::needs_whole_text(path) && (is_small || path.ends_with(".json")) {
                let before = self.file_text(from, old_path.as_ref().unwrap_or(path)).await?;
                file.whole_text = Some((before, self.file_text(to, path).await?));
            }
        }
        Ok(files)
    }
}

/// All `--raw` records come first, then the `--numstat` records in the same order.
fn parse_changes(listing: &str) -> Option<Vec<FileChange>> {
    let mut fields = listing.split_terminator('\0').peekable();
    let mut changes = Vec::new();
    while let Some(record) = fields.next_if(|field| field.starts_with(':')) {
        let status = match record.rsplit(' ').next()?.chars().next()? {
            'A' => FileStatus::Added,
            'D' => FileStatus::Deleted,
            'R' => FileStatus::Renamed,
            _ => FileStatus::Modified,
        };
        let old_path = if status == FileStatus::Renamed { Some(fields.next()?.to_owned()) } else { None };
        changes.push(FileChange {
            path: fields.next()?.to_owned(),
            old_path,
            status,
            added: 0,
            removed: 0,
            binary: false,
        });
    }
    for change in &mut changes {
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

/// The patch has a section per file, in the same order. A file that changes type has two, under one header.
fn add_lines(patch: &str, files: &mut [ChangedFile]) {
    let mut files = files.iter_mut();
    let (mut file, mut header, mut in_hunk) = (None, "", false);
    for line in patch.lines() {
        if line.starts_with("diff --git ") {
            if std::mem::replace(&mut header, line) != line {
                file = files.next();
            }
            in_hunk = false;
        } else if !in_hunk {
            in_hunk = line.starts_with("@@");
        } else if let Some(file) = &mut file {
            file.added.extend(line.strip_prefix('+').map(str::to_owned));
            file.removed.extend(line.strip_prefix('-').map(str::to_owned));
        }
    }
}
