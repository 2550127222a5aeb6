//! When a job takes its caches from a seed, and when it leaves one for others.

use domain::caches;
use git::{Leftovers, Worktree};

use super::seeds::{self, Seed, SeedKind};
use super::setup_record::SetupRecord;
use crate::job::{JobContext, Preparation, Reuse};

/// What a job does with the seeds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Seeding {
    Off,
    Uses,
    /// Only for gates.
    UsesAndMakes,
    /// For gates whose setup may have failed because of a seed.
    Makes,
}

impl Seeding {
    /// A config that turns reuse off wants nothing from any other run.
    pub fn if_allowed(self, reuse: &Reuse) -> Self {
        if reuse.most > 0 { self } else { Self::Off }
    }

    pub(super) fn without_use(self) -> Self {
        if self.makes() { Self::Makes } else { Self::Off }
    }

    fn makes(self) -> bool {
        matches!(self, Self::UsesAndMakes | Self::Makes)
    }
}

/// The seeds, as one job may use and make them.
pub(super) struct JobSeeds<'a> {
    pub seeding: Seeding,
    pub context: JobContext<'a>,
    pub preparation: &'a Preparation,
}

impl JobSeeds<'_> {
    pub fn open(&self, kind: SeedKind) -> Option<Seed> {
        let seed = matches!(self.seeding, Seeding::Uses | Seeding::UsesAndMakes)
            .then(|| kind.open(self.context.worktrees))??;
        // What another setup left says nothing about this one.
        seed.setup
            .as_ref()
            .is_none_or(|it| it.has_inputs_of(self.context.repo, self.preparation))
            .then_some(seed)
    }

    /// Copies in what `setup` would install, if a gate worktree has installed the same.
    pub async fn install(&self, worktree: &Worktree) -> Option<SetupRecord> {
        let mut seed = self.open(SeedKind::Installed)?;
        let record =
            SetupRecord::still_valid(seed.setup.take(), self.context.repo, self.preparation, &worktree.start)
                .await?;
        // An earlier install may have put packages where this one does not.
        let earlier = worktree.leftovers().await.ok()?.caches;
        for cache in earlier.iter().filter(|cache| caches::is_movable(&cache.to_string_lossy())) {
            tokio::fs::remove_dir_all(worktree.dir.join(cache)).await.ok()?;
        }
        seed.plant(worktree, self.context.stop).await.ok().map(|()| record)
    }

    pub async fn keep_installed(&self, worktree: &Worktree, setup: &Option<SetupRecord>) {
        let Some(mut record) = setup.clone().filter(|_| self.seeding.makes()) else { return };
        // Setup built nothing, or it would have no record.
        record.caches.retain(|cache| !caches::is_build_output(&cache.to_string_lossy()));
        let folders = record.caches.clone();
        if !folders.is_empty()
            && folders.iter().all(|cache| caches::is_movable(&cache.to_string_lossy()))
            && seeds::are_free_of_paths(
                &Vec::from_iter(folders.iter().map(|cache| worktree.dir.join(cache))),
                &worktree.dir,
            )
            .await
        {
            SeedKind::Installed.take(self.context, worktree, &folders, Some(record)).await;
        }
    }

    pub async fn keep_built(&self, worktree: &Worktree, setup: &Option<SetupRecord>) {
        if self.seeding.makes()
            && let Ok(Leftovers { caches: mut folders, .. }) = worktree.leftovers().await
        {
            folders.retain(|cache| worktree.dir.join(cache).join(caches::CARGO_MARK).exists());
            if !folders.is_empty() {
                SeedKind::Built.take(self.context, worktree, &folders, setup.clone()).await;
            }
        }
    }
}
