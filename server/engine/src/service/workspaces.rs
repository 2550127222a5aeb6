//! The registry of allowed directories. No work happens outside it.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use domain::api::*;
use domain::github::Remote;
use domain::services::{Caller, Pins, Workspaces};
use domain::{Error, ErrorCode, Result, TaskId};

use crate::Engine;
use crate::bootstrap::Markers;
use crate::directories::{self, repository, understand};
use crate::git::Repo;
use crate::store::WorkspaceRow;
use crate::workspace::Workspace;

impl Engine {
    /// By id, or by any absolute path in the repository. An empty name means the default workspace.
    pub(super) async fn find(&self, name: &str) -> Result<Arc<Workspace>> {
        let all = self.workspaces.read().await.clone();
        let mut found = all.iter().find(|known| name.is_empty() || known.id == name || known.path == name);
        if found.is_none()
            && let Ok(dir) = understand(name)
            && let Ok(repo) = repository(&dir).await
        {
            found = Self::holder(&all, &repo);
            if let Some(Workspace { id, path, .. }) =
                found.filter(|it| it.repo.root != repo.root).map(Arc::as_ref)
            {
                return Err(Error::not_found(format!(
                    "{name} is another checkout of the workspace {id}. Use {path}."
                )));
            }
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

    /// Every change to a workspace starts here, or with [`Self::workspace_to_change`].
    pub(super) async fn find_to_change(&self, caller: &Caller, name: &str) -> Result<Arc<Workspace>> {
        let workspace = self.find(name).await?;
        if workspace.is_protected().await? {
            self.require_pin(caller).await?;
        }
        Ok(workspace)
    }

    pub(super) async fn workspace_to_change(&self, caller: &Caller, name: &str) -> Result<Arc<Workspace>> {
        self.workspace(&self.find_to_change(caller, name).await?.id).await
    }

    /// Protecting proves that the caller knows the PIN. With none set yet, this returns the one to set.
    async fn prove_pin(&self, caller: &Caller) -> Result<Option<NewPin>> {
        match (self.shared.store.pin().await?, caller.pin.clone()) {
            (Some(_), _) => self.require_pin(caller).await.map(|()| None),
            (None, Some(new_pin)) => {
                domain::access::check_new_pin(&new_pin).map(|()| Some(NewPin { new_pin }))
            }
            (None, None) => Err(ErrorCode::PinRequired
                .because("Protection needs a PIN. Set one, or send one with this request.")),
        }
    }

    /// Two checkouts of one repository would share sdlc/integration and its task numbers, so they count as one.
    fn holder<'a>(all: &'a [Arc<Workspace>], repo: &Repo) -> Option<&'a Arc<Workspace>> {
        all.iter().find(|known| known.repo.git_dir == repo.git_dir)
    }

    /// One that was last used by an earlier release has no note of its place, and is known by its latest run.
    async fn before_its_move<'a>(
        &self,
        repo: &Repo,
        ever: &'a [WorkspaceRow],
    ) -> Result<Option<&'a WorkspaceRow>> {
        if let Some(git_dir) = repo.moved_from() {
            return Ok(ever.iter().find(|row| row.git_dir == git_dir));
        }
        for row in ever.iter().filter(|row| !Path::new(&row.git_dir).exists()) {
            let latest = TaskId(repo.highest_task_number().await?);
            for run in self.shared.store.read(&row.id).await?.runs(latest).await? {
                if run.commit.is_some() && repo.left_by(run.id).await == run.commit {
                    return Ok(Some(row));
                }
            }
        }
        Ok(None)
    }

    pub(super) async fn register(&self, repo: &Repo) -> Result<Arc<Workspace>> {
        let mut all = self.workspaces.write().await;
        if let Some(known) = Self::holder(&all, repo) {
            let detail = format!(
                "That repository is already the workspace {}, at {}. Use that one.",
                known.id, known.path
            );
            return Err(ErrorCode::AlreadyAdded.because(detail));
        }
        let [path, git_dir] = [&repo.root, &repo.git_dir].map(|path| path.display().to_string());
        let ever = self.shared.store.workspaces().await?;
        // One that was removed or moved gets its id back, and with it its history and its protection.
        let earlier =
            ever.iter().find(|row| row.path == path).or(ever.iter().find(|row| row.git_dir == git_dir));
        let earlier = if earlier.is_some() { earlier } else { self.before_its_move(repo, &ever).await? };
        let id = earlier.map_or_else(|| free_id(&repo.root, &ever), |row| row.id.clone());
        // Its scheduler is still at work on the old path.
        let place = all.iter().position(|known| known.id == id);
        if let Some(place) = place {
            all.remove(place).stop().await;
        }
        let row = WorkspaceRow { id, path, git_dir, is_removed: false };
        self.shared.store.add_workspace(&row).await?;
        let (workspace, place) = (Workspace::start(self.shared.clone(), row), place.unwrap_or(all.len()));
        all.insert(place, workspace.clone());
        Ok(workspace)
    }
}

/// The directory's name where that is free, since the id appears in every URL.
fn free_id(root: &Path, taken: &[WorkspaceRow]) -> String {
    let name = root.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = if words.is_empty() { "workspace".to_owned() } else { words.join("-") };
    let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
    candidates.find(|id| taken.iter().all(|known| known.id != *id)).unwrap_or_default()
}

impl Workspace {
    pub(crate) async fn is_protected(&self) -> anyhow::Result<bool> {
        Ok(self.read().await?.workspace_state().await?.protected)
    }

    async fn set_protected(&self, protected: bool) -> Result<()> {
        let change = self.edit(&[], |board| {
            if std::mem::replace(&mut board.workspace.protected, protected) != protected {
                board.note(if protected { "Protected with the PIN" } else { "No longer protected" });
            }
            Ok(())
        });
        Ok(change.await?)
    }

    async fn entry(&self, is_default: bool) -> Result<WorkspaceEntry> {
        let (id, path) = (self.id.clone(), self.path.clone());
        Ok(WorkspaceEntry { id, path, is_default, is_protected: self.is_protected().await? })
    }
}

#[async_trait]
impl Workspaces for Engine {
    async fn list(&self, _: &Caller) -> Result<WorkspaceList> {
        let (all, mut workspaces) = (self.workspaces.read().await.clone(), Vec::new());
        for workspace in all {
            workspaces.push(workspace.entry(workspaces.is_empty()).await?);
        }
        Ok(WorkspaceList { workspaces })
    }

    async fn add(&self, caller: &Caller, new: NewWorkspace) -> Result<WorkspaceEntry> {
        let remote = Remote::parse(&domain::text::pasted_path(&new.path));
        let dir = match &remote {
            Some(remote) => understand(&new.into.unwrap_or_else(|| remote.usual_folder()))?,
            None => understand(&new.path)?,
        };
        let first_pin = if new.protected { self.prove_pin(caller).await? } else { None };
        if let Some(remote) = &remote {
            self.clone_to(&dir, remote).await?;
        } else if new.create {
            directories::create_project(&dir).await?;
        } else if new.init {
            directories::init(&dir).await?;
        }
        let workspace = self.register(&repository(&dir).await?).await?;
        if let Some(pin) = first_pin {
            self.set_pin(caller, pin).await?;
        }
        if new.protected {
            workspace.set_protected(true).await?;
        }
        workspace.entry(self.find("").await?.id == workspace.id).await
    }

    /// Its agents are stopped and their work is saved. None of its files or rows is deleted.
    async fn remove(&self, caller: &Caller, workspace: &str) -> Result<()> {
        let workspace = self.find_to_change(caller, workspace).await?;
        // Held until the work has stopped, so that adding it again cannot start a second scheduler beside the first.
        let mut all = self.workspaces.write().await;
        self.shared.store.remove_workspace(&workspace.id).await?;
        all.retain(|known| known.id != workspace.id);
        workspace.stop().await;
        workspace.prune_worktrees(std::time::Duration::ZERO).await;
        Ok(())
    }

    async fn protect(&self, caller: &Caller, workspace: &str, protected: bool) -> Result<()> {
        let workspace = self.find_to_change(caller, workspace).await?;
        if protected && let Some(first) = self.prove_pin(caller).await? {
            self.set_pin(caller, first).await?;
        }
        workspace.set_protected(protected).await
    }

    async fn authorize(&self, caller: &Caller, workspace: &str) -> Result<Authorization> {
        let is_protected = self.find(workspace).await?.is_protected().await?;
        match self.find_to_change(caller, workspace).await {
            Err(error) if !matches!(error.code, ErrorCode::WrongPin | ErrorCode::PinRequired) => Err(error),
            checked => Ok(Authorization { authorized: checked.is_ok(), is_protected }),
        }
    }

    async fn check_path(&self, _: &Caller, path: &str) -> Result<PathCheck> {
        let check = |status, at: &Path| {
            Ok(PathCheck {
                status,
                resolved: at.display().to_string(),
                completions: directories::completions(path),
            })
        };
        let Ok(dir) = understand(path) else { return check(PathStatus::Relative, Path::new(path)) };
        match repository(&dir).await {
            Ok(repo) if Self::holder(&self.workspaces.read().await, &repo).is_some() => {
                check(PathStatus::AlreadyAdded, &repo.root)
            }
            Ok(repo) => check(PathStatus::Repository, &repo.root),
            Err(error) => match error.code {
                ErrorCode::NotFound => check(PathStatus::Missing, &dir),
                ErrorCode::NotADirectory => check(PathStatus::File, &dir),
                ErrorCode::NotARepository => check(PathStatus::NotARepository, &dir),
                _ => Err(error),
            },
        }
    }

    async fn starting_point(&self, _: &Caller, workspace: &str) -> Result<StartingPoint> {
        Ok(self.workspace(workspace).await?.starting_point().await?)
    }
}
