//! Where a workspace's base branches and their integration branches stand.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use api::config::Config;
use api::{CommitId, Error, TaskId, config};
use domain::BaseBranch;
use git::refs::{Tip, Update};
use git::{Repo, refs};
use parking_lot::Mutex;

use super::database::Database;

/// The base, the integration tip, and the tasks that were merged between them.
type Unlanded = ([CommitId; 2], Arc<[TaskId]>);

pub(crate) struct BranchTips {
    pub of: BaseBranch,
    pub base_name: String,
    pub base: Tip,
    pub integration: Tip,
    /// The last commit of the base that the integration branch has taken in.
    pub synced_base: CommitId,
}

pub(crate) struct Branches {
    repo: Repo,
    db: Arc<Database>,
    /// Held while a base is compared with its integration branch and the result is acted on.
    pub sync_lock: tokio::sync::Mutex<()>,
    /// The stored base branch, once there is one.
    remembered_base: Mutex<Option<String>>,
    last_unlanded: Mutex<BTreeMap<BaseBranch, Unlanded>>,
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

    pub async fn name_of(&self, config: &Config, of: &BaseBranch) -> Result<String> {
        let name = of.0.clone().or(config.base_branch.clone()).or(self.stored_base().await?);
        name.context("The workspace has no base branch yet")
    }

    /// The base branch that a person has named, which must be a local branch of theirs.
    pub async fn choose(&self, config: &Config, name: Option<&str>) -> Result<BaseBranch> {
        let usual = self.name_of(config, &BaseBranch::USUAL).await?;
        let Some(name) = name.map(str::trim).filter(|name| !name.is_empty() && *name != usual) else {
            return Ok(BaseBranch::USUAL);
        };
        if !self.repo.user_branches().await?.iter().any(|known| known == name) {
            let name = api::text::shell_word(name.trim_start_matches("origin/"));
            let detail = format!(
                "You have no local branch of that name. `git branch {name} origin/{name}` makes one."
            );
            return Err(Error::bad_request(detail).into());
        }
        Ok(BaseBranch::named(name))
    }

    /// The tasks whose merges the base branch lacks, oldest first.
    pub async fn unlanded(&self, tips: &BranchTips) -> Result<Arc<[TaskId]>> {
        let ends = [tips.base.commit.clone(), tips.integration.commit.clone()];
        if let Some((_, tasks)) = self.last_unlanded.lock().get(&tips.of).filter(|(known, _)| *known == ends)
        {
            return Ok(tasks.clone());
        }
        let merges = self.repo.task_merges(&ends[1], &[&ends[0]]).await?;
        let tasks: Arc<[_]> = merges.into_iter().map(|(_, task)| task).collect();
        self.last_unlanded.lock().insert(tips.of.clone(), (ends, tasks.clone()));
        Ok(tasks)
    }

    pub async fn integration_tip(&self, of: &BaseBranch) -> Result<CommitId> {
        let name = refs::integration(of);
        let tip = self.repo.cached_tips(&[&name]).await?.remove(&name);
        Ok(tip
            .with_context(|| format!("{} was deleted. It is made again on a retry", of.integration()))?
            .commit)
    }

    /// Deletes the refs on which the work for a base branch gathered. One that the user has checked out stays.
    pub async fn delete_gathered(&self, of: &BaseBranch) -> Result<()> {
        let names = [refs::integration(of), refs::synced_base(of), refs::proposed(of)];
        let tips = self.repo.tips(&names.each_ref().map(String::as_str)).await?;
        let free = tips.iter().filter(|(_, tip)| tip.checkout.is_none());
        self.repo
            .update_refs("its base is gone", &Vec::from_iter(free.map(|(name, _)| Update::Delete(name))))
            .await
    }

    /// Makes the integration branch if it is missing.
    pub async fn tips(&self, config: &Config, of: &BaseBranch) -> Result<BranchTips> {
        self.tips_with_name(of, self.name_of(config, of).await?).await
    }

    pub async fn tips_with_name(&self, of: &BaseBranch, base_name: String) -> Result<BranchTips> {
        let base_ref = if of.is_pull_request() { refs::pushed(&base_name) } else { refs::branch(&base_name) };
        let (integration_ref, synced_ref) = (refs::integration(of), refs::synced_base(of));
        let mut tips = self.repo.cached_tips(&[&base_ref, &integration_ref, &synced_ref]).await?;
        let base = tips.remove(&base_ref).ok_or_else(|| {
            Error::refused(match of.0 {
                None => format!(
                    "The branch {base_name} has no commit. Commit to it, or set baseBranch in {}.",
                    config::FILE
                ),
                Some(_) => format!("The branch {base_name} is gone. Make it again, or cancel its tasks."),
            })
        })?;
        let integration = match tips.remove(&integration_ref) {
            Some(integration) => integration,
            None if of.is_pull_request() => {
                return Err(Error::refused("No repair of that pull request is under way.").into());
            }
            None if self.repo.resolve(&refs::branch("sdlc")).await?.is_some() => {
                let detail = "Git cannot make sdlc/integration beside your branch named sdlc. \
                              Rename yours with `git branch -m sdlc NEW-NAME`.";
                return Err(Error::refused(detail).into());
            }
            None => {
                let at = &base.commit;
                let start = [Update::Create(&integration_ref, at), Update::Set(&synced_ref, at)];
                let started = self.repo.update_refs(&format!("start from {base_name}"), &start).await;
                started.map_err(|error| match of.0 {
                    None => error,
                    Some(_) => Error::refused(format!(
                        "Cannot make {}. Land or delete what is in its way: {error}",
                        of.integration()
                    ))
                    .into(),
                })?;
                tips.clear();
                Tip { commit: at.clone(), checkout: None }
            }
        };
        let synced_base = match tips.remove(&synced_ref) {
            Some(synced) => synced.commit,
            None => self.repo.merge_base(&base.commit, &integration.commit).await?,
        };
        Ok(BranchTips { of: of.clone(), base_name, base, integration, synced_base })
    }
}
