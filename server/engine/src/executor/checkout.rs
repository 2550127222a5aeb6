//! Makes a worktree ready for an agent or for gates: the checkout, `copyFiles`, then `setup`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use domain::{CommitId, Failure, FailureCode, caches};
use serde::{Deserialize, Serialize};
use tokio::fs;

use super::pool::Warm;
use super::process::Room;
use super::{Preparation, Site, Stopped};
use crate::git::Worktree;
use crate::{digest, logs};

pub(super) struct Checkout {
    pub worktree: Worktree,
    /// The `copyFiles` that were not part of the commit.
    pub copied: Vec<String>,
    /// `None` when setup made more than caches, which the next job would then lack.
    pub setup: Option<SetupRecord>,
}

/// What a worktree's caches were made from.
#[derive(Serialize, Deserialize)]
pub(super) struct SetupRecord {
    /// A hash of the commands, and of the variables and copied files that they were given.
    terms: String,
    /// Setup saw the first. An agent may have installed what any other asks for.
    pub commits: Vec<CommitId>,
    caches: Vec<PathBuf>,
}

/// A used worktree that is at its next commit, and the caches that it kept.
type Reset = (Warm, Vec<PathBuf>);

impl Preparation {
    /// A setup may fail only because it meets its own caches, so it then gets a new worktree.
    pub(super) async fn make(
        &self,
        room: &Room,
        site: Site<'_>,
        (commit, warm): (&CommitId, Option<Warm>),
        log: &Path,
    ) -> Result<Result<Checkout, Failure>> {
        if let Some(mut warm) = warm {
            if let Ok(kept) = warm.worktree.reset(commit, site.stop).await
                && let Ok(checkout) = self.make_from(room, site, (commit, Some((warm, kept))), log).await?
            {
                return Ok(Ok(checkout));
            }
            site.repo.remove_worktree(&room.dir).await;
        }
        self.make_from(room, site, (commit, None), log).await
    }

    async fn make_from(
        &self,
        room: &Room,
        site: Site<'_>,
        (commit, warm): (&CommitId, Option<Reset>),
        log: &Path,
    ) -> Result<Result<Checkout, Failure>> {
        let failed =
            |detail: &str, evidence| Failure::new(FailureCode::SetupFailed, detail).with_evidence(evidence);
        let has_only_installed = warm.as_ref().is_some_and(|(warm, _)| warm.setup.is_some());
        let mut checkout = match self.check_out(site, &room.dir, commit, warm).await {
            Ok(checkout) => checkout,
            Err(error) if error.is::<Stopped>() => return Err(error),
            Err(error) => {
                let detail = "The worktree could not be made. Mend the cause below, then retry.";
                return Ok(Err(failed(detail, format!("{error:#}"))));
            }
        };
        if checkout.setup.is_some() {
            return Ok(Ok(checkout));
        }
        let mut log = logs::Writer::create(log)?;
        for setup in &self.setup {
            if let Some(ended) = room.check(&setup.argv(), &mut log, self.timeout_seconds, site.stop).await? {
                let detail =
                    format!("The setup command `{setup}` {}. Mend it or its cause, then retry.", ended.how);
                return Ok(Err(failed(&detail, ended.evidence)));
            }
        }
        let left = checkout.worktree.leftovers().await?;
        let is_copy = |path: &PathBuf| checkout.copied.iter().any(|name| path == Path::new(name));
        // In a worktree whose setup built nothing before, build output is the agent's or the gates'.
        let has_built = !has_only_installed
            && left.caches.iter().any(|path| caches::is_build_output(&path.to_string_lossy()));
        if !has_built && left.others.iter().all(is_copy) && !checkout.worktree.has_tracked_changes().await? {
            checkout.setup = Some(self.record(site, commit, left.caches));
        }
        Ok(Ok(checkout))
    }

    fn record(&self, site: Site<'_>, commit: &CommitId, caches: Vec<PathBuf>) -> SetupRecord {
        let files =
            self.copy_files.iter().map(|name| std::fs::read(site.repo.root.join(name)).ok().map(digest));
        let variables = self.pass_env.iter().map(|name| std::env::var(name).ok());
        let terms =
            serde_json::json!([self.setup, self.pass_env, files.chain(variables).collect::<Vec<_>>()]);
        SetupRecord { terms: digest(terms.to_string()), commits: vec![commit.clone()], caches }
    }

    /// The result has a setup record if setup need not run.
    async fn check_out(
        &self,
        site: Site<'_>,
        dir: &Path,
        commit: &CommitId,
        warm: Option<Reset>,
    ) -> Result<Checkout> {
        fs::create_dir_all(site.worktrees).await?;
        let (worktree, earlier) = match warm {
            Some((Warm { worktree, setup, .. }, kept)) => {
                (worktree, setup.filter(|it| it.caches.iter().all(|cache| kept.contains(cache))))
            }
            None => (site.repo.add_worktree(dir, commit, site.stop).await?, None),
        };
        let mut now = self.record(site, commit, Vec::new());
        let mut holds = self.setup.is_empty();
        if let Some(earlier) = earlier.filter(|earlier| !holds && earlier.terms == now.terms) {
            holds = self.has_same_inputs(site, &earlier.commits, commit).await;
            now.caches = earlier.caches;
        }
        Ok(Checkout { worktree, copied: self.copy_in(site, dir).await?, setup: holds.then_some(now) })
    }

    async fn has_same_inputs(&self, site: Site<'_>, earlier: &[CommitId], commit: &CommitId) -> bool {
        for earlier in earlier.iter().filter(|&earlier| earlier != commit) {
            let changed = site.repo.changed_paths(earlier, commit).await;
            if !changed.is_ok_and(|paths| !paths.iter().any(|path| caches::is_setup_input(path, &self.setup)))
            {
                return false;
            }
        }
        true
    }

    async fn copy_in(&self, site: Site<'_>, dir: &Path) -> Result<Vec<String>> {
        let mut copied = Vec::new();
        for name in self.copy_files.iter().filter(|name| !dir.join(name).exists()) {
            let target = dir.join(name);
            // The commit may be an agent's, with a link that leads out of the worktree.
            let has_link = target.ancestors().take_while(|path| *path != dir).any(Path::is_symlink);
            ensure!(!has_link, "{name} in copyFiles lies behind a symbolic link in this commit");
            fs::create_dir_all(target.parent().unwrap_or(dir)).await?;
            let copy = fs::copy(site.repo.root.join(name), target).await;
            copy.with_context(|| format!("Cannot copy {name}, which copyFiles names"))?;
            copied.push(name.clone());
        }
        Ok(copied)
    }
}
