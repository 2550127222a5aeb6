//! Finding a repository on the forge, and cloning one to work in.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use api::services::{Caller, Remotes};
use api::{BranchList, Error, Repositories, Repository, Result};
use async_trait::async_trait;
use domain::forge::{Remote, advice};
use forge::{Forge, Forges};
use git::Repo;
use parking_lot::Mutex;

use super::pins::PinService;
use super::registry::Registry;
use crate::directories::{expand_path, repository, require_no_repository};

const MAX_SHOWN: usize = 50;

pub(crate) struct RemoteService {
    registry: Arc<Registry>,
    pins: Arc<PinService>,
    forges: Forges,
    /// The clones that are under way, by URL, each with its progress.
    clones: Mutex<HashMap<String, String>>,
}

/// Takes a clone off the list however it ends.
struct Underway<'a>(&'a RemoteService, &'a str);

impl Drop for Underway<'_> {
    fn drop(&mut self) {
        self.0.clones.lock().remove(self.1);
    }
}

impl RemoteService {
    pub fn new(registry: Arc<Registry>, pins: Arc<PinService>, forges: Forges) -> Self {
        Self { registry, pins, forges, clones: Mutex::default() }
    }

    /// The one with this name, or all.
    fn forges(&self, name: Option<&str>) -> Result<Vec<&dyn Forge>> {
        let all = self.forges.all.iter().map(Arc::as_ref);
        let named = Vec::from_iter(
            all.filter(|forge| name.is_none_or(|name| name.eq_ignore_ascii_case(forge.name()))),
        );
        if named.is_empty() { Err(Error::refused(advice::NO_TOKEN)) } else { Ok(named) }
    }

    /// A URL means the workspace that is its clone on that branch, which is made if there is none.
    pub(super) async fn local_name(&self, caller: &Caller, name: &str) -> Result<String> {
        let Some(remote) = Remote::parse(name) else { return Ok(name.to_owned()) };
        for workspace in self.registry.all().await {
            let configured = workspace.config.load().ok().and_then(|config| config.base_branch);
            let current = workspace.repo.current_branch().await.unwrap_or_default();
            let base = configured.or(workspace.branches.stored_base().await?).or(current);
            let is_clone =
                workspace.repo.remote("origin").await.iter().any(|origin| origin.is_same_as(&remote));
            if is_clone && (remote.branch.is_none() || remote.branch == base) {
                return Ok(workspace.id.clone());
            }
        }
        self.pins.guard_new_workspace(caller).await?;
        let dir = expand_path(&remote.usual_folder())?;
        self.clone_to(&dir, &remote).await?;
        Ok(self.registry.register(&repository(&dir).await?).await?.id.clone())
    }

    /// The clone is made beside `dir` and then renamed, so one that fails leaves nothing half made.
    pub(super) async fn clone_to(&self, dir: &Path, remote: &Remote) -> Result<()> {
        remote.require_no_credentials()?;
        if dir.read_dir().map_or(dir.exists(), |mut entries| entries.next().is_some()) {
            let dir = dir.display();
            return Err(Error::refused(format!(
                "{dir} is not empty. Add it as it is, or clone into another place."
            )));
        }
        require_no_repository(dir).await?;
        if self.clones.lock().insert(remote.url.clone(), "Connecting".to_owned()).is_some() {
            return Err(Error::refused("That repository is being cloned already. Wait for it."));
        }
        let _underway = Underway(self, &remote.url);
        let parent = dir.parent().unwrap_or(dir);
        let made = std::fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent));
        let scratch = made.with_context(|| format!("Cannot write in {}", parent.display()))?;

        let credential = self.forges.hosting(remote).map(|forge| forge.credential());
        let progress = |line: &str| _ = self.clones.lock().insert(remote.url.clone(), line.to_owned());
        Repo::clone_into(scratch.path(), remote, credential.as_ref(), progress).await.map_err(|cause| {
            Error::refused(format!("The clone failed: {cause:#} {}", advice::CHECK_CLONE))
        })?;
        Ok(std::fs::rename(scratch.path(), dir).with_context(|| format!("Cannot make {}", dir.display()))?)
    }
}

#[async_trait]
impl Remotes for RemoteService {
    async fn repositories(&self, _: &Caller, forge: Option<&str>, search: &str) -> Result<Repositories> {
        let mut lists =
            futures::future::join_all(self.forges(forge)?.into_iter().map(Forge::repositories)).await;
        // One forge that does not answer must not hide the others.
        if lists.iter().all(|list| list.is_err()) {
            lists.remove(0)?;
        }
        let search = search.to_lowercase();
        let matches =
            |it: &Repository| search.split_whitespace().all(|word| it.name.to_lowercase().contains(word));
        let shown =
            lists.into_iter().flatten().flat_map(|list| list.into_iter().filter(matches).take(MAX_SHOWN));
        Ok(Repositories { repositories: shown.collect() })
    }

    async fn branches(&self, _: &Caller, forge: &str, repository: &str) -> Result<BranchList> {
        if !repository.contains('/') || !repository.split('/').all(Remote::is_plain) {
            return Err(Error::bad_request("Name the repository as `owner/name`."));
        }
        Ok(BranchList { branches: self.forges(Some(forge))?[0].branches(repository).await? })
    }

    async fn clone_progress(&self, _: &Caller, url: &str) -> Result<Option<String>> {
        Ok(Remote::parse(url).and_then(|remote| self.clones.lock().get(&remote.url).cloned()))
    }
}
