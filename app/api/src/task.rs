//! A task as the API shows it, and the values that it is made of.

use crate::{
    Attachment, CommitId, Failure, Phase, ProfileRule, Progress, PullRequest, RunId, State, TakeOver, TaskId,
    Thread, Timestamp, WaitingOn,
};

string_enums! {
    pub enum Risk { R1 = "R1", R2 = "R2", R3 = "R3", R4 = "R4" }


    pub enum OutputType { Files = "files", Pr = "pr", Report = "report" }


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
        /// Merges a pull request's base branch into it, once the two conflict.
        CatchUp = "catch_up",
    }

}

snake_case_types! {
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

camel_case_types! {
    #[cfg_attr(feature = "openapi", schema(as = Task))]
    pub struct TaskView {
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
        /// The unmerged changes that its work is built on, lowest first.
        #[serde(default)]
        pub stacked_on: Vec<TaskId>,
        /// The branch that it starts from and lands on. Null for the workspace's own base branch.
        #[serde(default)]
        pub base_branch: Option<String>,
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
        /// The issue on the forge that it came from.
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
        /// How many of those, counted from the end, no agent has been given yet.
        #[serde(default)]
        pub feedback_undelivered: usize,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub attachments: Vec<Attachment>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub take_over: Option<TakeOver>,
        pub work: Option<Work>,
        /// Its agent found nothing to change.
        #[serde(default)]
        pub is_unchanged: bool,
        /// The run on which a person last gave a verdict, if its change differs from that of `work`.
        #[serde(default)]
        pub last_read_run: Option<RunId>,
        /// A reviewer has marked its present change as viewed.
        #[serde(default)]
        pub is_viewed: bool,
        #[serde(default)]
        pub assumptions: Vec<Assumption>,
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

    /// A question that nobody answered in time, so that its agent had to choose.
    pub struct Assumption {
        pub question: String,
        /// What the agent then said. Null until it has finished.
        pub stated: Option<String>,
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

}

impl Candidate {
    pub fn run(&self) -> Option<RunId> {
        self.work.as_ref().map(|work| work.run)
    }

    pub fn waits_at(&self, commit: &CommitId) -> bool {
        self.has_finished
            && self.failure.is_none()
            && self.work.as_ref().is_some_and(|it| it.commit == *commit)
    }
}

camel_case_types! {
    pub struct TaskLink {
        pub id: TaskId,
        pub title: String,
        pub state: State,
    }

}

impl TaskView {
    pub fn progress(&self) -> Progress {
        Progress {
            state: self.state,
            phase: self.phase,
            waiting_on: self.waiting_on,
            is_queued: self.queued,
            is_requested: self.requested,
            has_steps_from_architect: self.is_planned && self.is_parent(),
        }
    }

    pub fn is_parent(&self) -> bool {
        self.step_count > 0
    }

    pub fn finished_work(&self) -> Vec<Work> {
        finished_work(self.work.as_ref(), &self.candidates)
    }

    pub fn offers(&self, commit: &CommitId) -> bool {
        is_offered(self.work.as_ref(), &self.candidates, commit)
    }
}

impl std::fmt::Display for Assumption {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Nobody answered \"{}\". ", self.question)?;
        match &self.stated {
            Some(stated) => write!(f, "The agent chose, and says: {stated}"),
            None => f.write_str("The agent was told to choose, and has not said what it assumed."),
        }
    }
}

/// Sorts waiting changes so that each comes after those beneath it, and otherwise the oldest first.
pub fn reading_order(id: TaskId, stacked_on: &[TaskId]) -> (TaskId, usize, TaskId) {
    (stacked_on.iter().copied().fold(id, TaskId::max), stacked_on.len(), id)
}

impl TaskSpec {
    pub fn is_report(&self) -> bool {
        self.output_type == Some(OutputType::Report)
    }
}

/// Whether `commit` is the task's work or one of its candidates, and so can get a verdict during review.
pub fn is_offered(work: Option<&Work>, candidates: &[Candidate], commit: &CommitId) -> bool {
    work.is_some_and(|work| work.commit == *commit)
        || candidates.iter().any(|candidate| candidate.waits_at(commit))
}

/// The changes that agents have finished: that of each candidate, or else the task's own.
pub fn finished_work(work: Option<&Work>, candidates: &[Candidate]) -> Vec<Work> {
    match candidates {
        [] => Vec::from_iter(work.cloned()),
        all => all.iter().filter(|it| it.has_finished).filter_map(|it| it.work.clone()).collect(),
    }
}
