//! Ancestry, and commits that are built without a checkout.

use anyhow::{Context, Result};
use api::{CommitId, TaskId};
use domain::commit_message::TASK_TRAILER;

use crate::Repo;

const MAX_CACHED_TREES: usize = 256;

impl Repo {
    pub async fn is_ancestor(&self, older: &CommitId, newer: &CommitId) -> Result<bool> {
        Ok(older == newer
            || self.git().args(["merge-base", "--is-ancestor", older, newer]).text_if_yes().await?.is_some())
    }

    pub async fn merge_base(&self, a: &CommitId, b: &CommitId) -> Result<CommitId> {
        self.git()
            .args(["merge-base", a, b])
            .text_if_yes()
            .await?
            .map(CommitId)
            .context("The commits share no history")
    }

    pub async fn first_parent(&self, commit: &CommitId) -> Result<CommitId> {
        self.resolve(&format!("{commit}^1")).await?.with_context(|| format!("{commit} has no parent"))
    }

    pub async fn subject(&self, commit: &CommitId) -> Result<String> {
        self.git().args(["log", "-1", "--no-show-signature", "--format=%s", commit, "--"]).text().await
    }

    pub async fn message(&self, commit: &CommitId) -> Result<String> {
        self.git().args(["rev-list", "-1", "--no-commit-header", "--format=%B", commit, "--"]).text().await
    }

    /// Those of the newest commits that people wrote, which show the project's style.
    pub async fn recent_subjects(&self, tip: &CommitId) -> Result<Vec<String>> {
        if let Some((_, subjects)) =
            self.cache.recent_subjects.lock().as_ref().filter(|(known, _)| known == tip)
        {
            return Ok(subjects.clone());
        }
        let list = [
            "rev-list",
            "-20",
            "--no-merges",
            "--invert-grep",
            "--grep=^Sdlc-",
            "--no-commit-header",
            "--format=%s",
            tip,
            "--",
        ];
        let subjects = Vec::from_iter(self.git().args(list).text().await?.lines().map(api::text::title));
        *self.cache.recent_subjects.lock() = Some((tip.clone(), subjects.clone()));
        Ok(subjects)
    }

    /// The commits with several parents that `tip` has and `base` lacks.
    pub async fn merges(&self, tip: &CommitId, base: &CommitId) -> Result<Vec<CommitId>> {
        let listing = self.git().args(["rev-list", "--merges", tip, "--not", base, "--"]).text().await?;
        Ok(listing.lines().map(|id| CommitId(id.to_owned())).collect())
    }

    pub async fn tree(&self, commit: &CommitId) -> Result<String> {
        if let Some(known) = self.cache.trees.lock().get(commit) {
            return Ok(known.clone());
        }
        let tree = self.git().args(["rev-parse", &format!("{commit}^{{tree}}")]).text().await?;
        self.remember_tree(commit, &tree);
        Ok(tree)
    }

    pub(crate) fn remember_tree(&self, commit: &CommitId, tree: &str) {
        let mut trees = self.cache.trees.lock();
        if trees.len() >= MAX_CACHED_TREES {
            trees.clear();
        }
        trees.insert(commit.clone(), tree.to_owned());
    }

    /// Its author is the user. Its committer is the engine, which tells it from a commit that a person made.
    pub async fn commit(&self, tree: &str, parents: &[&CommitId], message: &str) -> Result<CommitId> {
        self.write_commit(tree, parents, [self.known_user().await?.identity.as_ref(), None], message).await
    }

    /// A commit with the message of `commit`, and another tree. It has the same parents, unless `onto` names one.
    pub async fn amend(&self, commit: &CommitId, tree: &str, onto: Option<&CommitId>) -> Result<CommitId> {
        let show = ["rev-list", "-1", "--no-commit-header", "--format=%P%n%B", commit, "--"];
        let shown = self.git().args(show).text().await?;
        let (parents, message) = shown.split_once('\n').context("The commit has no message")?;
        let parents = Vec::from_iter(parents.split_whitespace().map(|id| CommitId(id.to_owned())));
        self.commit(tree, &onto.map_or_else(|| Vec::from_iter(&parents), |parent| vec![parent]), message)
            .await
    }

    /// Those of `commits` that `base` lacks, each after its ancestors.
    pub async fn in_order(&self, commits: &[&CommitId], base: &CommitId) -> Result<Vec<CommitId>> {
        let tips: String = commits.iter().map(|commit| format!("{commit}\n")).collect();
        let list = self.git().args(["rev-list", "--topo-order", "--reverse", "--stdin"]);
        let listing = list.input(format!("{tips}^{base}\n")).text().await?;
        let all = listing.lines().map(|id| CommitId(id.to_owned()));
        Ok(all.filter(|commit| commits.contains(&commit)).collect())
    }

    /// The merges of tasks that `tip` has and none of `without` has, oldest first.
    pub async fn task_merges(
        &self,
        tip: &CommitId,
        without: &[&CommitId],
    ) -> Result<Vec<(CommitId, TaskId)>> {
        self.task_merges_in(tip, without, &[]).await
    }

    /// Like [`Self::task_merges`]. With any `paths`, only the merges that changed one of them.
    pub async fn task_merges_in(
        &self,
        tip: &CommitId,
        without: &[&CommitId],
        paths: &[String],
    ) -> Result<Vec<(CommitId, TaskId)>> {
        let format = format!("--format=%H %(trailers:key={TASK_TRAILER},valueonly,separator=%x20)");
        let list = ["rev-list", "--first-parent", "--reverse", "--no-commit-header", &format, tip, "--not"];
        let range = self.git().args(list).args(without.iter().map(|commit| &commit.0));
        let listing = range.args(["--"]).args(paths).text().await?;
        let merge = |line: &str| {
            let (commit, task) = line.split_once(' ')?;
            Some((CommitId(commit.to_owned()), task.parse().ok()?))
        };
        Ok(listing.lines().filter_map(merge).collect())
    }
}
