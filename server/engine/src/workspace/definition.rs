//! A workspace: its rows, config, branches, executor and gates.

use super::connection::Connection;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use api::TaskId;
use git::Repo;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::{Instrument, Span};

use super::attachments::Attachments;
use super::branches::Branches;
use super::config::ConfigOnDisk;
use super::database::Database;
use super::executor::WorkspaceExecutor;
use super::gate_runs::Gates;
use super::job_limit::JobLimit;
use super::machine_watch::MachineWatch;
use super::previews::Previews;
use super::run_folders::RunFolders;
use crate::shared::Shared;
use crate::store::WorkspaceRow;

pub(crate) struct Workspace {
    pub id: String,
    pub path: String,
    pub repo: Repo,
    pub db: Arc<Database>,
    pub config: ConfigOnDisk,
    pub branches: Branches,
    pub executor: Arc<WorkspaceExecutor>,
    pub gates: Gates,
    /// Limits the second opinions that are given at once.
    pub reviewers: JobLimit,
    pub machine: Arc<MachineWatch>,
    pub run_folders: RunFolders,
    pub attachments: Attachments,
    pub previews: Previews,
    /// As it was last found.
    pub connection: Mutex<Option<Connection>>,
    /// Published after each of the scheduler's ticks.
    pub tasks_with_jobs: watch::Sender<BTreeSet<TaskId>>,
    take_over_turns: Mutex<BTreeMap<TaskId, Arc<tokio::sync::Mutex<()>>>>,
    pub shared: Arc<Shared>,
    /// Why the scheduler's ticks keep failing, for Now.
    pub scheduler_error: Mutex<Option<String>>,
    /// Stops the scheduler and every job, when the server ends or the workspace is removed.
    pub stopping: CancellationToken,
    /// The parent of every span of this workspace's work.
    pub span: Span,
    loops: TaskTracker,
}

impl Workspace {
    pub fn new(shared: Arc<Shared>, WorkspaceRow { id, path, git_dir, .. }: WorkspaceRow) -> Self {
        let repo = Repo::new(path.clone().into(), git_dir.into());
        let stopping = shared.shutdown.child_token();
        let run_folders = RunFolders::new(shared.data.dir.clone(), id.clone());
        let db = Arc::new(Database::new(shared.store.clone(), id.clone(), repo.clone(), run_folders.clone()));
        let executor = Arc::new(WorkspaceExecutor::new(&shared, &id, repo.clone(), stopping.clone()));
        let written_in =
            [shared.data.dir.path(), &shared.data.worktree_root, &repo.git_dir, &std::env::temp_dir()]
                .map(ToOwned::to_owned);
        let machine = Arc::new(MachineWatch::new(written_in.into()));
        Self {
            config: ConfigOnDisk::new(&repo.root, shared.data.dir.last_config(&id), db.clone()),
            branches: Branches::new(repo.clone(), db.clone()),
            gates: Gates::new(executor.clone(), db.clone(), repo.clone(), machine.clone()),
            reviewers: JobLimit::default(),
            attachments: Attachments(shared.data.dir.attachments(&id)),
            previews: Previews::default(),
            connection: Mutex::default(),
            tasks_with_jobs: watch::Sender::default(),
            take_over_turns: Mutex::default(),
            machine,
            scheduler_error: Mutex::default(),
            span: tracing::error_span!(parent: None, "workspace", %path),
            loops: TaskTracker::new(),
            id,
            path,
            repo,
            db,
            executor,
            run_folders,
            shared,
            stopping,
        }
    }

    /// Its folder's name.
    pub fn name(&self) -> String {
        self.repo.root.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Held while the task is being taken over or handed back.
    pub async fn take_over_turn(&self, task: TaskId) -> tokio::sync::OwnedMutexGuard<()> {
        let turn = self.take_over_turns.lock().entry(task).or_default().clone();
        turn.lock_owned().await
    }

    /// Starts a loop that ends on `stopping`. Both [`Self::stop`] and the server's shutdown wait for it.
    pub fn spawn_loop(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.shared.background.spawn(self.loops.track_future(work.instrument(self.span.clone())));
    }

    /// Returns once every agent's work is saved.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.loops.close();
        self.loops.wait().await;
    }
}
