//! One allowed directory: its repository, its config, and the one way to change its tasks.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use domain::board::Board;
use domain::config::{self, Config};
use domain::{CommitId, Error, ErrorCode, Run, RunId, TaskId};
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::executor::Site;
use crate::git::Repo;
use crate::git::refs::{self, Tip, Update};
use crate::store::{Tx, WorkspaceRow};
use crate::{Mode, Shared, pipeline, run_files};

pub(crate) struct Workspace {
    pub id: String,
    pub path: String,
    pub repo: Repo,
    pub shared: Arc<Shared>,
    worktrees: PathBuf,
    /// Stops the scheduler and every job, when the server ends or the workspace is removed.
    pub stopping: CancellationToken,
    scheduler: TaskTracker,
    /// Brings the scheduler's next tick forward.
    pub wake: Notify,
    /// Changes whenever an event has been stored.
    pub news: watch::Sender<()>,
    /// Held while the config file is read in order to be written.
    pub config_turn: tokio::sync::Mutex<()>,
    /// Held while the base branch is compared with integration and the result acted on.
    pub sync_turn: tokio::sync::Mutex<()>,
    pub gate_slots: pipeline::Slots,
}

pub(crate) struct Branches {
    pub base_name: String,
    pub base: Tip,
    pub integration: Tip,
    pub synced_base: CommitId,
}

impl Workspace {
    pub fn start(shared: Arc<Shared>, row: WorkspaceRow) -> Arc<Self> {
        let workspace = Arc::new(Self {
            repo: Repo::new(row.path.clone().into(), row.git_dir.into()),
            worktrees: shared.data.dir.worktrees(&row.id),
            stopping: shared.shutdown.child_token(),
            scheduler: TaskTracker::new(),
            id: row.id,
            path: row.path,
            shared,
            wake: Notify::new(),
            news: watch::Sender::new(()),
            config_turn: Default::default(),
            sync_turn: Default::default(),
            gate_slots: Default::default(),
        });
        if workspace.shared.mode == Mode::Schedule {
            workspace.shared.work.spawn(workspace.scheduler.track_future(pipeline::run(workspace.clone())));
        }
        workspace
    }

    /// Returns once every agent's work is saved.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.scheduler.close();
        self.scheduler.wait().await;
    }

    pub async fn read(&self) -> Result<Tx> {
        self.shared.store.read(&self.id).await
    }

    pub async fn write(&self) -> Result<Tx> {
        self.shared.store.write(&self.id).await
    }

    /// Applies `change` to the board and stores the result, all or nothing.
    /// Tasks in `also` are loaded even if they are finished.
    pub async fn edit<T>(
        &self,
        also: &[TaskId],
        change: impl FnOnce(&mut Board) -> domain::Result<T>,
    ) -> Result<T> {
        let mut tx = self.write().await?;
        let mut board = tx.board(also).await?;
        let value = change(&mut board)?;
        self.store(tx, board).await?;
        Ok(value)
    }

    /// Changes a run's row as it stands in this transaction, since its agent's tools write to it too.
    pub async fn edit_run<T>(
        &self,
        id: RunId,
        change: impl FnOnce(&mut Run, &mut Board) -> domain::Result<T>,
    ) -> Result<T> {
        let mut tx = self.write().await?;
        let (before, mut board) = (tx.run(id).await?, tx.board(&[id.task]).await?);
        let mut run = before.clone();
        let value = change(&mut run, &mut board)?;
        if run != before {
            board.save_run(run);
        }
        self.store(tx, board).await?;
        Ok(value)
    }

    /// A board on which new tasks are numbered above every id in the repository's refs.
    pub async fn begin_creating(&self, also: &[TaskId]) -> Result<(Tx, Board)> {
        let highest = self.repo.highest_task_number().await?;
        let mut tx = self.write().await?;
        let mut board = tx.board(also).await?;
        board.workspace.last_task = board.workspace.last_task.max(highest);
        Ok((tx, board))
    }

    pub async fn store(&self, mut tx: Tx, board: Board) -> Result<()> {
        let changes = board.finish();
        // Before the commit, so that whoever sees the row finds the files at least as new.
        for run in changes.runs.iter().filter(|run| run.role != domain::Role::System) {
            if let Err(error) = run_files::write(run, &self.run_dir(run.id)) {
                tracing::warn!("{error:#}");
            }
        }
        let newest_event = tx.save(changes).await?;
        tx.commit().await?;
        if newest_event.is_some() {
            self.news.send_replace(());
            self.wake.notify_one();
        }
        Ok(())
    }

    pub async fn note(&self, message: String) -> Result<()> {
        self.edit(&[], |board| {
            board.note(message);
            Ok(())
        })
        .await
    }

    pub async fn is_sandboxed(&self, config: &Config) -> bool {
        config.execution.sandbox != config::Sandbox::Off && self.shared.executor.has_sandbox().await
    }

    pub fn run_dir(&self, run: RunId) -> PathBuf {
        self.shared.data.dir.run(&self.id, run)
    }

    pub fn site<'a>(&'a self, stop: &'a CancellationToken) -> Site<'a> {
        Site { repo: &self.repo, worktrees: &self.worktrees, stop }
    }

    pub fn config_path(&self) -> PathBuf {
        self.repo.root.join(config::FILE)
    }

    pub fn config_text(&self) -> domain::Result<String> {
        std::fs::read_to_string(self.config_path()).map_err(|error| {
            let detail = format!("Cannot read {}: {error}. It must be a text file in UTF-8.", config::FILE);
            ErrorCode::InvalidConfig.because(detail)
        })
    }

    /// Read afresh each time, so that an edit on disk applies to the next run.
    pub fn config(&self) -> domain::Result<Config> {
        config::parse(&self.config_text()?)
    }

    pub async fn integration_tip(&self) -> Result<CommitId> {
        self.repo
            .resolve(refs::INTEGRATION)
            .await?
            .context("sdlc/integration was deleted. It is made again on a retry")
    }

    /// Makes the integration branch if it is missing.
    pub async fn branches(&self, config: &Config) -> Result<Branches> {
        let remembered = self.read().await?.workspace_state().await?.base_branch;
        let base_name =
            config.base_branch.clone().or(remembered).context("The workspace has no base branch yet")?;
        self.branches_from(base_name).await
    }

    pub async fn branches_from(&self, base_name: String) -> Result<Branches> {
        let base_ref = refs::branch(&base_name);
        let mut tips = self.repo.tips(&[&base_ref, refs::INTEGRATION, refs::SYNCED_BASE]).await?;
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
        Ok(Branches { base_name, base, integration, synced_base })
    }
}
