//! Builds a run's tree from what differs between snapshots of its worktree.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::differences::{self, Difference};
use crate::{Repo, Worktree};

impl Worktree {
    /// Applies the difference between `before` and `after` to the starting tree. This leaves out what setup made
    /// and the agent did not touch. The files in `without` were copied from `origin`, and are left out even if
    /// the agent moved them.
    pub async fn replay(
        &self,
        before: &str,
        after: &str,
        origin: &Repo,
        without: &[String],
    ) -> Result<String> {
        let is_all_work = before == &*self.start && without.is_empty();
        if is_all_work && self.attributes.is_empty() {
            return Ok(after.to_owned());
        }
        let mut differences = differences::between(self.git(), before, after).await?;
        let unchanged = self.only_renormalised(&differences).await?;
        if is_all_work && unchanged.is_empty() {
            return Ok(after.to_owned());
        }
        // An empty file holds no secret, and its hash would match every other empty file.
        let has_content = |name| origin.root.join(name).metadata().is_ok_and(|file| file.len() > 0);
        let gone: Vec<_> =
            without.iter().filter(|&name| !self.dir.join(name).exists() && has_content(name)).collect();
        let moved = match gone.is_empty() {
            true => String::new(),
            false => origin.git().args(["hash-object", "--"]).args(gone).text().await?,
        };
        let moved: HashSet<_> = moved.lines().collect();
        let without: HashSet<_> = without.iter().map(PathBuf::from).chain(unchanged).collect();
        differences.retain(|file| !without.contains(&file.path) && !moved.contains(&*file.id));
        self.apply(&self.start, &differences).await
    }

    /// Applies a formatter's edits to `work`, but only in the files in which `work` differs from `before`.
    pub async fn apply_formatting(&self, before: &str, work: &str, formatted: &str) -> Result<String> {
        let own = differences::between(self.git(), before, work).await?;
        let own: HashSet<_> = own.iter().map(|file| &file.path).collect();
        let mut edits = differences::between(self.git(), work, formatted).await?;
        edits.retain(|file| file.old_id.is_some() && own.contains(&file.path));
        self.apply(work, &edits).await
    }

    /// The files that git reports as changed though their bytes equal their blob's. That happens when a file was
    /// committed against its attributes, such as with CRLF under `text`, or as full content under `filter=lfs`.
    pub(crate) async fn only_renormalised(&self, differences: &[Difference]) -> Result<Vec<PathBuf>> {
        let is_plain = |path: &Path| path.to_str().is_some_and(|name| !name.contains(['\n', '\r', '"']));
        let is_candidate = |file: &&Difference| {
            file.old_id.is_some() && is_plain(&file.path) && self.dir.join(&file.path).is_file()
        };
        let candidates: Vec<_> = differences.iter().filter(is_candidate).collect();
        if candidates.is_empty() || self.attributes.is_empty() {
            return Ok(Vec::new());
        }
        let names: String = candidates.iter().map(|file| format!("{}\n", file.path.display())).collect();
        let ids =
            self.git().args(["hash-object", "--no-filters", "--stdin-paths"]).input(names).text().await?;
        let same =
            candidates.into_iter().zip(ids.lines()).filter(|(file, id)| file.old_id.as_deref() == Some(id));
        Ok(same.map(|(file, _)| file.path.clone()).collect())
    }

    async fn apply(&self, tree: &str, changes: &[Difference]) -> Result<String> {
        let scratch = self.scratch_dir()?;
        differences::apply(|| self.with_index(&scratch.path().join("index")), tree, changes).await
    }
}
