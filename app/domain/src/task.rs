//! A task: what was asked for, where it stands, and what its next run must know.
//!
//! Tasks are stored as this JSON, so a new field needs a default and a name never changes.

use crate::api::{PullRequest, Thread};
use crate::{CommitId, ProfileRule, Role, RunId, State, TaskId, Timestamp};

words! {
    pub enum Risk { R1 = "R1", R2 = "R2", R3 = "R3", R4 = "R4" }

    pub enum Phase { Refine = "refine", Build = "build" }

    pub enum OutputType { Files = "files", Pr = "pr", Report = "report" }

    pub enum WaitingOn {
        Prerequisites = "prerequisites",
        Steps = "steps",
        Slot = "slot",
        Paths = "paths",
        Person = "person",
        Review = "review",
        RateLimit = "rate_limit",
        Paused = "paused",
        Checkout = "checkout",
        PullRequest = "pull_request",
        /// Setup or a gate fails on the base branch, as another task reports.
        Base = "base",
        /// Its profile is out of credit, as another task reports.
        Credit = "credit",
    }

    pub enum TaskKind {
        Work = "work",
        /// Merges the user's new commits on the base branch.
        Sync = "sync",
        /// Starts the integration branch afresh from a rewritten base.
        Rebuild = "rebuild",
        /// Applies an unlanded change again after a rebuild.
        Reapply = "reapply",
        /// Takes a merged change back out.
        Revert = "revert",
    }

    pub enum FailureCode {
        SetupFailed = "SETUP_FAILED",
        AgentUnavailable = "AGENT_UNAVAILABLE",
        AgentFailed = "AGENT_FAILED",
        Timeout = "TIMEOUT",
        NoChanges = "NO_CHANGES",
        ScopeViolation = "SCOPE_VIOLATION",
        ConflictMarkers = "CONFLICT_MARKERS",
        GateFailed = "GATE_FAILED",
        MergeConflict = "MERGE_CONFLICT",
        MergeGateFailed = "MERGE_GATE_FAILED",
        InvalidPlan = "INVALID_PLAN",
        Internal = "INTERNAL",
    }
}

snake_record! {
    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct TaskSpec {
        pub workspace: String,
        pub objective: String,
        pub languages: Vec<String>,
        pub frameworks: Vec<String>,
        pub output_type: Option<OutputType>,
        pub acceptance_criteria: Vec<String>,
        pub constraints: Vec<String>,
        pub related_files: Vec<String>,
    }
}

record! {
    pub struct Task {
        pub id: TaskId,
        pub title: String,
        pub kind: TaskKind,
        pub state: State,
        pub phase: Phase,
        pub waiting_on: Option<WaitingOn>,
        pub spec: TaskSpec,
        /// Read from the latest diff. Until there is one, the declared risk.
        pub risk: Option<Risk>,
        pub risk_reasons: Vec<String>,
        pub declared_risk: Option<Risk>,
        pub depends_on: Vec<TaskId>,
        pub parent_id: Option<TaskId>,
        /// A task with steps is a parent, and never runs a worker.
        pub step_count: u32,
        /// The id that this task had in its plan file.
        pub source_id: Option<String>,
        pub source: Option<Source>,
        /// It was already finished in the plan that it came from, so no agent worked on it here.
        #[serde(default)]
        pub imported: bool,
        /// The part of `depends_on` that its plan did not state.
        #[serde(default)]
        pub inferred_depends_on: Vec<TaskId>,
        /// Globs that the change must stay inside. They also keep overlapping tasks from running at once.
        pub paths: Vec<String>,
        /// `paths` are the Architect's guess, so leaving them forces a review instead of failing.
        pub paths_are_guessed: bool,
        /// Its steps came from the Architect.
        pub is_planned: bool,
        /// How often it was sent to the Architect after its creation. Jobs from before are stopped.
        pub replans: u32,
        /// For a step that a replan left behind: the version of the plan that it was part of.
        pub earlier_plan: Option<u32>,
        /// A replan cancelled it, so its branch goes. Its runs keep their refs.
        pub is_discarded: bool,
        /// For the output type "report": the agent's final message.
        pub report: Option<String>,
        pub profile: Option<String>,
        /// Set when `profile` is the engine's choice at creation, and not a request.
        pub profile_rule: Option<ProfileRule>,
        /// For best-of-N, until one is picked. Once the gates have run, the best comes first.
        #[serde(default)]
        pub candidates: Vec<Candidate>,
        /// The run whose agent proposed it.
        pub created_by: Option<RunId>,
        pub reverted_by: Option<TaskId>,
        /// The GitHub issue that it came from.
        pub issue: Option<Thread>,
        pub pull_request: Option<PullRequest>,
        pub queued: bool,
        pub requested: bool,
        /// The length of the longest chain that waited for it when a run was requested.
        #[serde(default)]
        pub chain: u32,
        pub failure: Option<Failure>,
        /// What reviewers and deciders told the agent, oldest first.
        pub feedback: Vec<String>,
        pub work: Option<Work>,
        pub run_count: u32,
        /// The run that its last launch began with. Helpers and further candidates have later numbers.
        pub lead_run: Option<RunId>,
        pub attempts_used: u32,
        /// Attempts before the last retry by a person, which grants a fresh allowance.
        pub attempts_forgiven: u32,
        pub merge_failures: u32,
        pub rate_limits: u32,
        /// A rate-limited task does not start before this time.
        pub not_before: Option<Timestamp>,
        /// The next run first merges the integration tip into the work.
        pub catch_up: bool,
        /// Files that the agent was handed with conflict markers in them.
        pub conflicts: Vec<String>,
        /// The task exists to mend a red base, so a red base does not stop it.
        pub fixes_base: bool,
        /// The user's commit that a sync task brings in.
        pub sync_commit: Option<CommitId>,
        /// Recorded just before the integration branch moves to it.
        pub merge_commit: Option<CommitId>,
        pub created_at: Timestamp,
        /// When the state last changed.
        pub updated_at: Timestamp,
    }

    /// The import that a task came from, by which importing the same plan again finds it.
    pub struct Source {
        pub format: String,
        /// The parent that the first import made.
        pub root: TaskId,
    }

    #[derive(Default)]
    pub struct Candidate {
        /// As requested. Its run says which profile launched.
        pub profile: String,
        pub work: Option<Work>,
        pub has_finished: bool,
        pub failure: Option<Failure>,
        pub risk: Option<Risk>,
        pub risk_reasons: Vec<String>,
    }

    /// The latest committed work of a task. The change is the diff from `base` to `commit`.
    pub struct Work {
        pub run: RunId,
        pub base: CommitId,
        pub commit: CommitId,
    }

    pub struct Failure {
        pub code: FailureCode,
        pub detail: String,
        /// The end of the failing output.
        pub evidence: Option<String>,
        pub profile: Option<String>,
    }
}

impl Task {
    pub fn is_parent(&self) -> bool {
        self.step_count > 0
    }

    /// The role of its next run.
    pub fn role(&self) -> Role {
        if self.phase == Phase::Refine { Role::Architect } else { Role::Worker }
    }

    /// Whether a verdict can be given on this commit, once the task waits for one.
    pub fn offers(&self, commit: &CommitId) -> bool {
        self.work.as_ref().is_some_and(|work| work.commit == *commit)
            || self.candidates.iter().any(|candidate| candidate.waits_at(commit))
    }

    pub fn is_report(&self) -> bool {
        self.spec.output_type == Some(OutputType::Report)
    }

    /// The Architect gave it steps, and nobody has started them.
    pub fn has_unstarted_plan(&self) -> bool {
        self.is_planned && self.state == State::Backlog && self.is_parent() && !self.queued && !self.requested
    }

    pub fn plan_version(&self) -> u32 {
        self.replans + 1
    }

    pub fn waits_for_review(&self) -> bool {
        self.state == State::Verifying && self.waiting_on == Some(WaitingOn::Review)
    }

    /// The engine is working on it, or will without being asked again.
    pub fn is_in_flight(&self) -> bool {
        match self.state {
            State::Ready => {
                self.requested
                    && !matches!(self.waiting_on, Some(WaitingOn::Paused | WaitingOn::Prerequisites))
            }
            State::Assigned | State::InProgress | State::Accepted | State::Merging => true,
            State::Verifying => !self.waits_for_review(),
            _ => false,
        }
    }

    /// One phrase for where the task stands.
    pub fn standing(&self) -> &'static str {
        match self.waiting_on {
            Some(waiting_on) => waiting_on.label(),
            None if self.phase == Phase::Refine && self.state.is_running() => "With the Architect",
            None => self.state.label(),
        }
    }
}

impl WaitingOn {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Prerequisites => "Waits for prerequisites",
            Self::Steps => "Waits for its steps",
            Self::Slot => "Waits for a free worker",
            Self::Paths => "Waits for its files",
            Self::Person => "Waits for you",
            Self::Review => "Waits for review",
            Self::RateLimit => "Waits for its model",
            Self::Paused => "Paused",
            Self::PullRequest => "Waits for its pull request",
            Self::Checkout => "Waits for the branch",
            Self::Base => "Waits for the base to pass",
            Self::Credit => "Waits for credit",
        }
    }

    /// A fault that another task reports, and that a person must mend.
    pub fn is_hold(self) -> bool {
        matches!(self, Self::Base | Self::Credit)
    }
}

impl Candidate {
    pub fn run(&self) -> Option<RunId> {
        self.work.as_ref().map(|work| work.run)
    }

    pub(crate) fn waits_at(&self, commit: &CommitId) -> bool {
        self.has_finished
            && self.failure.is_none()
            && self.work.as_ref().is_some_and(|it| it.commit == *commit)
    }
}

impl Failure {
    pub fn new(code: FailureCode, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into(), evidence: None, profile: None }
    }

    pub fn with_evidence(self, evidence: String) -> Self {
        Self { evidence: Some(evidence).filter(|text| !text.trim().is_empty()), ..self }
    }
}
