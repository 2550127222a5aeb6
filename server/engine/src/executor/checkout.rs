//! Makes a worktree ready for an agent or for gates: the checkout, `copyFiles`, then `setup`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use domain::{CommitId, Failure, FailureCode};
use tokio::fs;

use super::process::Room;
use super::{Preparation, Site};
use crate::git::Worktree;
use crate::logs;

pub(super) struct Checkout {
    pub worktree: Worktree,
    /// The `copyFiles` that were not part of the commit.
    pub copied: Vec<String>,
}

impl Preparation {
    pub(super) async fn make(
        &self,
        room: &Room,
        site: Site<'_>,
        commit: &CommitId,
        log: &Path,
    ) -> Result<Result<Checkout, Failure>> {
        let checkout = match self.check_out(site, &room.dir, commit).await {
            Ok(checkout) => checkout,
            Err(error) => {
                let detail = "The worktree could not be made. Mend the cause below, then retry.";
                return Ok(Err(
                    Failure::new(FailureCode::SetupFailed, detail).with_evidence(format!("{error:#}"))
                ));
            }
        };
        if self.setup.is_empty() {
            return Ok(Ok(checkout));
        }
        let mut log = logs::Writer::create(log)?;
        for setup in &self.setup {
            if let Some(failed) = room.check(&setup.argv(), &mut log, self.timeout_seconds, site.stop).await?
            {
                let detail =
                    format!("The setup command `{setup}` {}. Mend it or its cause, then retry.", failed.how);
                return Ok(
                    Err(Failure::new(FailureCode::SetupFailed, detail).with_evidence(failed.evidence)),
                );
            }
        }
        Ok(Ok(checkout))
    }

    async fn check_out(&self, site: Site<'_>, dir: &Path, commit: &CommitId) -> Result<Checkout> {
        fs::create_dir_all(site.worktrees).await?;
        let worktree = site.repo.add_worktree(dir, commit).await?;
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
        Ok(Checkout { worktree, copied })
    }
}
