//! Finds the waiting changes that another one clashes with. It is stacked on those, so the fewer the better.

use anyhow::Result;
use api::CommitId;
use domain::gate_order::Purpose;

use super::member::Member;
use crate::pipeline::stacked_base;

/// A change that clashed on top of `earlier`, which is on top of `tip`.
pub(super) struct Blame<'a> {
    pub tip: &'a CommitId,
    pub earlier: &'a [&'a Member],
    pub member: &'a Member,
}

impl<'a> Blame<'a> {
    fn suspects(&self) -> Vec<&'a Member> {
        self.earlier.iter().copied().filter(|other| !self.member.stands_on(other)).collect()
    }

    /// The change on the tip, with only `others` and what they and it stand on.
    async fn together_with(&self, others: &[&Member]) -> Result<Option<CommitId>> {
        let wanted = [others, &[self.member]].concat();
        let is_needed =
            |it: &&&Member| wanted.iter().any(|above| above.work == it.work || above.stands_on(it));
        let changes = self.earlier.iter().filter(is_needed).chain([&self.member]).map(|it| it.work.clone());
        stacked_base::apply_all(&self.member.job.workspace.repo, self.tip, &Vec::from_iter(changes)).await
    }

    pub async fn for_conflict(&self, files: &[String]) -> Result<Vec<&'a Member>> {
        let (repo, mut blamed) = (&self.member.job.workspace.repo, Vec::new());
        for other in self.suspects() {
            let changed = repo.changed_paths(&other.work.base, &other.work.commit).await?;
            blamed.extend(changed.iter().any(|path| files.contains(path)).then_some(other));
        }
        // A conflict between a file and a folder names neither side's path.
        Ok(if blamed.is_empty() && self.together_with(&[]).await?.is_some() {
            self.suspects()
        } else {
            blamed
        })
    }

    async fn fails_with(&self, others: &[&Member]) -> Result<bool> {
        let Some(commit) = self.together_with(others).await? else { return Ok(false) };
        Ok(self.member.gates(Purpose::Clash, &commit, self.tip).await?.run().await?.failure.is_some())
    }

    /// Bisects for the shortest run of suspects with which it fails, and then tries the last of those alone.
    pub async fn for_failure(&self) -> Result<Vec<&'a Member>> {
        let suspects = self.suspects();
        if suspects.is_empty() || self.fails_with(&[]).await? {
            return Ok(Vec::new());
        }
        let (mut passing, mut failing) = (0, suspects.len());
        while failing - passing > 1 {
            let middle = (passing + failing) / 2;
            if self.fails_with(&suspects[..middle]).await? { failing = middle } else { passing = middle }
        }
        let last = &suspects[passing..failing];
        Ok(if passing == 0 || self.fails_with(last).await? { last } else { &suspects[..failing] }.to_vec())
    }
}
