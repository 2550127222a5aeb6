//! The data directory: where things are in it, and the lock that gives it one owner at a time.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use api::RunId;
use serde::{Deserialize, Serialize};

use crate::atomic_write::write_whole;
use crate::worktree_dir;

#[derive(Clone, Debug)]
pub struct DataDir {
    path: PathBuf,
    /// The user's `--worktree-dir`.
    chosen_worktree_dir: Option<PathBuf>,
}

/// Proof that this process owns the directory. The system releases it when the process ends, however it ends.
pub struct DataLock {
    pub dir: DataDir,
    pub owner_token: String,
    /// Signs a browser in. It differs from the owner's token, so that a browser cannot approve with it.
    pub sign_in_key: String,
    /// Holds a folder of worktrees for each workspace.
    pub worktree_root: PathBuf,
    _lock: File,
}

/// `server.json`: how to reach the process that holds the lock.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerInfo {
    pub url: String,
    pub pid: u32,
    pub sign_in_url: String,
}

impl DataDir {
    pub fn create(path: &Path, chosen_worktree_dir: Option<PathBuf>) -> Result<Self> {
        let made =
            DirBuilder::new().recursive(true).mode(0o700).create(path).and_then(|()| path.canonicalize());
        made.map(|path| Self { path, chosen_worktree_dir })
            .with_context(|| format!("Cannot use {} for data. Name another with --data-dir", path.display()))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `None` when another process holds it.
    pub fn try_lock(&self) -> Result<Option<DataLock>> {
        let lock = File::options().create(true).append(true).open(self.path.join("lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            other => other.context("Cannot lock the data directory")?,
        }
        // A server that was killed leaves this file behind.
        fs::remove_file(self.server_file()).ok();
        let (owner_token, sign_in_key) = (self.secret("token")?, self.secret("sign-in-key")?);
        let worktree_root = worktree_dir::choose(&self.path, self.chosen_worktree_dir.as_deref())?;
        Ok(Some(DataLock { dir: self.clone(), owner_token, sign_in_key, worktree_root, _lock: lock }))
    }

    pub fn server(&self) -> Option<ServerInfo> {
        serde_json::from_slice(&fs::read(self.server_file()).ok()?).ok()
    }

    pub fn owner_token(&self) -> Result<String> {
        self.secret("token")
    }

    pub fn announce(&self, server: &ServerInfo) -> Result<()> {
        write_whole(&self.server_file(), &serde_json::to_string_pretty(server)?)
    }

    pub fn secret(&self, name: &str) -> Result<String> {
        let path = self.path.join(name);
        if !path.exists() {
            write_whole(&path, &crate::new_secret())?;
        }
        let secret = fs::read_to_string(&path)?.trim().to_owned();
        anyhow::ensure!(!secret.is_empty(), "{} is empty. Delete it, and a new one is made", path.display());
        Ok(secret)
    }

    fn server_file(&self) -> PathBuf {
        self.path.join("server.json")
    }

    pub fn database(&self) -> PathBuf {
        self.path.join("sdlc.db")
    }

    /// Holds the server's own log.
    pub fn log_dir(&self) -> PathBuf {
        self.path.join("logs")
    }

    pub(crate) fn supervisor_lock(&self) -> PathBuf {
        self.path.join("supervisors.lock")
    }

    /// The logs of the last check of the workspace's base.
    pub fn base_check(&self, workspace: &str) -> PathBuf {
        self.path.join("checks").join(workspace)
    }

    /// A copy of the workspace's last valid config.
    pub fn last_config(&self, workspace: &str) -> PathBuf {
        self.path.join("configs").join(format!("{workspace}.yml"))
    }

    pub fn attachments(&self, workspace: &str) -> PathBuf {
        self.path.join("attachments").join(workspace)
    }

    pub fn runs(&self, workspace: &str) -> PathBuf {
        self.path.join("runs").join(workspace)
    }

    pub fn run(&self, workspace: &str, run: RunId) -> PathBuf {
        self.runs(workspace).join(run.to_string())
    }
}

impl DataLock {
    pub fn worktrees(&self, workspace: &str) -> PathBuf {
        self.worktree_root.join(workspace)
    }

    pub fn former_worktrees(&self, workspace: &str) -> Vec<PathBuf> {
        let roots = worktree_dir::former(&self.dir.path, &self.worktree_root);
        roots.into_iter().map(|root| root.join(workspace)).filter(|dir| dir.exists()).collect()
    }
}

impl Drop for DataLock {
    fn drop(&mut self) {
        fs::remove_file(self.dir.server_file()).ok();
    }
}
