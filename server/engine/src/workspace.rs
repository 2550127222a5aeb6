//! One allowed directory: its repository, its config, and the one way to change its tasks.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use domain::board::Board;
use domain::config::{self, Config};
use domain::{ErrorCode, Run, RunId, TaskId};
use tokio::sync::{Notify, OnceCell, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::branches::Unlanded;
use crate::executor::{Fleet, Site};
use crate::git::Repo;
use crate::store::{Tx, WorkspaceRow};
use crate::{Mode, Shared, locked, pipeline, run_files};

pub(crate) struct Workspace {
    pub id: String,
    pub path: String,
    pub repo: Repo,
    pub shared: Arc<Shared>,
    pub worktrees: PathBuf,
    /// Stops the scheduler and every job, when the server ends or the workspace is removed.
    pub stopping: CancellationToken,
    scheduler: TaskTracker,
    /// Brings the scheduler's next tick forward.
    pub wake: Notify,
    /// The newest event that this process has stored.
    pub news: watch::Sender<Option<i64>>,
    /// Held while the config file is read in order to be written.
    pub config_turn: tokio::sync::Mutex<()>,
    /// Held while the base branch is compared with integration and the result acted on.
    pub sync_turn: tokio::sync::Mutex<()>,
    pub gate_slots: pipeline::Slots,
    pub base_checks: pipeline::BaseChecks,
    /// The highest task number in the repository's refs, read once, since there may be very many.
    highest_in_refs: OnceCell<u32>,
    /// The stored base branch, once there is one.
    pub remembered_base: Mutex<Option<String>>,
    /// The config's text as it was last read, and what that came to.
    last_config: Mutex<Option<(String, domain::Result<Config>)>>,
    /// The merges between two commits that were last asked for.
    pub last_unlanded: Mutex<Option<Unlanded>>,
}

impl Workspace {
    pub fn start(shared: Arc<Shared>, row: WorkspaceRow) -> Arc<Self> {
        let workspace = Arc::new(Self {
            repo: Repo::new(row.path.clone().into(), row.git_dir.into()),
            worktrees: shared.data.worktrees(&row.id),
            stopping: shared.shutdown.child_token(),
            scheduler: TaskTracker::new(),
            id: row.id,
            path: row.path,
            shared,
            wake: Notify::new(),
            news: watch::Sender::new(None),
            config_turn: Default::default(),
            sync_turn: Default::default(),
            gate_slots: Default::default(),
            base_checks: Default::default(),
            highest_in_refs: OnceCell::new(),
            remembered_base: Mutex::default(),
            last_config: Mutex::default(),
            last_unlanded: Mutex::default(),
        });
        workspace.repo.note_location();
        if workspace.shared.mode == Mode::Schedule {
            workspace.shared.work.spawn(workspace.scheduler.track_future(pipeline::run(workspace.clone())));
            workspace
                .shared
                .work
                .spawn(workspace.scheduler.track_future(crate::github::run(workspace.clone())));
        }
        workspace
    }

    /// Returns once every agent's work is saved.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.scheduler.close();
        self.scheduler.wait().await;
    }

    /// Saves what a crash left in worktrees, here and wherever they used to be.
    pub async fn recover_worktrees(&self) -> Result<()> {
        self.shared
            .executor
            .recover(self.site(&self.stopping), &self.shared.data.former_worktrees(&self.id))
            .await
    }

    pub async fn prune_worktrees(&self, idle_for: Duration) {
        self.shared.executor.prune(self.site(&self.stopping), idle_for).await;
    }

    pub async fn read(&self) -> Result<Tx> {
        self.shared.store.read(&self.id).await
    }

    pub async fn write(&self) -> Result<Tx> {
        self.shared.store.write(&self.id).await
    }

    /// For a step of the pipeline that recovery would make again. It does not wait for the disk.
    pub async fn write_progress(&self) -> Result<Tx> {
        self.shared.store.write_unsynced(&self.id).await
    }

    /// Applies `change` to the board and stores the result, all or nothing.
    /// Tasks in `also` are loaded even if they are finished.
    pub async fn edit<T>(
        &self,
        also: &[TaskId],
        change: impl FnOnce(&mut Board) -> domain::Result<T>,
    ) -> Result<T> {
        let before = *self.news.borrow();
        let value = self.edit_in_job(self.write().await?, also, change).await?;
        self.wake_if_news_since(before);
        Ok(value)
    }

    /// Leaves the scheduler asleep, since the job's end will wake it.
    pub async fn edit_in_job<T>(
        &self,
        mut tx: Tx,
        also: &[TaskId],
        change: impl FnOnce(&mut Board) -> domain::Result<T>,
    ) -> Result<T> {
        let mut board = tx.board(also).await?;
        let value = change(&mut board)?;
        self.store_in_job(tx, board).await?;
        Ok(value)
    }

    /// Changes a run's row as it stands in this transaction, since its agent's tools write to it too.
    pub async fn edit_run<T>(
        &self,
        id: RunId,
        change: impl FnOnce(&mut Run, &mut Board) -> domain::Result<T>,
    ) -> Result<T> {
        let mut tx = self.write_progress().await?;
        let (before, mut board) = (tx.run(id).await?, tx.board(&[id.task]).await?);
        let mut run = before.clone();
        let value = change(&mut run, &mut board)?;
        if run != before {
            board.save_run(run);
        }
        self.store_in_job(tx, board).await?;
        Ok(value)
    }

    /// A board on which new tasks are numbered above every id in the repository's refs.
    pub async fn begin_creating(&self, also: &[TaskId]) -> Result<(Tx, Board)> {
        let highest = *self.highest_in_refs.get_or_try_init(|| self.repo.highest_task_number()).await?;
        let mut tx = self.write().await?;
        let mut board = tx.board(also).await?;
        board.workspace.last_task = board.workspace.last_task.max(highest);
        Ok((tx, board))
    }

    pub async fn store(&self, tx: Tx, board: Board) -> Result<()> {
        let before = *self.news.borrow();
        self.store_in_job(tx, board).await?;
        self.wake_if_news_since(before);
        Ok(())
    }

    fn wake_if_news_since(&self, before: Option<i64>) {
        if *self.news.borrow() != before {
            self.wake.notify_one();
        }
    }

    pub async fn store_in_job(&self, mut tx: Tx, mut board: Board) -> Result<()> {
        tx.settle(&mut board).await?;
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
            self.news.send_modify(|newest| *newest = newest_event.max(*newest));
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

    pub fn fleet(&self) -> Option<Fleet> {
        self.shared.executor.fleet(self.site(&self.stopping))
    }

    /// At least one, so that a job waits in its queue and Now can say that no worker serves it.
    fn fleet_slots(&self, stranded: fn(&Fleet) -> usize) -> Option<u32> {
        let fleet = self.fleet()?;
        // Up to a hundred jobs may wait for a missing worker without keeping the others idle.
        let slots = fleet.workers.iter().map(|worker| worker.slots).reduce(|a, b| a + b);
        Some(slots.map_or(1, |slots| slots + stranded(&fleet).min(100) as u32))
    }

    pub fn agent_slots(&self, Config { execution, .. }: &Config) -> u32 {
        let set =
            execution.max_parallel_workers.fixed().or_else(|| self.fleet_slots(|it| it.stranded_agents));
        set.unwrap_or_else(|| execution.workers(self.shared.machine))
    }

    pub fn gate_runners(&self, Config { execution, .. }: &Config) -> u32 {
        let set = execution.max_parallel_gates.fixed().or_else(|| self.fleet_slots(|it| it.stranded_gates));
        set.unwrap_or_else(|| execution.gate_runners(self.shared.machine))
    }

    pub async fn is_sandboxed(&self, config: &Config) -> bool {
        config.execution.sandbox != config::Sandbox::Off && self.shared.executor.has_sandbox().await
    }

    pub fn runs_dir(&self) -> PathBuf {
        self.shared.data.dir.runs(&self.id)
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
        let (text, mut last) = (self.config_text()?, locked(&self.last_config));
        last.take_if(|(known, _)| *known != text);
        last.get_or_insert_with(|| (text.clone(), config::parse(&text))).1.clone()
    }
}
