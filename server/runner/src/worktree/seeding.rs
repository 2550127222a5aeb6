//! When a job takes its caches from a seed, and when it leaves one for others.

use domain::caches;
use git::{Leftovers, Worktree};

use super::seeds::{self, Seed, SeedKind};
use super::setup::{Checkout, WorktreeSetup};
use super::setup_record::SetupRecord;
use crate::job::Reuse;

/// What a job does with the seeds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Seeding {
    Off,
    Uses,
    /// Only for gates.
    UsesAndMakes,
}

impl Seeding {
    /// A config that turns reuse off wants nothing from any other run.
    pub fn if_allowed(self, reuse: &Reuse) -> Self {
        if reuse.most > 0 { self } else { Self::Off }
    }
}

impl WorktreeSetup<'_> {
    pub(super) fn seed(&self, kind: SeedKind) -> Option<Seed> {
        (self.seeding != Seeding::Off).then(|| kind.open(self.context.worktrees))?
    }

    /// Copies in what `setup` would install, if a gate worktree has installed the same.
    pub(super) async fn install_from_seed(&self, worktree: &Worktree) -> Option<SetupRecord> {
        let mut seed = self.seed(SeedKind::Installed)?;
        let record =
            SetupRecord::still_valid(seed.setup.take(), self.context.repo, self.preparation, &worktree.start)
                .await?;
        seed.plant(worktree).await.ok().map(|()| record)
    }

    pub(super) async fn keep_installed(&self, Checkout { worktree, setup, contents, .. }: &Checkout) {
        let Some(mut record) =
            setup.clone().filter(|_| self.seeding == Seeding::UsesAndMakes && !contents.has_submodules)
        else {
            return;
        };
        // Setup built nothing, or it would have no record.
        record.caches.retain(|cache| !caches::is_build_output(&cache.to_string_lossy()));
        let folders = record.caches.clone();
        if !folders.is_empty()
            && folders.iter().all(|cache| caches::is_movable(&cache.to_string_lossy()))
            && seeds::are_free_of_paths(worktree, &folders).await
        {
            SeedKind::Installed.take(self.context.worktrees, worktree, &folders, Some(record)).await;
        }
    }

    /// Call this once the gates have ended.
    pub async fn keep_built(&self, Checkout { worktree, setup, is_cold, .. }: &Checkout) {
        if self.seeding == Seeding::UsesAndMakes
            && *is_cold
            && let Ok(Leftovers { caches: mut folders, .. }) = worktree.leftovers().await
        {
            folders.retain(|cache| worktree.dir.join(cache).join(caches::CARGO_MARK).exists());
            if !folders.is_empty() {
                SeedKind::Built.take(self.context.worktrees, worktree, &folders, setup.clone()).await;
            }
        }
    }
}
