//! The server functions. Each passes its arguments to a service, which holds every rule and permission check.

use api::{
    Action, ActionOutcome, Approvals, BoardQuery, BranchList, Collected, Columns, CompareQuery, Comparison,
    ConfigChanges, Conversation, DiffPage, DiffQuery, Draft, DraftEdit, EarlierComment, FlowQuery, GateTrial,
    Goal, Host, Import, Imported, Launched, LineEdit, LogPage, LogQuery, NewPin, NewWorkspace,
    NotificationTrial, PathCheck, PinState, PlanPage, PlanPageQuery, Preview, PreviewQuery, Report,
    Repositories, Review, RunId, SetupAnswer, StartingPoint, Storage, Submitted, TaskDetail, TaskId,
    Timestamp, Turn, Upload, Uploaded, WorkspaceEntry, WorkspaceList,
};
use leptos::prelude::*;
use serde_json::Value;

use super::error::ApiError;
use super::nested_flow::NestedFlow;
use super::protocol::JsonCall;
use super::settings::Settings;

#[cfg(feature = "ssr")]
fn context() -> Result<(api::services::Services, api::services::Caller), ApiError> {
    use_context()
        .zip(use_context())
        .ok_or_else(|| ApiError(api::ErrorCode::Unauthorized.because("Sign in first.")))
}

#[server(name = FlowCall, prefix = "/fn", endpoint = "flow", protocol = JsonCall)]
pub(crate) async fn flow(workspace: String, query: FlowQuery) -> Result<NestedFlow, ApiError> {
    let (services, caller) = context()?;
    services.tasks.flow(&caller, &workspace, query).await.map(NestedFlow).map_err(ApiError)
}

#[server(name = BoardCall, prefix = "/fn", endpoint = "board", protocol = JsonCall)]
pub(crate) async fn board(workspace: String, query: BoardQuery) -> Result<Columns, ApiError> {
    let (services, caller) = context()?;
    services.tasks.columns(&caller, &workspace, query).await.map_err(ApiError)
}

#[server(name = TaskCall, prefix = "/fn", endpoint = "task", protocol = JsonCall)]
pub(crate) async fn task(workspace: String, id: TaskId) -> Result<TaskDetail, ApiError> {
    let (services, caller) = context()?;
    services.tasks.task(&caller, &workspace, id).await.map_err(ApiError)
}

#[server(name = LogCall, prefix = "/fn", endpoint = "log", protocol = JsonCall)]
pub(crate) async fn log(workspace: String, query: LogQuery) -> Result<LogPage, ApiError> {
    let (services, caller) = context()?;
    services.tasks.log(&caller, &workspace, query).await.map_err(ApiError)
}

#[server(name = StartGoalCall, prefix = "/fn", endpoint = "start_goal", protocol = JsonCall)]
pub(crate) async fn start_goal(workspace: String, goal: Goal) -> Result<Launched, ApiError> {
    let (services, caller) = context()?;
    services.tasks.run(&caller, &workspace, goal).await.map_err(ApiError)
}

#[server(name = ActCall, prefix = "/fn", endpoint = "act", protocol = JsonCall)]
pub(crate) async fn act(workspace: String, action: Action) -> Result<ActionOutcome, ApiError> {
    let (services, caller) = context()?;
    services.tasks.act(&caller, &workspace, action).await.map_err(ApiError)
}

#[server(name = DiffCall, prefix = "/fn", endpoint = "diff", protocol = JsonCall)]
pub(crate) async fn diff(workspace: String, query: DiffQuery) -> Result<DiffPage, ApiError> {
    let (services, caller) = context()?;
    services.reviews.diff(&caller, &workspace, query).await.map_err(ApiError)
}

#[server(name = CompareCall, prefix = "/fn", endpoint = "compare", protocol = JsonCall)]
pub(crate) async fn compare(workspace: String, query: CompareQuery) -> Result<Comparison, ApiError> {
    let (services, caller) = context()?;
    services.reviews.compare(&caller, &workspace, query).await.map_err(ApiError)
}

#[server(name = DraftCall, prefix = "/fn", endpoint = "draft", protocol = JsonCall)]
pub(crate) async fn draft(workspace: String, run: RunId) -> Result<Draft, ApiError> {
    let (services, caller) = context()?;
    services.reviews.draft(&caller, &workspace, run).await.map_err(ApiError)
}

#[server(name = EditDraftCall, prefix = "/fn", endpoint = "edit_draft", protocol = JsonCall)]
pub(crate) async fn edit_draft(workspace: String, run: RunId, edit: DraftEdit) -> Result<Draft, ApiError> {
    let (services, caller) = context()?;
    services.reviews.edit_draft(&caller, &workspace, run, edit).await.map_err(ApiError)
}

#[server(name = GiveVerdictCall, prefix = "/fn", endpoint = "give_verdict", protocol = JsonCall)]
pub(crate) async fn give_verdict(workspace: String, review: Review) -> Result<ActionOutcome, ApiError> {
    let (services, caller) = context()?;
    services.reviews.review(&caller, &workspace, review).await.map_err(ApiError)
}

#[server(name = ApproveCall, prefix = "/fn", endpoint = "approve", protocol = JsonCall)]
pub(crate) async fn approve(workspace: String, approvals: Approvals) -> Result<ActionOutcome, ApiError> {
    let (services, caller) = context()?;
    services.reviews.approve(&caller, &workspace, approvals).await.map_err(ApiError)
}

#[server(name = MarkViewedCall, prefix = "/fn", endpoint = "mark_viewed", protocol = JsonCall)]
pub(crate) async fn mark_viewed(workspace: String, run: RunId, viewed: bool) -> Result<(), ApiError> {
    let (services, caller) = context()?;
    services.reviews.mark_viewed(&caller, &workspace, run, viewed).await.map_err(ApiError)
}

#[server(name = RecordVisitCall, prefix = "/fn", endpoint = "record_visit", protocol = JsonCall)]
pub(crate) async fn record_visit(workspace: String, has_read: bool) -> Result<Report, ApiError> {
    let (services, caller) = context()?;
    services.tasks.record_visit(&caller, &workspace, has_read).await.map_err(ApiError)
}

#[server(name = ReportCall, prefix = "/fn", endpoint = "report", protocol = JsonCall)]
pub(crate) async fn report(workspace: String, since: Timestamp) -> Result<Report, ApiError> {
    let (services, caller) = context()?;
    services
        .tasks
        .report(&caller, &workspace, api::ReportQuery { since: Some(since.to_string()) })
        .await
        .map_err(ApiError)
}

#[server(name = TryNotificationsCall, prefix = "/fn", endpoint = "try_notifications", protocol = JsonCall)]
pub(crate) async fn try_notifications(workspace: String) -> Result<NotificationTrial, ApiError> {
    let (services, caller) = context()?;
    services.settings.try_notifications(&caller, &workspace).await.map_err(ApiError)
}

#[server(name = StartingPointCall, prefix = "/fn", endpoint = "starting_point", protocol = JsonCall)]
pub(crate) async fn starting_point(
    workspace: String,
    base_branch: String,
) -> Result<StartingPoint, ApiError> {
    let (services, caller) = context()?;
    services.workspaces.starting_point(&caller, &workspace, Some(&base_branch)).await.map_err(ApiError)
}

#[server(name = ConfigCall, prefix = "/fn", endpoint = "config", protocol = JsonCall)]
pub(crate) async fn config(workspace: String) -> Result<Settings, ApiError> {
    let (services, caller) = context()?;
    services.settings.config(&caller, &workspace).await.map(Settings::from).map_err(ApiError)
}

#[server(name = SaveConfigCall, prefix = "/fn", endpoint = "save_config", protocol = JsonCall)]
pub(crate) async fn save_config(workspace: String, changes: ConfigChanges) -> Result<Settings, ApiError> {
    let (services, caller) = context()?;
    services.settings.save(&caller, &workspace, changes).await.map(Settings::from).map_err(ApiError)
}

#[server(name = HostCall, prefix = "/fn", endpoint = "host", protocol = JsonCall)]
pub(crate) async fn host(workspace: String) -> Result<Host, ApiError> {
    let (services, caller) = context()?;
    services.settings.host(&caller, &workspace).await.map_err(ApiError)
}

#[server(name = UseHostCall, prefix = "/fn", endpoint = "use_host", protocol = JsonCall)]
pub(crate) async fn use_host(workspace: String) -> Result<Host, ApiError> {
    let (services, caller) = context()?;
    services.settings.use_host(&caller, &workspace).await.map_err(ApiError)
}

#[server(name = TryGateCall, prefix = "/fn", endpoint = "try_gate", protocol = JsonCall)]
pub(crate) async fn try_gate(workspace: String, gate: Value) -> Result<GateTrial, ApiError> {
    let (services, caller) = context()?;
    let malformed =
        |_| ApiError(api::Error::bad_request("Give a command, and a whole number as the time limit."));
    let gate = serde_json::from_value(gate).map_err(malformed)?;
    services.settings.try_gate(&caller, &workspace, gate).await.map_err(ApiError)
}

#[server(name = AnswerSetupCall, prefix = "/fn", endpoint = "answer_setup", protocol = JsonCall)]
pub(crate) async fn answer_setup(workspace: String, answer: SetupAnswer) -> Result<(), ApiError> {
    let (services, caller) = context()?;
    services.settings.answer_setup(&caller, &workspace, answer).await.map_err(ApiError)
}

#[server(name = WorkspacesCall, prefix = "/fn", endpoint = "workspaces", protocol = JsonCall)]
pub(crate) async fn workspaces() -> Result<WorkspaceList, ApiError> {
    let (services, caller) = context()?;
    services.workspaces.list(&caller).await.map_err(ApiError)
}

#[server(name = AddWorkspaceCall, prefix = "/fn", endpoint = "add_workspace", protocol = JsonCall)]
pub(crate) async fn add_workspace(
    new: NewWorkspace,
    pin: Option<String>,
) -> Result<WorkspaceEntry, ApiError> {
    let (services, caller) = context()?;
    services.workspaces.add(&api::services::Caller { pin, ..caller }, new).await.map_err(ApiError)
}

#[server(name = PinStateCall, prefix = "/fn", endpoint = "pin_state", protocol = JsonCall)]
pub(crate) async fn pin_state() -> Result<PinState, ApiError> {
    let (services, caller) = context()?;
    services.pins.pin_state(&caller).await.map_err(ApiError)
}

#[server(name = SetPinCall, prefix = "/fn", endpoint = "set_pin", protocol = JsonCall)]
pub(crate) async fn set_pin(pin: NewPin) -> Result<PinState, ApiError> {
    let (services, caller) = context()?;
    services.pins.set_pin(&caller, pin).await.map_err(ApiError)
}

#[server(name = UnlockCall, prefix = "/fn", endpoint = "unlock", protocol = JsonCall)]
pub(crate) async fn unlock(pin: String) -> Result<PinState, ApiError> {
    let (services, caller) = context()?;
    services.pins.unlock(&caller, pin).await.map_err(ApiError)
}

#[server(name = LockCall, prefix = "/fn", endpoint = "lock", protocol = JsonCall)]
pub(crate) async fn lock() -> Result<PinState, ApiError> {
    let (services, caller) = context()?;
    services.pins.lock(&caller).await.map_err(ApiError)
}

#[server(name = RemoveWorkspaceCall, prefix = "/fn", endpoint = "remove_workspace", protocol = JsonCall)]
pub(crate) async fn remove_workspace(workspace: String) -> Result<(), ApiError> {
    let (services, caller) = context()?;
    services.workspaces.remove(&caller, &workspace).await.map_err(ApiError)
}

#[server(name = ProtectCall, prefix = "/fn", endpoint = "protect", protocol = JsonCall)]
pub(crate) async fn protect(workspace: String, protected: bool) -> Result<(), ApiError> {
    let (services, caller) = context()?;
    services.workspaces.protect(&caller, &workspace, protected).await.map_err(ApiError)
}

#[server(name = CheckPathCall, prefix = "/fn", endpoint = "check_path", protocol = JsonCall)]
pub(crate) async fn check_path(path: String) -> Result<PathCheck, ApiError> {
    let (services, caller) = context()?;
    services.workspaces.check_path(&caller, &path).await.map_err(ApiError)
}

#[server(name = OpenConversationCall, prefix = "/fn", endpoint = "open_conversation", protocol = JsonCall)]
pub(crate) async fn open_conversation(workspace: String) -> Result<Conversation, ApiError> {
    let (services, caller) = context()?;
    services.planner.open(&caller, &workspace).await.map_err(ApiError)
}

#[server(name = ConversationCall, prefix = "/fn", endpoint = "conversation", protocol = JsonCall)]
pub(crate) async fn conversation(session: String) -> Result<Conversation, ApiError> {
    let (services, caller) = context()?;
    services.planner.conversation(&caller, &session).await.map_err(ApiError)
}

#[server(name = PlannerTurnCall, prefix = "/fn", endpoint = "planner_turn", protocol = JsonCall)]
pub(crate) async fn planner_turn(session: String, turn: Turn) -> Result<Conversation, ApiError> {
    let (services, caller) = context()?;
    services.planner.turn(&caller, &session, turn).await.map_err(ApiError)
}

#[server(name = SubmitConversationCall, prefix = "/fn", endpoint = "submit_conversation", protocol = JsonCall)]
pub(crate) async fn submit_conversation(
    session: String,
    confirm: bool,
    version: Option<String>,
) -> Result<Submitted, ApiError> {
    let (services, caller) = context()?;
    services.planner.submit(&caller, &session, api::Submission { confirm, version }).await.map_err(ApiError)
}

#[server(name = ImportCall, prefix = "/fn", endpoint = "import", protocol = JsonCall)]
pub(crate) async fn import(workspace: String, plan: Import) -> Result<Imported, ApiError> {
    let (services, caller) = context()?;
    services.tasks.import(&caller, &workspace, plan).await.map_err(ApiError)
}

#[server(name = StorageCall, prefix = "/fn", endpoint = "storage", protocol = JsonCall)]
pub(crate) async fn storage(workspace: String) -> Result<Storage, ApiError> {
    let (services, caller) = context()?;
    services.upkeep.storage(&caller, &workspace).await.map_err(ApiError)
}

#[server(name = CollectCall, prefix = "/fn", endpoint = "collect", protocol = JsonCall)]
pub(crate) async fn collect(workspace: String) -> Result<Collected, ApiError> {
    let (services, caller) = context()?;
    services.upkeep.collect(&caller, &workspace).await.map_err(ApiError)
}

#[server(name = RepositoriesCall, prefix = "/fn", endpoint = "repositories", protocol = JsonCall)]
pub(crate) async fn repositories(search: String) -> Result<Repositories, ApiError> {
    let (services, caller) = context()?;
    services.remotes.repositories(&caller, None, &search).await.map_err(ApiError)
}

#[server(name = BranchesCall, prefix = "/fn", endpoint = "branches", protocol = JsonCall)]
pub(crate) async fn branches(forge: String, repository: String) -> Result<BranchList, ApiError> {
    let (services, caller) = context()?;
    services.remotes.branches(&caller, &forge, &repository).await.map_err(ApiError)
}

#[server(name = CloneProgressCall, prefix = "/fn", endpoint = "clone_progress", protocol = JsonCall)]
pub(crate) async fn clone_progress(url: String) -> Result<Option<String>, ApiError> {
    let (services, caller) = context()?;
    services.remotes.clone_progress(&caller, &url).await.map_err(ApiError)
}

#[server(name = PlanPageCall, prefix = "/fn", endpoint = "plan_page", protocol = JsonCall)]
pub(crate) async fn plan_page(workspace: String, query: PlanPageQuery) -> Result<PlanPage, ApiError> {
    let (services, caller) = context()?;
    services.tasks.plan_page(&caller, &workspace, query).await.map_err(ApiError)
}

#[server(name = PreviewCall, prefix = "/fn", endpoint = "preview", protocol = JsonCall)]
pub(crate) async fn preview(workspace: String, query: PreviewQuery) -> Result<Preview, ApiError> {
    let (services, caller) = context()?;
    services.tasks.preview(&caller, &workspace, query).await.map_err(ApiError)
}

#[server(name = EarlierCommentsCall, prefix = "/fn", endpoint = "earlier_comments", protocol = JsonCall)]
pub(crate) async fn earlier_comments(workspace: String, run: RunId) -> Result<Vec<EarlierComment>, ApiError> {
    let (services, caller) = context()?;
    services.reviews.earlier_comments(&caller, &workspace, run).await.map_err(ApiError)
}

#[server(name = EditLineCall, prefix = "/fn", endpoint = "edit_line", protocol = JsonCall)]
pub(crate) async fn edit_line(workspace: String, edit: LineEdit) -> Result<ActionOutcome, ApiError> {
    let (services, caller) = context()?;
    services.reviews.edit_line(&caller, &workspace, edit).await.map_err(ApiError)
}

#[server(name = AttachCall, prefix = "/fn", endpoint = "attach", protocol = JsonCall)]
pub(crate) async fn attach(workspace: String, upload: Upload) -> Result<Uploaded, ApiError> {
    let (services, caller) = context()?;
    services.files.attach(&caller, &workspace, upload).await.map_err(ApiError)
}
