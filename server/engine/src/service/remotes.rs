//! Finding a repository on GitHub, and cloning one to work in.

use std::path::Path;

use anyhow::Context;
use async_trait::async_trait;
use domain::api::{BranchList, Repositories, Repository};
use domain::github::Remote;
use domain::services::{Caller, Remotes};
use domain::{Error, Result};
use serde::Deserialize;

use crate::directories::{repository, require_no_repository, understand};
use crate::git::Repo;
use crate::github::{GitHub, listing};
use crate::{Engine, locked};

const MOST_SHOWN: usize = 50;

#[derive(Deserialize)]
struct Listed {
    full_name: String,
    clone_url: String,
    default_branch: String,
    private: bool,
}

#[derive(Deserialize)]
struct Branch {
    name: String,
}

/// Takes a clone off the list however it ends.
struct Underway<'a>(&'a Engine, &'a str);

impl Drop for Underway<'_> {
    fn drop(&mut self) {
        locked(&self.0.clones).remove(self.1);
    }
}

impl Engine {
    fn github(&self) -> Result<&GitHub> {
        let detail = "The server has no GITHUB_TOKEN. Set it and restart, or give a repository's URL.";
        self.shared.github.as_ref().ok_or_else(|| Error::refused(detail))
    }

    /// A URL means the workspace that is its clone on that branch, which is made if there is none.
    pub(super) async fn local_name(&self, name: &str) -> Result<String> {
        let Some(remote) = Remote::parse(name) else { return Ok(name.to_owned()) };
        let known = self.workspaces.read().await.clone();
        for workspace in known {
            let configured = workspace.config().ok().and_then(|config| config.base_branch);
            let current = workspace.repo.current_branch().await.unwrap_or_default();
            let base = configured.or(workspace.stored_base().await?).or(current);
            let is_clone = workspace.repo.origin().await.is_some_and(|origin| origin.is_same_as(&remote));
            if is_clone && (remote.branch.is_none() || remote.branch == base) {
                return Ok(workspace.id.clone());
            }
        }
        let dir = understand(&remote.usual_folder())?;
        self.clone_to(&dir, &remote).await?;
        Ok(self.register(&repository(&dir).await?).await?.id.clone())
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
        if locked(&self.clones).insert(remote.url.clone(), "Connecting".to_owned()).is_some() {
            return Err(Error::refused("That repository is being cloned already. Wait for it."));
        }
        let _underway = Underway(self, &remote.url);
        let parent = dir.parent().unwrap_or(dir);
        let made = std::fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent));
        let scratch = made.with_context(|| format!("Cannot write in {}", parent.display()))?;

        let credential = self.shared.github.as_ref().filter(|it| it.hosts(remote)).map(GitHub::credential);
        let progress = |line: &str| _ = locked(&self.clones).insert(remote.url.clone(), line.to_owned());
        Repo::clone_into(scratch.path(), remote, credential.as_ref(), progress).await.map_err(|cause| {
            Error::refused(format!("The clone failed: {cause:#} Check the URL, the branch and GITHUB_TOKEN."))
        })?;
        Ok(std::fs::rename(scratch.path(), dir).with_context(|| format!("Cannot make {}", dir.display()))?)
    }
}

#[async_trait]
impl Remotes for Engine {
    async fn repositories(&self, _: &Caller, search: &str) -> Result<Repositories> {
        let all: Vec<Listed> = self.github()?.all(&listing("/user/repos", &[("sort", "pushed")])).await?;
        let search = search.to_lowercase();
        let matches =
            |it: &Listed| search.split_whitespace().all(|word| it.full_name.to_lowercase().contains(word));
        let shown = all.into_iter().filter(matches).take(MOST_SHOWN).map(|it| Repository {
            name: it.full_name,
            url: it.clone_url,
            default_branch: it.default_branch,
            is_private: it.private,
        });
        Ok(Repositories { repositories: shown.collect() })
    }

    async fn branches(&self, _: &Caller, repository: &str) -> Result<BranchList> {
        if !repository
            .split_once('/')
            .is_some_and(|(owner, name)| Remote::is_plain(owner) && Remote::is_plain(name))
        {
            return Err(Error::bad_request("Name the repository as `owner/name`."));
        }
        let all: Vec<Branch> =
            self.github()?.all(&listing(&format!("/repos/{repository}/branches"), &[])).await?;
        Ok(BranchList { branches: all.into_iter().map(|branch| branch.name).collect() })
    }

    async fn clone_progress(&self, _: &Caller, url: &str) -> Result<Option<String>> {
        Ok(Remote::parse(url).and_then(|remote| locked(&self.clones).get(&remote.url).cloned()))
    }
}
