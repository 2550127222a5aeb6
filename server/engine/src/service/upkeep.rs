//! What the data directory takes up, freeing some of it, and backing it up.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use api::services::{Caller, Upkeep};
use api::{Backup, BaseCheck, BaseCheckQuery, Collected, Diagnosis, Error, Result, RunId, Storage};
use async_trait::async_trait;
use domain::access;

use super::doctor;
use super::registry::Registry;
use crate::shared::Shared;
use crate::workspace::Workspace;

pub(crate) struct UpkeepService {
    pub registry: Arc<Registry>,
    pub shared: Arc<Shared>,
}

fn entries(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn disk_use(dir: PathBuf) -> u64 {
    let (mut total, mut pending) = (0, Vec::from_iter(entries(&dir)));
    while let Some(path) = pending.pop() {
        let Ok(found) = path.symlink_metadata() else { continue };
        total += found.blocks() * 512;
        if found.is_dir() {
            pending.extend(entries(&path));
        }
    }
    total
}

async fn measure(workspace: &Workspace) -> Result<Storage> {
    let (worktrees, runs) = (workspace.executor.worktrees.clone(), workspace.run_folders.parent());
    let measured = tokio::task::spawn_blocking(|| Storage {
        worktrees: runner::worktrees_in(&worktrees).iter().filter(|path| path.is_dir()).count() as u32,
        worktree_bytes: disk_use(worktrees),
        run_bytes: disk_use(runs),
    });
    Ok(measured.await.context("Measuring the disk failed")?)
}

/// Removes only the output of setup and gates, which running them again would reproduce.
async fn remove_old_logs(workspace: &Workspace) -> Result<()> {
    let cutoff =
        runner::now() - i64::from(workspace.config.load()?.execution.worktree_retention_days) * 86_400_000;
    for dir in entries(&workspace.run_folders.parent()) {
        let Some(run) = dir.file_name().and_then(|name| name.to_str()?.parse::<RunId>().ok()) else {
            continue;
        };
        let task = workspace.db.read().await?.tasks([run.task])?.pop();
        if task.is_some_and(|task| task.state.is_final() && task.updated_at <= cutoff) {
            let is_log = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "log");
            entries(&dir).filter(is_log).for_each(|log| drop(fs::remove_file(log)));
        }
    }
    Ok(())
}

#[async_trait]
impl Upkeep for UpkeepService {
    async fn diagnose(&self, caller: &Caller, workspace: &str) -> Result<Diagnosis> {
        doctor::examine(&self.registry, &self.shared, caller, workspace).await
    }

    async fn base_check(&self, _: &Caller, workspace: &str, query: BaseCheckQuery) -> Result<BaseCheck> {
        Ok(self.registry.find(workspace).await?.gates.base_check_output.read(query.after))
    }

    async fn storage(&self, _: &Caller, workspace: &str) -> Result<Storage> {
        measure(&*self.registry.find(workspace).await?).await
    }

    async fn collect(&self, caller: &Caller, workspace: &str) -> Result<Collected> {
        let workspace = self.registry.bootstrapped_to_change(caller, workspace).await?;
        let total = |storage: &Storage| storage.worktree_bytes + storage.run_bytes;
        let before = total(&measure(&workspace).await?);
        remove_old_logs(&workspace).await?;
        // Saves what a crash or a full disk left, before its worktree can go.
        workspace.executor.recover_worktrees().await?;
        workspace.executor.prune_worktrees(Duration::ZERO).await;
        let storage = measure(&workspace).await?;
        Ok(Collected { freed_bytes: before.saturating_sub(total(&storage)), storage })
    }

    async fn back_up(&self, caller: &Caller, backup: Backup) -> Result<Backup> {
        access::may_back_up(caller)?;
        let path = Path::new(&backup.path);
        let folder = path.parent().filter(|folder| path.is_absolute() && folder.is_dir());
        let folder = folder.ok_or_else(|| Error::bad_request("Give a full path in a folder that exists."))?;
        if path.symlink_metadata().is_ok() {
            return Err(Error::refused(format!(
                "{} exists, and is left as it is. Name a new file.",
                backup.path
            )));
        }
        let write = async {
            let copy = tempfile::NamedTempFile::new_in(folder)?;
            self.shared.store.copy_to(copy.path()).await?;
            copy.as_file().sync_all()?;
            anyhow::Ok(copy.persist_noclobber(path)?)
        };
        write.await.with_context(|| format!("Cannot write {}", backup.path))?;
        Ok(backup)
    }
}
