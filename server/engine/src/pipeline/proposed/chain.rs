//! The commits of the last round, which the next one keeps as far as it can.

use std::collections::HashSet;

use anyhow::Result;
use api::{CommitId, RunId};
use git::Repo;

use super::member::Member;

/// A shorter chain is soon made again, and its history is then easier to read.
const MIN_LINKS_TO_MOVE: usize = 8;

/// A change, with the commit that holds it and all before it.
type Link = (RunId, CommitId);

#[derive(Default)]
pub(in crate::pipeline) struct Chain {
    tip: Option<CommitId>,
    pub(super) links: Vec<Link>,
    /// How many of the first links have a commit on an earlier tip, so that nothing can be put on them.
    outdated: usize,
    /// Its last link was merged with a new tip, and the gates have not seen the result.
    pub(super) has_moved: bool,
}

impl Chain {
    pub(super) fn on(tip: &CommitId) -> Self {
        Self { tip: Some(tip.clone()), ..Self::default() }
    }

    /// As much of it as a round of `members` on `tip` can start from.
    pub(super) async fn kept_for(mut self, tip: &CommitId, members: &[Member]) -> Result<Self> {
        let same =
            self.links.iter().zip(members).take_while(|((run, _), member)| *run == member.work.run).count();
        let Some(old_tip) = self.tip.as_ref().filter(|_| same > self.outdated) else {
            return Ok(Self::on(tip));
        };
        if old_tip == tip {
            self.links.truncate(same);
            return Ok(self);
        }
        let (repo, last) = (&members[0].job.workspace.repo, same - 1);
        if same == self.links.len()
            && same >= MIN_LINKS_TO_MOVE
            && let Some(moved) = move_top(repo, old_tip, tip, &self.links[last].1).await?
        {
            self.links[last].1 = moved;
            return Ok(Self { links: self.links, outdated: last, has_moved: true, ..Self::on(tip) });
        }
        Ok(Self::on(tip))
    }
}

/// Merges the new tip into the chain in one step, however long the chain is. `None` if the tip was rewritten, or
/// the two touch the same file, since only a new chain can tell which change is at fault.
async fn move_top(
    repo: &Repo,
    old_tip: &CommitId,
    tip: &CommitId,
    top: &CommitId,
) -> Result<Option<CommitId>> {
    let (arrived, touched) =
        tokio::try_join!(repo.changed_paths(old_tip, tip), repo.touched_paths(top, old_tip))?;
    let arrived = HashSet::<_>::from_iter(arrived);
    if touched.iter().any(|path| arrived.contains(path)) {
        return Ok(None);
    }
    let merged = repo.merge_onto(tip, old_tip, top).await?;
    if merged.conflicts.is_some() || !merged.shares_history {
        return Ok(None);
    }
    let message = format!("Put the waiting changes on {}", tip.short());
    repo.commit(&merged.tree, &[tip, top], &message).await.map(Some)
}
