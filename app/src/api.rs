//! The server functions. Each passes its arguments to a service, where every rule and permission check is.

use domain::api::{Action, Storage, *};
use domain::config::{Gate, Problem};
use domain::{Error, ErrorCode, RunId, TaskId};
use futures::TryFutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use leptos::server_fn::codec::{Json, JsonEncoding};
use leptos::server_fn::error::{FromServerFnError, ServerFnErrorErr};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Has the JSON of the routes' errors, so that a refusal by the sign-in check reads like any other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Refused(pub Error);

pub(crate) type Answer<T> = Result<T, Refused>;

/// A request under way. It gives what is to be done with its answer.
pub(crate) type Pending = LocalBoxFuture<'static, Answer<Box<dyn FnOnce()>>>;

/// Hides the answer's type, so that the code that waits for it is in the wasm only once.
pub(crate) fn pending<T: 'static>(
    request: impl Future<Output = Answer<T>> + 'static,
    then: impl FnOnce(T) + 'static,
) -> Pending {
    Box::pin(request.map_ok(|answer| Box::new(move || then(answer)) as _))
}

/// A [`ConfigFile`] as the form reads it. The browser needs none of the config's types.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    /// Null when the file cannot be read as a config.
    pub config: Value,
    pub version: String,
    pub validation: Vec<Problem>,
}

impl From<ConfigFile> for Settings {
    fn from(ConfigFile { config, version, validation }: ConfigFile) -> Self {
        let mut written = json!(config);
        if let Some(config) = config {
            written["gates"] = Gate::as_written(&config.gates);
        }
        Self { config: written, version, validation }
    }
}

impl Refused {
    pub fn unreachable() -> Self {
        Self(
            ErrorCode::Unreachable.because("The server does not answer. Check that `sdlc serve` is running."),
        )
    }
}

impl FromServerFnError for Refused {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        match error {
            ServerFnErrorErr::Request(_) => Self::unreachable(),
            other => {
                Self(ErrorCode::Internal.because(format!("The request failed ({other}). Reload the page.")))
            }
        }
    }
}

#[cfg(feature = "ssr")]
fn context() -> Answer<(domain::services::Services, domain::services::Caller)> {
    use_context().zip(use_context()).ok_or_else(|| Refused(ErrorCode::Unauthorized.because("Sign in first.")))
}

#[server(name = FlowCall, prefix = "/fn", endpoint = "flow", input = Json)]
pub(crate) async fn flow(workspace: String, query: FlowQuery) -> Result<Flow, Refused> {
    let (services, caller) = context()?;
    services.tasks.flow(&caller, &workspace, query).await.map_err(Refused)
}

#[server(name = BoardCall, prefix = "/fn", endpoint = "board", input = Json)]
pub(crate) async fn board(workspace: String, query: BoardQuery) -> Result<Columns, Refused> {
    let (services, caller) = context()?;
    services.tasks.board(&caller, &workspace, query).await.map_err(Refused)
}

#[server(name = TaskCall, prefix = "/fn", endpoint = "task", input = Json)]
pub(crate) async fn task(workspace: String, id: TaskId) -> Result<TaskDetail, Refused> {
    let (services, caller) = context()?;
    services.tasks.task(&caller, &workspace, id).await.map_err(Refused)
}

#[server(name = LogCall, prefix = "/fn", endpoint = "log", input = Json)]
pub(crate) async fn log(workspace: String, query: LogQuery) -> Result<LogPage, Refused> {
    let (services, caller) = context()?;
    services.tasks.log(&caller, &workspace, query).await.map_err(Refused)
}

#[server(name = StartGoalCall, prefix = "/fn", endpoint = "start_goal", input = Json)]
pub(crate) async fn start_goal(workspace: String, goal: Goal) -> Result<Launched, Refused> {
    let (services, caller) = context()?;
    services.tasks.run(&caller, &workspace, goal).await.map_err(Refused)
}

#[server(name = ActCall, prefix = "/fn", endpoint = "act", input = Json)]
pub(crate) async fn act(workspace: String, action: Action) -> Result<ActionOutcome, Refused> {
    let (services, caller) = context()?;
    services.tasks.act(&caller, &workspace, action).await.map_err(Refused)
}

#[server(name = DiffCall, prefix = "/fn", endpoint = "diff", input = Json)]
pub(crate) async fn diff(workspace: String, query: DiffQuery) -> Result<DiffPage, Refused> {
    let (services, caller) = context()?;
    services.reviews.diff(&caller, &workspace, query).await.map_err(Refused)
}

#[server(name = CompareCall, prefix = "/fn", endpoint = "compare", input = Json)]
pub(crate) async fn compare(workspace: String, query: CompareQuery) -> Result<Comparison, Refused> {
    let (services, caller) = context()?;
    services.reviews.compare(&caller, &workspace, query).await.map_err(Refused)
}

#[server(name = DraftCall, prefix = "/fn", endpoint = "draft", input = Json)]
pub(crate) async fn draft(workspace: String, run: RunId) -> Result<Draft, Refused> {
    let (services, caller) = context()?;
    services.reviews.draft(&caller, &workspace, run).await.map_err(Refused)
}

#[server(name = EditDraftCall, prefix = "/fn", endpoint = "edit_draft", input = Json)]
pub(crate) async fn edit_draft(workspace: String, run: RunId, edit: DraftEdit) -> Result<Draft, Refused> {
    let (services, caller) = context()?;
    services.reviews.edit_draft(&caller, &workspace, run, edit).await.map_err(Refused)
}

#[server(name = GiveVerdictCall, prefix = "/fn", endpoint = "give_verdict", input = Json)]
pub(crate) async fn give_verdict(workspace: String, review: Review) -> Result<ActionOutcome, Refused> {
    let (services, caller) = context()?;
    services.reviews.review(&caller, &workspace, review).await.map_err(Refused)
}

#[server(name = StartingPointCall, prefix = "/fn", endpoint = "starting_point", input = Json)]
pub(crate) async fn starting_point(workspace: String) -> Result<StartingPoint, Refused> {
    let (services, caller) = context()?;
    services.workspaces.starting_point(&caller, &workspace).await.map_err(Refused)
}

#[server(name = ConfigCall, prefix = "/fn", endpoint = "config", input = Json)]
pub(crate) async fn config(workspace: String) -> Result<Settings, Refused> {
    let (services, caller) = context()?;
    services.settings.config(&caller, &workspace).await.map(Settings::from).map_err(Refused)
}

#[server(name = SaveConfigCall, prefix = "/fn", endpoint = "save_config", input = Json)]
pub(crate) async fn save_config(workspace: String, changes: ConfigChanges) -> Result<Settings, Refused> {
    let (services, caller) = context()?;
    services.settings.save(&caller, &workspace, changes).await.map(Settings::from).map_err(Refused)
}

#[server(name = HostCall, prefix = "/fn", endpoint = "host", input = Json)]
pub(crate) async fn host(workspace: String) -> Result<Host, Refused> {
    let (services, caller) = context()?;
    services.settings.host(&caller, &workspace).await.map_err(Refused)
}

#[server(name = UseHostCall, prefix = "/fn", endpoint = "use_host", input = Json)]
pub(crate) async fn use_host(workspace: String) -> Result<Host, Refused> {
    let (services, caller) = context()?;
    services.settings.use_host(&caller, &workspace).await.map_err(Refused)
}

#[server(name = TryGateCall, prefix = "/fn", endpoint = "try_gate", input = Json)]
pub(crate) async fn try_gate(workspace: String, gate: Value) -> Result<GateTrial, Refused> {
    let (services, caller) = context()?;
    let malformed = |_| Refused(Error::bad_request("Give a command, and a whole number as the time limit."));
    let gate = serde_json::from_value(gate).map_err(malformed)?;
    services.settings.try_gate(&caller, &workspace, gate).await.map_err(Refused)
}

#[server(name = AnswerSetupCall, prefix = "/fn", endpoint = "answer_setup", input = Json)]
pub(crate) async fn answer_setup(workspace: String, answer: SetupAnswer) -> Result<(), Refused> {
    let (services, caller) = context()?;
    services.settings.answer_setup(&caller, &workspace, answer).await.map_err(Refused)
}

#[server(name = WorkspacesCall, prefix = "/fn", endpoint = "workspaces", input = Json)]
pub(crate) async fn workspaces() -> Result<WorkspaceList, Refused> {
    let (services, caller) = context()?;
    services.workspaces.list(&caller).await.map_err(Refused)
}

#[server(name = AddWorkspaceCall, prefix = "/fn", endpoint = "add_workspace", input = Json)]
pub(crate) async fn add_workspace(new: NewWorkspace, pin: Option<String>) -> Result<WorkspaceEntry, Refused> {
    let (services, caller) = context()?;
    services.workspaces.add(&domain::services::Caller { pin, ..caller }, new).await.map_err(Refused)
}

#[server(name = PinStateCall, prefix = "/fn", endpoint = "pin_state", input = Json)]
pub(crate) async fn pin_state() -> Result<PinState, Refused> {
    let (services, caller) = context()?;
    services.pins.pin_state(&caller).await.map_err(Refused)
}

#[server(name = SetPinCall, prefix = "/fn", endpoint = "set_pin", input = Json)]
pub(crate) async fn set_pin(pin: NewPin) -> Result<PinState, Refused> {
    let (services, caller) = context()?;
    services.pins.set_pin(&caller, pin).await.map_err(Refused)
}

#[server(name = UnlockCall, prefix = "/fn", endpoint = "unlock", input = Json)]
pub(crate) async fn unlock(pin: String) -> Result<PinState, Refused> {
    let (services, caller) = context()?;
    services.pins.unlock(&caller, pin).await.map_err(Refused)
}

#[server(name = LockCall, prefix = "/fn", endpoint = "lock", input = Json)]
pub(crate) async fn lock() -> Result<PinState, Refused> {
    let (services, caller) = context()?;
    services.pins.lock(&caller).await.map_err(Refused)
}

#[server(name = RemoveWorkspaceCall, prefix = "/fn", endpoint = "remove_workspace", input = Json)]
pub(crate) async fn remove_workspace(workspace: String) -> Result<(), Refused> {
    let (services, caller) = context()?;
    services.workspaces.remove(&caller, &workspace).await.map_err(Refused)
}

#[server(name = ProtectCall, prefix = "/fn", endpoint = "protect", input = Json)]
pub(crate) async fn protect(workspace: String, protected: bool) -> Result<(), Refused> {
    let (services, caller) = context()?;
    services.workspaces.protect(&caller, &workspace, protected).await.map_err(Refused)
}

#[server(name = CheckPathCall, prefix = "/fn", endpoint = "check_path", input = Json)]
pub(crate) async fn check_path(path: String) -> Result<PathCheck, Refused> {
    let (services, caller) = context()?;
    services.workspaces.check_path(&caller, &path).await.map_err(Refused)
}

#[server(name = OpenConversationCall, prefix = "/fn", endpoint = "open_conversation", input = Json)]
pub(crate) async fn open_conversation(workspace: String) -> Result<Conversation, Refused> {
    let (services, caller) = context()?;
    services.planner.open(&caller, &workspace).await.map_err(Refused)
}

#[server(name = ConversationCall, prefix = "/fn", endpoint = "conversation", input = Json)]
pub(crate) async fn conversation(session: String) -> Result<Conversation, Refused> {
    let (services, caller) = context()?;
    services.planner.conversation(&caller, &session).await.map_err(Refused)
}

#[server(name = PlannerTurnCall, prefix = "/fn", endpoint = "planner_turn", input = Json)]
pub(crate) async fn planner_turn(session: String, turn: Turn) -> Result<Conversation, Refused> {
    let (services, caller) = context()?;
    services.planner.turn(&caller, &session, turn).await.map_err(Refused)
}

#[server(name = SubmitConversationCall, prefix = "/fn", endpoint = "submit_conversation", input = Json)]
pub(crate) async fn submit_conversation(session: String, confirm: bool) -> Result<Submitted, Refused> {
    let (services, caller) = context()?;
    services.planner.submit(&caller, &session, confirm).await.map_err(Refused)
}

#[server(name = ImportCall, prefix = "/fn", endpoint = "import", input = Json)]
pub(crate) async fn import(workspace: String, plan: Import) -> Result<Imported, Refused> {
    let (services, caller) = context()?;
    services.tasks.import(&caller, &workspace, plan).await.map_err(Refused)
}

#[server(name = StorageCall, prefix = "/fn", endpoint = "storage", input = Json)]
pub(crate) async fn storage(workspace: String) -> Result<Storage, Refused> {
    let (services, caller) = context()?;
    services.upkeep.storage(&caller, &workspace).await.map_err(Refused)
}

#[server(name = CollectCall, prefix = "/fn", endpoint = "collect", input = Json)]
pub(crate) async fn collect(workspace: String) -> Result<Collected, Refused> {
    let (services, caller) = context()?;
    services.upkeep.collect(&caller, &workspace).await.map_err(Refused)
}

#[server(name = RepositoriesCall, prefix = "/fn", endpoint = "repositories", input = Json)]
pub(crate) async fn repositories(search: String) -> Result<Repositories, Refused> {
    let (services, caller) = context()?;
    services.remotes.repositories(&caller, &search).await.map_err(Refused)
}

#[server(name = BranchesCall, prefix = "/fn", endpoint = "branches", input = Json)]
pub(crate) async fn branches(repository: String) -> Result<BranchList, Refused> {
    let (services, caller) = context()?;
    services.remotes.branches(&caller, &repository).await.map_err(Refused)
}

#[server(name = CloneProgressCall, prefix = "/fn", endpoint = "clone_progress", input = Json)]
pub(crate) async fn clone_progress(url: String) -> Result<Option<String>, Refused> {
    let (services, caller) = context()?;
    services.remotes.clone_progress(&caller, &url).await.map_err(Refused)
}
