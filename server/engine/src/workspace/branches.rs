//! Where a workspace's base branch and its integration branch stand.

use std::sync::Arc;

use anyhow::{Context, Result};
use api::config::Config;
use api::{CommitId, Error, TaskId, config};
use git::refs::{Tip, Update};
use git::{Repo, refs};
use parking_lot::Mutex;

use super::database::Database;

/// The base, the integration tip, and the tasks that were merged between them.
type Unlanded = ([CommitId; 2], Arc<[TaskId]>);

pub(crate) struct BranchTips {
    pub base_name: String,
    pub base: Tip,
    pub integration: Tip,
    /// The last commit of the base that the integration branch has taken in.
    pub synced_base: CommitId,
}

pub(crate) struct Branches {
    repo: Repo,
    db: Arc<Database>,
    /// Held while the base is compared with the integration branch and the result is acted on.
    pub sync_lock: tokio::sync::Mutex<()>,
    /// The stored base branch, once there is one.
    remembered_base: Mutex<Option<String>>,
    last_unlanded: Mutex<Option<Unlanded>>,
}

impl Branches {
    pub fn new(repo: Repo, db: Arc<Database>) -> Self {
        Self {
            repo,
            db,
            sync_lock: Default::default(),
            remembered_base: Mutex::default(),
            last_unlanded: Mutex::default(),
        }
    }

    pub async fn stored_base(&self) -> Result<Option<String>> {
        if self.remembered_base.lock().is_none() {
            let stored = self.db.state().await?.base_branch;
            let mut remembered = self.remembered_base.lock();
            *remembered = remembered.take().or(stored);
        }
        Ok(self.remembered_base.lock().clone())
    }

    /// The tasks whose merges the base branch lacks, oldest first.
    pub async fn unlanded(&self, tips: &BranchTips) -> Result<Arc<[TaskId]>> {
        let ends = [tips.base.commit.clone(), tips.integration.commit.clone()];
        if let Some((_, tasks)) = self.last_unlanded.lock().as_ref().filter(|(known, _)| *known == ends) {
            return Ok(tasks.clone());
        }
        let merges = self.repo.task_merges(&ends[1], &[&ends[0]]).await?;
        let tasks: Arc<[_]> = merges.into_iter().map(|(_, task)| task).collect();
        *self.last_unlanded.lock() = Some((ends, tasks.clone()));
        Ok(tasks)
    }

    pub async fn integration_tip(&self) -> Result<CommitId> {
        let tip = self.repo.cached_tips(&[refs::INTEGRATION]).await?.remove(refs::INTEGRATION);
        Ok(tip.context("sdlc/integration was deleted. It is made again on a retry")?.commit)
    }

    /// Makes the integration branch if it is missing.
    pub async fn tips(&self, config: &Config) -> Result<BranchTips> {
        let remembered = self.stored_base().await?;
        let base_name =
            config.base_branch.clone().or(remembered).context("The workspace has no base branch yet")?;
        self.tips_with_base(base_name).await
    }

    pub async fn tips_with_base(&self, base_name: String) -> Result<BranchTips> {
        let base_ref = refs::branch(&base_name);
        let mut tips = self.repo.cached_tips(&[&base_ref, refs::INTEGRATION, refs::SYNCED_BASE]).await?;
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
        Ok(BranchTips { base_name, base, integration, synced_base })
    }
}
