//! The workspaces of this server. No work happens in any other directory.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use api::services::Caller;
use api::{Error, ErrorCode, Result, TaskId};
use git::Repo;
use tokio::sync::RwLock;

use super::notifier;
use super::pins::PinService;
use crate::bootstrap::Toolchain;
use crate::directories::{expand_path, repository};
use crate::pipeline::scheduler;
use crate::shared::{Mode, Shared};
use crate::store::WorkspaceRow;
use crate::workspace::Workspace;
use crate::{bootstrap, forge_sync};

pub(crate) struct Registry {
    shared: Arc<Shared>,
    pins: Arc<PinService>,
    /// In the order in which they were added. The first is the default.
    workspaces: RwLock<Vec<Arc<Workspace>>>,
}

impl Registry {
    pub async fn load(shared: Arc<Shared>, pins: Arc<PinService>) -> anyhow::Result<Self> {
        let rows = shared.store.workspaces().await?.into_iter().filter(|row| !row.is_removed);
        let workspaces = RwLock::new(rows.map(|row| start(&shared, row)).collect());
        Ok(Self { shared, pins, workspaces })
    }

    pub(super) async fn all(&self) -> Vec<Arc<Workspace>> {
        self.workspaces.read().await.clone()
    }

    pub(super) async fn has(&self, repo: &Repo) -> bool {
        Self::with_same_repository(&self.workspaces.read().await, repo).is_some()
    }

    /// By id, or by any absolute path in the repository. An empty name means the default workspace.
    pub(super) async fn find(&self, name: &str) -> Result<Arc<Workspace>> {
        let all = self.all().await;
        let mut found = all.iter().find(|known| name.is_empty() || known.id == name || known.path == name);
        if found.is_none()
            && let Ok(dir) = expand_path(name)
            && let Ok(repo) = repository(&dir).await
        {
            found = Self::with_same_repository(&all, &repo);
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
    pub(super) async fn bootstrapped(&self, name: &str) -> Result<Arc<Workspace>> {
        let workspace = self.find(name).await?;
        bootstrap::run(&workspace, Toolchain::Required).await?;
        Ok(workspace)
    }

    /// Every change to a workspace starts here, or with [`Self::bootstrapped_to_change`].
    pub(super) async fn find_to_change(&self, caller: &Caller, name: &str) -> Result<Arc<Workspace>> {
        let workspace = self.find(name).await?;
        if workspace.db.state().await?.protected {
            self.pins.require_pin(caller).await?;
        }
        Ok(workspace)
    }

    pub(super) async fn bootstrapped_to_change(&self, caller: &Caller, name: &str) -> Result<Arc<Workspace>> {
        self.bootstrapped(&self.find_to_change(caller, name).await?.id).await
    }

    /// Two checkouts of one repository would share sdlc/integration and its task numbers, so they count as one.
    fn with_same_repository<'a>(all: &'a [Arc<Workspace>], repo: &Repo) -> Option<&'a Arc<Workspace>> {
        all.iter().find(|known| known.repo.git_dir == repo.git_dir)
    }

    /// The row of a repository that was moved. An earlier release did not record where a repository was, so one
    /// without that record is recognised by the commit of its latest run.
    async fn row_before_move<'a>(
        &self,
        repo: &Repo,
        ever: &'a [WorkspaceRow],
    ) -> Result<Option<&'a WorkspaceRow>> {
        if let Some(git_dir) = repo.moved_from() {
            return Ok(ever.iter().find(|row| row.git_dir == git_dir));
        }
        for row in ever.iter().filter(|row| !Path::new(&row.git_dir).exists()) {
            let latest = TaskId(repo.highest_task_number().await?);
            for run in self.shared.store.read(&row.id).await?.runs(latest)? {
                if run.commit.is_some() && repo.left_by(run.id).await == run.commit {
                    return Ok(Some(row));
                }
            }
        }
        Ok(None)
    }

    pub(super) async fn register(&self, repo: &Repo) -> Result<Arc<Workspace>> {
        let mut all = self.workspaces.write().await;
        if let Some(known) = Self::with_same_repository(&all, repo) {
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
        let earlier = if earlier.is_some() { earlier } else { self.row_before_move(repo, &ever).await? };
        let id = earlier.map_or_else(|| free_id(&repo.root, &ever), |row| row.id.clone());
        // Its scheduler is still at work on the old path.
        let position = all.iter().position(|known| known.id == id);
        if let Some(position) = position {
            all.remove(position).stop().await;
        }
        let row = WorkspaceRow { id, path, git_dir, is_removed: false };
        self.shared.store.add_workspace(&row).await?;
        let (workspace, position) = (start(&self.shared, row), position.unwrap_or(all.len()));
        all.insert(position, workspace.clone());
        Ok(workspace)
    }

    pub(super) async fn remove(&self, workspace: &Workspace) -> Result<()> {
        // Held until the work has stopped, so that adding it again cannot start a second scheduler beside the first.
        let mut all = self.workspaces.write().await;
        self.shared.store.remove_workspace(&workspace.id).await?;
        all.retain(|known| known.id != workspace.id);
        workspace.stop().await;
        workspace.config.forget_copy();
        workspace.executor.prune_worktrees(Duration::ZERO).await;
        Ok(())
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

fn start(shared: &Arc<Shared>, row: WorkspaceRow) -> Arc<Workspace> {
    let workspace = Arc::new(Workspace::new(shared.clone(), row));
    workspace.repo.note_location();
    if shared.mode != Mode::RecordOnly {
        workspace.spawn_loop(scheduler::run(workspace.clone()));
    }
    if shared.mode == Mode::Schedule {
        workspace.spawn_loop(notifier::run(workspace.clone()));
        workspace.spawn_loop(forge_sync::run(workspace.clone()));
    }
    workspace
}
