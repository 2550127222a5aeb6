//! What the engine offers. Server functions and JSON routes are thin callers of these traits,
//! so each rule and permission check exists once, behind them.

use std::sync::Arc;

use async_trait::async_trait;

use crate::config::Gate;
use crate::{
    AttachmentQuery, EarlierComment, ImageQuery, LineEdit, PlanPage, PlanPageQuery, Preview, PreviewQuery,
    ScreenshotQuery, Upload, Uploaded, *,
};

/// Who is asking, as the server established it. Has no `Debug`, since it may hold the PIN.
#[derive(Clone)]
pub struct Caller {
    pub identity: Identity,
    /// The PIN that came with this request, not yet checked.
    pub pin: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Identity {
    /// A signed-in browser. While its session is unlocked with the PIN, it is a reviewer.
    Browser { session: String, unlocked: bool },
    /// Holds the token in the data directory.
    Owner,
}

impl From<Identity> for Caller {
    fn from(identity: Identity) -> Self {
        Self { identity, pin: None }
    }
}

/// Each `workspace` is an id or an absolute path; an empty one means the default workspace.
#[async_trait]
pub trait Tasks: Send + Sync {
    async fn status(&self, caller: &Caller, workspace: &str) -> Result<Status>;
    async fn flow(&self, caller: &Caller, workspace: &str, query: FlowQuery) -> Result<Flow>;
    async fn plan_page(&self, caller: &Caller, workspace: &str, query: PlanPageQuery) -> Result<PlanPage>;
    async fn columns(&self, caller: &Caller, workspace: &str, query: BoardQuery) -> Result<Columns>;
    async fn task(&self, caller: &Caller, workspace: &str, id: TaskId) -> Result<TaskDetail>;
    async fn log(&self, caller: &Caller, workspace: &str, query: LogQuery) -> Result<LogPage>;
    /// Waits until there is an event newer than `after`, and returns the oldest few.
    async fn events(&self, caller: &Caller, workspace: &str, after: i64) -> Result<Vec<Event>>;
    async fn run(&self, caller: &Caller, workspace: &str, goal: Goal) -> Result<Launched>;
    async fn act(&self, caller: &Caller, workspace: &str, action: Action) -> Result<ActionOutcome>;
    async fn preview(&self, caller: &Caller, workspace: &str, query: PreviewQuery) -> Result<Preview>;
    async fn import(&self, caller: &Caller, workspace: &str, import: Import) -> Result<Imported>;
    async fn export(&self, caller: &Caller, workspace: &str, query: ExportQuery) -> Result<Exported>;
    async fn report(&self, caller: &Caller, workspace: &str, query: ReportQuery) -> Result<Report>;
    /// Records that a person is looking at Now. With `has_read`, later reports start from this moment.
    async fn record_visit(&self, caller: &Caller, workspace: &str, has_read: bool) -> Result<Report>;
}

#[async_trait]
pub trait Reviews: Send + Sync {
    async fn diff(&self, caller: &Caller, workspace: &str, query: DiffQuery) -> Result<DiffPage>;
    async fn compare(&self, caller: &Caller, workspace: &str, query: CompareQuery) -> Result<Comparison>;
    async fn draft(&self, caller: &Caller, workspace: &str, run: RunId) -> Result<Draft>;
    async fn earlier_comments(
        &self,
        caller: &Caller,
        workspace: &str,
        run: RunId,
    ) -> Result<Vec<EarlierComment>>;
    async fn edit_line(&self, caller: &Caller, workspace: &str, edit: LineEdit) -> Result<ActionOutcome>;
    async fn edit_draft(
        &self,
        caller: &Caller,
        workspace: &str,
        run: RunId,
        edit: DraftEdit,
    ) -> Result<Draft>;
    async fn review(&self, caller: &Caller, workspace: &str, review: Review) -> Result<ActionOutcome>;
    async fn approve(&self, caller: &Caller, workspace: &str, approvals: Approvals) -> Result<ActionOutcome>;
    async fn mark_viewed(&self, caller: &Caller, workspace: &str, run: RunId, viewed: bool) -> Result<()>;
}

#[async_trait]
pub trait Files: Send + Sync {
    async fn attach(&self, caller: &Caller, workspace: &str, upload: Upload) -> Result<Uploaded>;
    async fn attachment(&self, caller: &Caller, workspace: &str, query: AttachmentQuery) -> Result<Vec<u8>>;
    async fn screenshot(&self, caller: &Caller, workspace: &str, query: ScreenshotQuery) -> Result<Vec<u8>>;
    async fn image(&self, caller: &Caller, workspace: &str, query: ImageQuery) -> Result<Vec<u8>>;
}

#[async_trait]
pub trait Workspaces: Send + Sync {
    async fn list(&self, caller: &Caller) -> Result<WorkspaceList>;
    async fn add(&self, caller: &Caller, new: NewWorkspace) -> Result<WorkspaceEntry>;
    async fn remove(&self, caller: &Caller, workspace: &str) -> Result<()>;
    async fn protect(&self, caller: &Caller, workspace: &str, protected: bool) -> Result<()>;
    async fn authorize(&self, caller: &Caller, workspace: &str) -> Result<Authorization>;
    async fn check_path(&self, caller: &Caller, path: &str) -> Result<PathCheck>;
    async fn starting_point(
        &self,
        caller: &Caller,
        workspace: &str,
        base_branch: Option<&str>,
    ) -> Result<StartingPoint>;
}

#[async_trait]
pub trait Settings: Send + Sync {
    async fn config(&self, caller: &Caller, workspace: &str) -> Result<ConfigFile>;
    async fn save(&self, caller: &Caller, workspace: &str, changes: ConfigChanges) -> Result<ConfigFile>;
    async fn host(&self, caller: &Caller, workspace: &str) -> Result<Host>;
    async fn use_host(&self, caller: &Caller, workspace: &str) -> Result<Host>;
    async fn try_gate(&self, caller: &Caller, workspace: &str, gate: Gate) -> Result<GateTrial>;
    async fn try_notifications(&self, caller: &Caller, workspace: &str) -> Result<NotificationTrial>;
    async fn answer_setup(&self, caller: &Caller, workspace: &str, answer: SetupAnswer) -> Result<()>;
}

#[async_trait]
pub trait Planner: Send + Sync {
    async fn open(&self, caller: &Caller, workspace: &str) -> Result<Conversation>;
    async fn conversation(&self, caller: &Caller, session: &str) -> Result<Conversation>;
    async fn turn(&self, caller: &Caller, session: &str, turn: Turn) -> Result<Conversation>;
    async fn submit(&self, caller: &Caller, session: &str, submission: Submission) -> Result<Submitted>;
    /// Skips the conversation, but not inference or the checklist.
    async fn submit_spec(&self, caller: &Caller, spec: TaskSpec) -> Result<Submitted>;
}

#[async_trait]
pub trait Pins: Send + Sync {
    async fn pin_state(&self, caller: &Caller) -> Result<PinState>;
    async fn set_pin(&self, caller: &Caller, pin: NewPin) -> Result<PinState>;
    async fn unlock(&self, caller: &Caller, pin: String) -> Result<PinState>;
    async fn lock(&self, caller: &Caller) -> Result<PinState>;
}

#[async_trait]
pub trait Remotes: Send + Sync {
    /// The repositories of the tokens' users whose names hold every word of `search`, on one forge or on all.
    async fn repositories(&self, caller: &Caller, forge: Option<&str>, search: &str) -> Result<Repositories>;
    async fn branches(&self, caller: &Caller, forge: &str, repository: &str) -> Result<BranchList>;
    /// Git's latest progress line for a clone that is under way.
    async fn clone_progress(&self, caller: &Caller, url: &str) -> Result<Option<String>>;
}

#[async_trait]
pub trait Upkeep: Send + Sync {
    async fn diagnose(&self, caller: &Caller, workspace: &str) -> Result<Diagnosis>;
    async fn base_check(&self, caller: &Caller, workspace: &str, query: BaseCheckQuery) -> Result<BaseCheck>;
    async fn storage(&self, caller: &Caller, workspace: &str) -> Result<Storage>;
    async fn collect(&self, caller: &Caller, workspace: &str) -> Result<Collected>;
    async fn back_up(&self, caller: &Caller, backup: Backup) -> Result<Backup>;
}

#[derive(Clone)]
pub struct Services {
    pub tasks: Arc<dyn Tasks>,
    pub reviews: Arc<dyn Reviews>,
    pub files: Arc<dyn Files>,
    pub workspaces: Arc<dyn Workspaces>,
    pub settings: Arc<dyn Settings>,
    pub planner: Arc<dyn Planner>,
    pub pins: Arc<dyn Pins>,
    pub remotes: Arc<dyn Remotes>,
    pub upkeep: Arc<dyn Upkeep>,
}
