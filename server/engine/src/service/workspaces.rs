//! The registry of allowed directories. No work happens outside it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use domain::api::{NewWorkspace, StartingPoint, WorkspaceEntry, WorkspaceList};
use domain::services::{Caller, Workspaces};
use domain::{Error, ErrorCode, Result};

use crate::Engine;
use crate::bootstrap::Markers;
use crate::git::Repo;
use crate::store::WorkspaceRow;
use crate::workspace::Workspace;

impl Engine {
    /// By id, or by any absolute path in the repository. An empty name means the default workspace.
    pub(super) async fn find(&self, name: &str) -> Result<Arc<Workspace>> {
        let all = self.workspaces.read().await.clone();
        let mut found = all.iter().find(|known| name.is_empty() || known.id == name || known.path == name);
        if found.is_none()
            && name.starts_with('/')
            && let Ok(repo) = repository(name).await
        {
            found = all.iter().find(|known| known.repo.root == repo.root);
        }
        found.cloned().ok_or_else(|| {
            let what = if name.is_empty() {
                "There is no workspace".to_owned()
            } else {
                format!("{name} is not a workspace")
            };
            Error::not_found(format!(
                "{what}. Add a repository with `sdlc serve DIR` or `sdlc workspace add DIR`."
            ))
        })
    }

    /// The first request for a workspace bootstraps it.
    pub(super) async fn workspace(&self, name: &str) -> Result<Arc<Workspace>> {
        let workspace = self.find(name).await?;
        workspace.bootstrap(Markers::Required).await?;
        Ok(workspace)
    }
}

/// The repository that holds the directory, however its path is spelt.
async fn repository(path: &str) -> Result<Repo> {
    let path = path.trim();
    let in_home = path.strip_prefix("~/").or((path == "~").then_some(""));
    let dir = in_home
        .and_then(|rest| Some(std::env::home_dir()?.join(rest)))
        .unwrap_or_else(|| PathBuf::from(path));
    if !dir.is_absolute() {
        return Err(Error::bad_request("Give the directory's full path, starting with / or ~."));
    }
    if !dir.exists() {
        return Err(Error::not_found(format!(
            "{path} does not exist on the server's machine. Check the spelling."
        )));
    }
    if !dir.is_dir() {
        return Err(
            ErrorCode::NotADirectory.because(format!("{path} is a file. Give the directory that holds it."))
        );
    }
    Repo::discover(&dir).await?.map_err(|reason| {
        let detail = match reason.contains("not a git repository") {
            true => {
                format!("{path} is not in a git repository. Run `git init` there and make a first commit.")
            }
            false => format!("Git cannot work in {path}: {reason}"),
        };
        ErrorCode::NotARepository.because(detail)
    })
}

/// The directory's name where that is free, since the id appears in every URL.
fn free_id(root: &Path, taken: &[Arc<Workspace>]) -> String {
    let name = root.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = if words.is_empty() { "workspace".to_owned() } else { words.join("-") };
    let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
    candidates.find(|id| taken.iter().all(|known| known.id != *id)).unwrap_or_default()
}

fn entry(position: usize, workspace: &Workspace) -> WorkspaceEntry {
    let (id, path) = (workspace.id.clone(), workspace.path.clone());
    WorkspaceEntry { id, path, is_default: position == 0, is_protected: false }
}

#[async_trait]
impl Workspaces for Engine {
    async fn list(&self, _: &Caller) -> Result<WorkspaceList> {
        let all = self.workspaces.read().await;
        Ok(WorkspaceList {
            workspaces: all.iter().enumerate().map(|(position, known)| entry(position, known)).collect(),
        })
    }

    async fn add(&self, _: &Caller, new: NewWorkspace) -> Result<WorkspaceEntry> {
        if new.protected || new.create {
            return Err(Error::bad_request(
                "This version cannot protect or create a workspace. Send only `path`.",
            ));
        }
        let repo = repository(&new.path).await?;
        let mut all = self.workspaces.write().await;
        // Two checkouts of one repository would share sdlc/integration and its task numbers.
        if let Some(known) = all.iter().find(|known| known.repo.git_dir == repo.git_dir) {
            let detail = format!(
                "That repository is already the workspace {}, at {}. Use that one.",
                known.id, known.path
            );
            return Err(ErrorCode::AlreadyAdded.because(detail));
        }
        let [path, git_dir] = [&repo.root, &repo.git_dir].map(|path| path.display().to_string());
        let row = WorkspaceRow { id: free_id(&repo.root, &all), path, git_dir };
        self.shared.store.add_workspace(&row).await?;
        let position = all.len();
        Ok(entry(position, all.push_mut(Workspace::start(self.shared.clone(), row))))
    }

    async fn starting_point(&self, _: &Caller, workspace: &str) -> Result<StartingPoint> {
        let workspace = self.workspace(workspace).await?;
        let tip = workspace.sync(&workspace.config()?).await?.integration.commit;
        Ok(workspace.repo.starting_point(tip).await?)
    }
}
