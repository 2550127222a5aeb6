//! Adding, removing and protecting workspaces.

use domain::BaseBranch;
use std::path::Path;
use std::sync::Arc;

use api::services::{Caller, Pins, Workspaces};
use api::{
    Authorization, ErrorCode, NewWorkspace, PathCheck, PathStatus, Result, StartingPoint, WorkspaceEntry,
    WorkspaceList,
};
use async_trait::async_trait;
use domain::forge::Remote;

use super::pins::PinService;
use super::registry::Registry;
use super::remotes::RemoteService;
use crate::directories::{expand_path, repository};
use crate::workspace::{Database, Workspace};
use crate::{directories, sync};

const MAX_OFFERED_BRANCHES: usize = 100;

pub(crate) struct WorkspaceService {
    pub registry: Arc<Registry>,
    pub pins: Arc<PinService>,
    pub remotes: Arc<RemoteService>,
}

async fn set_protected(db: &Database, protected: bool) -> Result<()> {
    let change = db.edit(&[], |board| {
        if std::mem::replace(&mut board.workspace.protected, protected) != protected {
            board.events.note(if protected { "Protected with the PIN" } else { "No longer protected" });
        }
        Ok(())
    });
    Ok(change.await?)
}

async fn entry(workspace: &Workspace, is_default: bool) -> Result<WorkspaceEntry> {
    let (id, path) = (workspace.id.clone(), workspace.path.clone());
    Ok(WorkspaceEntry { id, path, is_default, is_protected: workspace.db.state().await?.protected })
}

#[async_trait]
impl Workspaces for WorkspaceService {
    async fn list(&self, _: &Caller) -> Result<WorkspaceList> {
        let (all, mut workspaces) = (self.registry.all().await, Vec::new());
        for workspace in all {
            workspaces.push(entry(&workspace, workspaces.is_empty()).await?);
        }
        Ok(WorkspaceList { workspaces })
    }

    async fn add(&self, caller: &Caller, new: NewWorkspace) -> Result<WorkspaceEntry> {
        self.pins.guard_new_workspace(caller).await?;
        let remote = match Remote::parse(&api::text::pasted_path(&new.path)) {
            None if new.clone || new.into.is_some() => Some(directories::local_remote(&new.path)?),
            remote => remote,
        };
        let dir = match &remote {
            Some(remote) => expand_path(&new.into.unwrap_or_else(|| remote.usual_folder()))?,
            None => expand_path(&new.path)?,
        };
        let first_pin = if new.protected { self.pins.require_or_take_first(caller).await? } else { None };
        if let Some(remote) = &remote {
            self.remotes.clone_to(&dir, remote).await?;
        } else if new.create {
            directories::create_project(&dir).await?;
        } else if new.init {
            directories::init(&dir).await?;
        }
        let workspace = self.registry.register(&repository(&dir).await?).await?;
        if let Some(pin) = first_pin {
            self.pins.set_pin(caller, pin).await?;
        }
        if new.protected {
            set_protected(&workspace.db, true).await?;
        }
        entry(&workspace, self.registry.find("").await?.id == workspace.id).await
    }

    /// Its agents are stopped and their work is saved. None of its files or rows is deleted.
    async fn remove(&self, caller: &Caller, workspace: &str) -> Result<()> {
        let workspace = self.registry.find_to_change(caller, workspace).await?;
        self.registry.remove(&workspace).await
    }

    async fn protect(&self, caller: &Caller, workspace: &str, protected: bool) -> Result<()> {
        let workspace = self.registry.find_to_change(caller, workspace).await?;
        if protected && let Some(first) = self.pins.require_or_take_first(caller).await? {
            self.pins.set_pin(caller, first).await?;
        }
        set_protected(&workspace.db, protected).await
    }

    async fn authorize(&self, caller: &Caller, workspace: &str) -> Result<Authorization> {
        let is_protected = self.registry.find(workspace).await?.db.state().await?.protected;
        match self.registry.find_to_change(caller, workspace).await {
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
        let Ok(dir) = expand_path(path) else { return check(PathStatus::Relative, Path::new(path)) };
        match repository(&dir).await {
            Ok(repo) if self.registry.has(&repo).await => check(PathStatus::AlreadyAdded, &repo.root),
            Ok(repo) => check(PathStatus::Repository, &repo.root),
            Err(error) => match error.code {
                ErrorCode::NotFound => check(PathStatus::Missing, &dir),
                ErrorCode::NotADirectory => check(PathStatus::File, &dir),
                ErrorCode::NotARepository => check(PathStatus::NotARepository, &dir),
                _ => Err(error),
            },
        }
    }

    async fn starting_point(
        &self,
        _: &Caller,
        workspace: &str,
        base_branch: Option<&str>,
    ) -> Result<StartingPoint> {
        let workspace = self.registry.bootstrapped(workspace).await?;
        let (repo, branches, config) = (&workspace.repo, &workspace.branches, workspace.config.load()?);
        let of = branches.choose(&config, base_branch).await?;
        let branch = branches.name_of(&config, &of).await?;
        // Only looking at another branch gives it no integration branch.
        let commit = match of == BaseBranch::USUAL || workspace.db.state().await?.other_bases().contains(&of)
        {
            true => sync::run(&workspace, &config, &of).await?.integration.commit,
            false => repo
                .resolve(&git::refs::branch(&branch))
                .await?
                .ok_or_else(|| api::Error::refused(format!("{branch} is gone. Pick another branch.")))?,
        };
        let (subject, checkout, mut other_branches) =
            tokio::try_join!(repo.subject(&commit), repo.checkout_beside(&commit), repo.user_branches())?;
        let usual = branches.name_of(&config, &BaseBranch::USUAL).await?;
        other_branches.retain(|name| *name != usual);
        other_branches.truncate(MAX_OFFERED_BRANCHES);
        let (uncommitted, warnings) = (checkout.uncommitted.len(), checkout.warnings(&branch));
        Ok(StartingPoint { commit, subject, uncommitted, branch, warnings, other_branches })
    }
}
