//! One workspace's rows, and the one way to change its tasks: load a board, apply a rule, store the result.

use anyhow::Result;
use api::{ActionOutcome, Event, EventKind, Run, RunId, State, TaskId};
use domain::board::{Board, WorkspaceState, changes, planning};
use git::Repo;
use tokio::sync::{Notify, OnceCell, watch};

use super::run_folders::RunFolders;
use crate::store::{Store, Tx};

pub(crate) struct Database {
    store: Store,
    id: String,
    repo: Repo,
    run_folders: RunFolders,
    /// Brings the scheduler's next tick forward.
    pub wake_scheduler: Notify,
    /// The id of the newest event that this process has stored.
    newest_event: watch::Sender<Option<i64>>,
    /// The highest task number in the repository's refs. It is read once, since there may be very many.
    highest_in_refs: OnceCell<u32>,
}

impl Database {
    pub fn new(store: Store, id: String, repo: Repo, run_folders: RunFolders) -> Self {
        Self {
            store,
            id,
            repo,
            run_folders,
            wake_scheduler: Notify::new(),
            newest_event: watch::Sender::new(None),
            highest_in_refs: OnceCell::new(),
        }
    }

    /// Changes whenever events are stored. Subscribe before a read, so that nothing falls between the two.
    pub fn subscribe(&self) -> watch::Receiver<Option<i64>> {
        self.newest_event.subscribe()
    }

    pub async fn state(&self) -> Result<WorkspaceState> {
        self.read().await?.workspace_state()
    }

    pub async fn read(&self) -> Result<Tx> {
        self.store.read(&self.id).await
    }

    pub async fn write(&self) -> Result<Tx> {
        self.store.write(&self.id).await
    }

    /// Its commit does not wait for the disk, so it is only for a step that recovery would repeat.
    pub async fn write_unsynced(&self) -> Result<Tx> {
        self.store.write_unsynced(&self.id).await
    }

    /// Applies `change` to the board and stores the result, all or nothing.
    /// Tasks in `also` are loaded even if they are finished.
    pub async fn edit<T>(
        &self,
        also: &[TaskId],
        change: impl FnOnce(&mut Board) -> api::Result<T>,
    ) -> Result<T> {
        let before = *self.newest_event.borrow();
        let value = self.edit_in_job(self.write().await?, also, change).await?;
        self.wake_if_changed_since(before);
        Ok(value)
    }

    pub async fn edit_state(&self, change: impl FnOnce(&mut WorkspaceState)) -> Result<()> {
        let edited = self.edit(&[], |board| {
            change(&mut board.workspace);
            Ok(())
        });
        edited.await
    }

    /// Leaves the scheduler asleep, since the job's end will wake it.
    pub async fn edit_in_job<T>(
        &self,
        tx: Tx,
        also: &[TaskId],
        change: impl FnOnce(&mut Board) -> api::Result<T>,
    ) -> Result<T> {
        let mut board = tx.board(also)?;
        let value = change(&mut board)?;
        self.store_in_job(tx, board).await?;
        Ok(value)
    }

    /// Changes a run's row as it stands in this transaction, since its agent's tools write to it too.
    pub async fn edit_run<T>(
        &self,
        id: RunId,
        change: impl FnOnce(&mut Run, &mut Board) -> api::Result<T>,
    ) -> Result<T> {
        let tx = self.write_unsynced().await?;
        let (before, mut board) = (tx.run(id)?, tx.board(&[id.task])?);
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
        let tx = self.write().await?;
        let mut board = tx.board(also)?;
        board.workspace.last_task = board.workspace.last_task.max(highest);
        Ok((tx, board))
    }

    pub async fn store(&self, tx: Tx, board: Board) -> Result<()> {
        let before = *self.newest_event.borrow();
        self.store_in_job(tx, board).await?;
        self.wake_if_changed_since(before);
        Ok(())
    }

    /// Stores what a person did, deletes the branches of work that it set aside, and says which tasks it changed.
    pub async fn store_action(&self, tx: Tx, mut board: Board, message: String) -> Result<ActionOutcome> {
        tx.propagate(&mut board)?;
        let outcome = changes::outcome(&mut board, message);
        let discarded = planning::with_discarded_work(&board.tasks);
        self.store(tx, board).await?;
        self.repo.delete_task_branches(&discarded).await?;
        Ok(outcome)
    }

    fn wake_if_changed_since(&self, before: Option<i64>) {
        if *self.newest_event.borrow() != before {
            self.wake_scheduler.notify_one();
        }
    }

    pub async fn store_in_job(&self, mut tx: Tx, mut board: Board) -> Result<()> {
        tx.propagate(&mut board)?;
        let changes = changes::of_propagated(board);
        // Written before the commit, so that a run's files are never older than its row.
        for run in changes.runs.iter().filter(|run| run.role != api::Role::System || run.written_by.is_some())
        {
            if let Err(error) = self.run_folders.write_files(run) {
                tracing::warn!("{error:#}");
            }
        }
        let logged = Vec::from_iter(changes.events.iter().filter(|event| is_logged(event)).cloned());
        let newest_event = tx.save(changes)?;
        tx.commit()?;
        for Event { task_id, to, message, .. } in logged {
            tracing::info!(
                task = task_id.map(tracing::field::display),
                state = to.map(State::as_str),
                "{message:?}"
            );
        }
        if newest_event.is_some() {
            self.newest_event.send_modify(|newest| *newest = newest_event.max(*newest));
        }
        Ok(())
    }

    pub async fn note(&self, message: String) -> Result<()> {
        self.edit(&[], |board| {
            board.events.note(message);
            Ok(())
        })
        .await
    }
}

/// New tasks and edits are left out, since one import may make thousands.
fn is_logged(event: &Event) -> bool {
    matches!(event.kind, EventKind::StateChanged | EventKind::EscalationRaised | EventKind::Workspace)
}
