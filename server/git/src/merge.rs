//! Applies a change to another commit, without a checkout.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use api::CommitId;
use domain::conflicts::changelogs;

use crate::command::Git;
use crate::differences::{self, Difference};
use crate::repo::Repo;

pub struct Merged {
    /// With conflict markers in the files that conflict.
    pub tree: String,
    pub conflicts: Option<Vec<String>>,
    /// False when the change's base has since been rewritten. The old history must not come back as a parent.
    pub shares_history: bool,
}

/// The blobs of a file that conflicts: the base's, ours and theirs.
type Stages = [Option<String>; 3];

impl Repo {
    /// Applies the change from `base` to `commit` on top of `tip`, with the merge drivers that `tip` names.
    /// Where both only add entries to a changelog, both are kept.
    pub async fn merge_onto(&self, tip: &CommitId, base: &CommitId, commit: &CommitId) -> Result<Merged> {
        if tip == base {
            return Ok(Merged { tree: self.tree(commit).await?, conflicts: None, shares_history: true });
        }
        let shares_history = self.is_ancestor(base, tip).await?;
        // A copy of the tip with `base` as its parent makes git use `base` as the merge base, as a cherry-pick
        // does.
        let ours = match shares_history {
            true => tip.clone(),
            false => self.commit(&self.tree(tip).await?, &[base], "Merge base").await?,
        };
        let merge = ["merge-tree", "--write-tree", "-z", "--no-messages", &ours, commit];
        let (is_clean, output) = self.with_attributes_of(tip).await?.args(merge).yes_or_no().await?;
        let output = String::from_utf8_lossy(&output);
        let mut fields = output.split_terminator('\0');
        let mut tree = fields.next().context("git merge-tree gave no tree")?.to_owned();

        let (mut conflicts, mut resolved) = (Vec::new(), Vec::new());
        for (path, stages) in stages_by_path(fields) {
            match self.merge_changelog(tip, path, &stages).await? {
                Some(blob) => resolved.push(Difference::plain_file(path, blob)),
                None => conflicts.push(path.to_owned()),
            }
        }
        if !resolved.is_empty() {
            let scratch = tempfile::tempdir()?;
            tree = differences::apply(|| self.with_index_in(scratch.path()), &tree, &resolved).await?;
        }
        let is_resolved = is_clean || (conflicts.is_empty() && !resolved.is_empty());
        Ok(Merged { tree, conflicts: (!is_resolved).then_some(conflicts), shares_history })
    }

    /// Whether a forge would find the two in conflict. It has no rule for changelogs.
    pub async fn are_in_conflict(&self, a: &CommitId, b: &CommitId) -> Result<bool> {
        Ok(!self.git().args(["merge-tree", "--write-tree", "--no-messages", a, b]).yes_or_no().await?.0)
    }

    /// Whether merging the change from `base` to `commit` would leave `tip` as it is.
    pub async fn already_has(&self, tip: &CommitId, base: &CommitId, commit: &CommitId) -> Result<bool> {
        let merged = self.merge_onto(tip, base, commit).await?;
        Ok(merged.conflicts.is_none() && merged.tree == self.tree(tip).await?)
    }

    /// By itself, git reads `.gitattributes` from the user's checkout, which may be on any branch.
    async fn with_attributes_of(&self, commit: &CommitId) -> Result<Git> {
        // Earlier versions lack the variable, or crash when `merge-tree` is given it.
        let is_supported = self.cache.has_attribute_source.get_or_try_init(async || {
            let version = Vec::from_iter(
                Self::git_version().await?.split('.').map_while(|part| part.parse::<u32>().ok()),
            );
            anyhow::Ok(version >= vec![2, 43])
        });
        Ok(if *is_supported.await? { self.git().env("GIT_ATTR_SOURCE", &**commit) } else { self.git() })
    }

    /// The blob with both sides' entries, if `path` is a changelog for which the project names no driver.
    async fn merge_changelog(&self, tip: &CommitId, path: &str, stages: &Stages) -> Result<Option<String>> {
        let [base, ours @ Some(_), theirs @ Some(_)] = stages else { return Ok(None) };
        if !changelogs::is_changelog(path) {
            return Ok(None);
        }
        let driver =
            self.with_attributes_of(tip).await?.args(["check-attr", "merge", "--", path]).text().await?;
        if !driver.ends_with(": unspecified") {
            return Ok(None);
        }
        let scratch = tempfile::tempdir()?;
        let files = ["ours", "base", "theirs"].map(|name| scratch.path().join(name));
        for (name, blob) in files.iter().zip([ours, base, theirs]) {
            let file = std::fs::File::create(name)?;
            if let Some(blob) = blob {
                self.git().args(["cat-file", "blob", blob]).write_to(file).await?;
            }
        }
        let marker_size = format!("--marker-size={}", changelogs::MARKER_SIZE);
        let merged = self
            .git()
            .args(["merge-file", "--stdout", "--diff3", &marker_size])
            .args(&files)
            .output()
            .await?;
        // The exit status counts the conflicts, up to 127. A higher one is an error, as for a binary file.
        let is_merged = merged.status.code().is_some_and(|code| code < 128);
        let Some(text) = changelogs::keep_both(&merged.stdout).filter(|_| is_merged) else { return Ok(None) };
        self.git().args(["hash-object", "-w", "--stdin"]).input(text).text().await.map(Some)
    }
}

/// Each record is `MODE BLOB STAGE`, a tab and the path. Only plain files get their blobs.
fn stages_by_path<'a>(records: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, Stages> {
    let mut paths = BTreeMap::<_, Stages>::new();
    for (record, path) in records.filter_map(|record| record.split_once('\t')) {
        let stages = paths.entry(path).or_default();
        if let ["100644", blob, stage] = Vec::from_iter(record.split(' '))[..]
            && let Some(index) = ["1", "2", "3"].iter().position(|known| *known == stage)
        {
            stages[index] = Some(blob.to_owned());
        }
    }
    paths
}
