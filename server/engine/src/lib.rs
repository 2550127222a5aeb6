//! Carries out what `domain` decides: stores it, runs agents and gates, and moves git refs.

mod bootstrap;
mod branches;
#[cfg(feature = "temporal")]
mod cluster;
mod data_dir;
mod directories;
mod executor;
mod git;
mod github;
mod host;
mod logs;
mod pipeline;
mod planner_agent;
mod planner_model;
mod render;
mod run_files;
mod service;
mod store;
pub mod supervisor;
mod workspace;
mod worktree_dir;

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use domain::Timestamp;
use domain::config::Machine;
use domain::services::Services;
use tokio::sync::{Mutex, RwLock, SetOnce};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

#[cfg(feature = "temporal")]
pub use cluster::{ClusterSettings, WorkerReply, WorkerSettings, work};
pub use data_dir::{DataDir, DataLock, ServerInfo};
#[cfg(target_os = "linux")]
pub use executor::landlock;

use crate::executor::{Executor, LocalExecutor};
use crate::store::Store;
use crate::workspace::Workspace;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Schedule,
    /// Reads and records, and starts no agent or gate.
    RecordOnly,
}

/// What every workspace uses.
struct Shared {
    data: DataLock,
    store: Store,
    executor: Arc<dyn Executor>,
    machine: Machine,
    mode: Mode,
    shutdown: CancellationToken,
    work: TaskTracker,
    live_runs: pipeline::LiveRuns,
    tools_url: SetOnce<String>,
    github: Option<github::GitHub>,
}

pub struct Engine {
    shared: Arc<Shared>,
    /// In the order in which they were added. The first is the default.
    workspaces: RwLock<Vec<Arc<Workspace>>>,
    highlighter: Arc<render::Highlighter>,
    planner_model: Option<planner_model::PlannerModel>,
    /// Guesses at the PIN take turns, so that parallel ones are all counted.
    pin_turn: Mutex<()>,
    #[cfg(feature = "temporal")]
    cluster: Option<Arc<cluster::TemporalExecutor>>,
    /// The clones that are under way, by URL, each with its progress.
    clones: std::sync::Mutex<std::collections::HashMap<String, String>>,
}

impl Engine {
    pub async fn open(data: DataLock, mode: Mode) -> Result<Arc<Self>> {
        let executor = Arc::new(LocalExecutor::new(&data).await?);
        Self::assemble(data, mode, executor, CancellationToken::new()).await.map(Arc::new)
    }

    /// Like [`Self::open`], with every agent and gate run on Temporal's workers.
    #[cfg(feature = "temporal")]
    pub async fn open_with_cluster(data: DataLock, settings: ClusterSettings) -> Result<Arc<Self>> {
        let shutdown = CancellationToken::new();
        let cluster = cluster::TemporalExecutor::start(&data, settings, shutdown.clone()).await?;
        let engine = Self::assemble(data, Mode::Schedule, cluster.clone(), shutdown).await?;
        Ok(Arc::new(Self { cluster: Some(cluster), ..engine }))
    }

    async fn assemble(
        data: DataLock,
        mode: Mode,
        executor: Arc<dyn Executor>,
        shutdown: CancellationToken,
    ) -> Result<Self> {
        // A mistake in these variables must not keep anyone from reading or cancelling.
        let planner_model =
            if mode == Mode::Schedule { planner_model::PlannerModel::from_environment()? } else { None };
        let github = github::GitHub::from_environment();
        let github = if mode == Mode::Schedule { github? } else { github.unwrap_or(None) };
        let shared = Arc::new(Shared {
            store: Store::open(&data.dir.database()).await?,
            executor,
            machine: host::machine(),
            data,
            mode,
            shutdown,
            work: TaskTracker::new(),
            live_runs: Default::default(),
            tools_url: SetOnce::new(),
            github,
        });
        let rows = shared.store.workspaces().await?;
        let workspaces = rows
            .into_iter()
            .filter(|row| !row.is_removed)
            .map(|row| Workspace::start(shared.clone(), row))
            .collect();
        let highlighter = Arc::new(render::Highlighter::new());
        Ok(Self {
            shared,
            workspaces: RwLock::new(workspaces),
            highlighter,
            planner_model,
            pin_turn: Mutex::default(),
            clones: Default::default(),
            #[cfg(feature = "temporal")]
            cluster: None,
        })
    }

    pub fn services(self: &Arc<Self>) -> Services {
        Services {
            tasks: self.clone(),
            reviews: self.clone(),
            workspaces: self.clone(),
            settings: self.clone(),
            planner: self.clone(),
            pins: self.clone(),
            remotes: self.clone(),
            upkeep: self.clone(),
        }
    }

    /// Stops every agent and gate, and waits until their work is saved.
    pub async fn shut_down(&self) {
        self.shared.shutdown.cancel();
        self.shared.work.close();
        self.shared.work.wait().await;
    }
}

/// No lock here guards anything that a panic could leave half changed.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn now() -> Timestamp {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Timestamp)
}

fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", <sha2::Sha256 as sha2::Digest>::digest(bytes))
}

/// 122 random bits.
fn new_secret() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
