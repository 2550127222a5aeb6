//! Where a workspace's base branch and its integration branch stand.

use std::sync::Arc;

use anyhow::{Context, Result};
use domain::api::StartingPoint;
use domain::config::{self, Config};
use domain::{CommitId, Error, TaskId};

use crate::git::refs::{self, Tip, Update};
use crate::locked;
use crate::workspace::Workspace;

/// The base, the integration tip, and the tasks that were merged between them.
pub(crate) type Unlanded = ([CommitId; 2], Arc<[TaskId]>);

pub(crate) struct Branches {
    pub base_name: String,
    pub base: Tip,
    pub integration: Tip,
    pub synced_base: CommitId,
}

impl Workspace {
    pub async fn stored_base(&self) -> Result<Option<String>> {
        if locked(&self.remembered_base).is_none() {
            let stored = self.read().await?.workspace_state().await?.base_branch;
            let mut remembered = locked(&self.remembered_base);
            *remembered = remembered.take().or(stored);
        }
        Ok(locked(&self.remembered_base).clone())
    }

    /// The tasks whose merges the base branch lacks, oldest first.
    pub async fn unlanded(&self, branches: &Branches) -> Result<Arc<[TaskId]>> {
        let ends = [branches.base.commit.clone(), branches.integration.commit.clone()];
        if let Some((_, tasks)) = locked(&self.last_unlanded).as_ref().filter(|(known, _)| *known == ends) {
            return Ok(tasks.clone());
        }
        let merges = self.repo.task_merges(&ends[1], &[&ends[0]]).await?;
        let tasks: Arc<[_]> = merges.into_iter().map(|(_, task)| task).collect();
        *locked(&self.last_unlanded) = Some((ends, tasks.clone()));
        Ok(tasks)
    }

    pub async fn starting_point(&self) -> Result<StartingPoint> {
        let Branches { base_name: branch, integration, .. } = self.sync(&self.config()?).await?;
        let commit = integration.commit;
        let (subject, checkout) =
            tokio::try_join!(self.repo.subject(&commit), self.repo.checkout_beside(&commit))?;
        let (uncommitted, warnings) = (checkout.uncommitted.len(), checkout.warnings(&branch));
        Ok(StartingPoint { commit, subject, uncommitted, branch, warnings })
    }

    pub async fn integration_tip(&self) -> Result<CommitId> {
        let tip = self.repo.watched_tips(&[refs::INTEGRATION]).await?.remove(refs::INTEGRATION);
        Ok(tip.context("sdlc/integration was deleted. It is made again on a retry")?.commit)
    }

    /// Makes the integration branch if it is missing.
    pub async fn branches(&self, config: &Config) -> Result<Branches> {
        let remembered = self.stored_base().await?;
        let base_name =
            config.base_branch.clone().or(remembered).context("The workspace has no base branch yet")?;
        self.branches_from(base_name).await
    }

    pub async fn branches_from(&self, base_name: String) -> Result<Branches> {
        let base_ref = refs::branch(&base_name);
        let mut tips = self.repo.watched_tips(&[&base_ref, refs::INTEGRATION, refs::SYNCED_BASE]).await?;
        let base = tips.remove(&base_ref).ok_or_else(|| {
            let file = config::FILE;
            Error::refused(format!(
                "The branch {base_name} has no commit. Commit to it, or set baseBranch in {file}."
            ))
        })?;
        let integration = match tips.remove(refs::INTEGRATION) {
            Some(integration) => integration,
            None if self.repo.resolve(&refs::branch("sdlc")).await?.is_some() => {
                let detail = "Git cannot make sdlc/integration beside your branch named sdlc. \
                              Rename yours with `git branch -m sdlc NEW-NAME`.";
                return Err(Error::refused(detail).into());
            }
            None => {
                let at = &base.commit;
                let start = [Update::Create(refs::INTEGRATION, at), Update::Set(refs::SYNCED_BASE, at)];
                self.repo.update_refs(&format!("start from {base_name}"), &start).await?;
                tips.clear();
                Tip { commit: at.clone(), checkout: None }
            }
        };
        let synced_base = match tips.remove(refs::SYNCED_BASE) {
            Some(synced) => synced.commit,
            None => self.repo.merge_base(&base.commit, &integration.commit).await?,
        };
        Ok(Branches { base_name, base, integration, synced_base })
    }
}
