//! Keeps the integration branch up with the user's commits on the base branch.

use anyhow::Result;
use domain::board::Board;
use domain::config::Config;
use domain::sync::{Ancestry, SyncStep};
use domain::{CommitId, TaskKind};

use crate::branches::Branches;
use crate::git::refs::{self, Update};
use crate::workspace::Workspace;

impl Workspace {
    /// Returns the branches as they stand afterwards.
    pub(crate) async fn sync(&self, config: &Config) -> Result<Branches> {
        let _turn = self.sync_turn.lock().await;
        let mut branches = self.branches(config).await?;
        if branches.synced_base == branches.base.commit {
            return Ok(branches);
        }
        let board = self.read().await?.board(&[]).await?;
        let is_under_way =
            board.open_tasks().any(|task| matches!(task.kind, TaskKind::Sync | TaskKind::Rebuild));
        let (base, integration) = (branches.base.commit.clone(), branches.integration.commit.clone());
        if is_under_way {
            return Ok(branches);
        }

        let name = &branches.base_name;
        let synced = Update::Set(refs::SYNCED_BASE, &base);
        match self.ancestry(&branches).await?.next_step() {
            SyncStep::UpToDate => self.repo.update_refs("base is merged", &[synced]).await?,
            SyncStep::FastForward if branches.integration.checkout.is_some() => {}
            SyncStep::FastForward => {
                let forward = Update::Swap { name: refs::INTEGRATION, from: &integration, to: &base };
                self.repo.update_refs(&format!("follow {name}"), &[forward, synced]).await?;
                let message = format!("sdlc/integration followed {name} to {}", base.short());
                self.note(message).await?;
                branches.integration.commit = base;
            }
            SyncStep::Merge | SyncStep::Escalate if board.workspace.sync_offered.as_ref() == Some(&base) => {}
            step => {
                let fork = branches.synced_base.clone();
                self.edit(&[], |board| {
                    board.workspace.sync_offered = Some(base.clone());
                    if step == SyncStep::Escalate {
                        return board.report_rewritten_base(name, &self.path);
                    }
                    let objective = format!("Merge your new commits on {name} into sdlc/integration");
                    self.add_system_change(board, TaskKind::Sync, &objective, (fork, base));
                    Ok(())
                })
                .await?;
            }
        }
        Ok(branches)
    }

    async fn ancestry(&self, branches: &Branches) -> Result<Ancestry> {
        let (repo, base, integration) = (&self.repo, &branches.base.commit, &branches.integration.commit);
        let mut ancestry = Ancestry {
            base_in_integration: repo.is_ancestor(base, integration).await?,
            integration_in_base: repo.is_ancestor(integration, base).await?,
            base_kept_its_history: repo.is_ancestor(&branches.synced_base, base).await?,
            base_has_all_the_work: false,
        };
        if ancestry.next_step() == SyncStep::Merge {
            ancestry.base_has_all_the_work =
                repo.already_has(base, &branches.synced_base, integration).await?;
        }
        Ok(ancestry)
    }

    pub(super) fn add_system_change(
        &self,
        board: &mut Board,
        kind: TaskKind,
        objective: &str,
        change: (CommitId, CommitId),
    ) {
        board.add_system_change(kind, objective, &self.path, change, |run| {
            self.run_dir(run).display().to_string()
        });
    }
}
