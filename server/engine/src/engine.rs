//! Puts the engine together, and shuts it down.

use std::sync::Arc;

use anyhow::Result;
use api::services::Services;
use forge::Forges;
use render::Highlighter;
use runner::planner_model::PlannerModel;
use runner::{DataLock, Executor, host};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::preview_proxy::PreviewProxy;
use crate::run_tools::RunTools;
use crate::service::{
    FileService, PinService, PlannerService, Registry, RemoteService, ReviewService, SettingsService,
    TaskService, UpkeepService, WorkspaceService,
};
use crate::shared::{Mode, Shared};
use crate::sign_in::SignIn;
use crate::store::Store;

/// What the server chooses for the engine.
pub struct EngineParts {
    pub data: DataLock,
    pub mode: Mode,
    /// Where a browser reaches the server, for the links in notifications.
    pub public_url: String,
    pub executor: Arc<dyn Executor>,
    pub forges: Forges,
    pub preview_proxy: Arc<dyn PreviewProxy>,
    /// Cancelled by [`Engine::shut_down`]. An executor may watch it too.
    pub shutdown: CancellationToken,
}

pub struct Engine {
    pub services: Services,
    pub sign_in: Arc<SignIn>,
    pub run_tools: Arc<RunTools>,
    shared: Arc<Shared>,
}

impl Engine {
    pub async fn open(parts: EngineParts) -> Result<Self> {
        let EngineParts { data, mode, public_url, executor, forges, preview_proxy, shutdown } = parts;
        // A mistake in the model's variables must not keep a command from reading or cancelling.
        let planner_model = if mode == Mode::Schedule { PlannerModel::from_environment()? } else { None };
        let store = Store::open(&data.dir.database()).await?;
        let sign_in = Arc::new(SignIn::new(&data, store.clone()));
        let shared = Arc::new(Shared {
            data,
            store: store.clone(),
            executor,
            forges: forges.clone(),
            machine: host::machine(),
            mode,
            public_url,
            run_tools: Arc::default(),
            preview_proxy,
            shutdown,
            background: TaskTracker::new(),
        });

        let pins = Arc::new(PinService::new(store.clone()));
        let registry = Arc::new(Registry::load(shared.clone(), pins.clone()).await?);
        let remotes = Arc::new(RemoteService::new(registry.clone(), pins.clone(), forges));
        let services = Services {
            tasks: Arc::new(TaskService { registry: registry.clone(), pins: pins.clone() }),
            reviews: Arc::new(ReviewService {
                registry: registry.clone(),
                highlighter: Arc::new(Highlighter::new()),
            }),
            files: Arc::new(FileService { registry: registry.clone() }),
            workspaces: Arc::new(WorkspaceService {
                registry: registry.clone(),
                pins: pins.clone(),
                remotes: remotes.clone(),
            }),
            settings: Arc::new(SettingsService { registry: registry.clone(), pins: pins.clone() }),
            planner: Arc::new(PlannerService {
                registry: registry.clone(),
                remotes: remotes.clone(),
                store,
                model: planner_model,
            }),
            upkeep: Arc::new(UpkeepService { registry, shared: shared.clone() }),
            pins,
            remotes,
        };
        Ok(Self { services, sign_in, run_tools: shared.run_tools.clone(), shared })
    }

    /// Stops every agent and gate, and waits until their work is saved.
    pub async fn shut_down(&self) {
        self.shared.shutdown.cancel();
        self.shared.background.close();
        self.shared.background.wait().await;
    }
}
