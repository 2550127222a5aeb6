//! The parts of a task, each with a variant for every case that can occur.

use std::num::NonZeroU32;

use api::{CommitId, ProfileRule, RunId, Source, TaskId, TaskKind, Thread, Timestamp};

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Work,
    /// Work that fixes a red base, so a red base does not stop it.
    FixBase,
    /// Merges this commit of the user's base branch.
    Sync(CommitId),
    /// Starts the integration branch afresh from a rewritten base.
    Rebuild,
    /// Applies an unlanded change again after a rebuild.
    Reapply,
    /// Takes a merged change back out.
    Revert,
    /// Merges this commit of a pull request's base branch into the pull request.
    CatchUp(CommitId),
}

impl Kind {
    /// The engine made the change itself, as opposed to an agent.
    pub fn is_system(&self) -> bool {
        !matches!(self, Self::Work | Self::FixBase)
    }

    /// It brings other people's commits into its integration branch.
    pub fn follows_base(&self) -> bool {
        matches!(self, Self::Sync(_) | Self::Rebuild | Self::CatchUp(_))
    }

    pub fn sync_commit(&self) -> Option<&CommitId> {
        if let Self::Sync(commit) | Self::CatchUp(commit) = self { Some(commit) } else { None }
    }

    pub fn name(&self) -> TaskKind {
        match self {
            Self::Work | Self::FixBase => TaskKind::Work,
            Self::Sync(_) => TaskKind::Sync,
            Self::Rebuild => TaskKind::Rebuild,
            Self::Reapply => TaskKind::Reapply,
            Self::Revert => TaskKind::Revert,
            Self::CatchUp(_) => TaskKind::CatchUp,
        }
    }
}

/// Where a task came from. A `step_id` is the id that it had in its plan file.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// A person asked for it, or the engine made it.
    Person,
    PlanStep {
        step_id: String,
    },
    Import {
        source: Source,
        /// The plan's own parent task has none.
        step_id: Option<String>,
        /// It was finished in its plan already, so no agent worked on it here.
        was_finished: bool,
    },
    /// The agent of this run proposed it.
    FollowUp(RunId),
    Issue(Thread),
}

impl Origin {
    pub fn step_id(&self) -> Option<&str> {
        match self {
            Self::PlanStep { step_id } => Some(step_id),
            Self::Import { step_id, .. } => step_id.as_deref(),
            _ => None,
        }
    }

    pub fn source(&self) -> Option<&Source> {
        if let Self::Import { source, .. } = self { Some(source) } else { None }
    }

    pub fn was_imported_finished(&self) -> bool {
        matches!(self, Self::Import { was_finished: true, .. })
    }

    pub fn proposed_by(&self) -> Option<RunId> {
        if let Self::FollowUp(run) = self { Some(*run) } else { None }
    }

    pub fn issue(&self) -> Option<&Thread> {
        if let Self::Issue(issue) = self { Some(issue) } else { None }
    }
}

/// Its links to other tasks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Links {
    pub parent: Option<TaskId>,
    pub depends_on: Vec<TaskId>,
    /// The part of `depends_on` that its plan did not state.
    pub inferred: Vec<TaskId>,
    /// The length of the longest chain that waited for it when a run was requested.
    pub chain: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Planning {
    pub shape: Shape,
    pub was_planned_by_architect: bool,
    /// How often it was sent to the Architect after its creation. Jobs from before are stopped.
    pub replans: u32,
    /// For a step that a replan left behind: the version of the plan that it was part of.
    pub earlier_plan: Option<u32>,
    /// A replan cancelled it, so its branch is deleted. Its runs keep their refs.
    pub is_discarded: bool,
}

impl Planning {
    pub fn version(&self) -> u32 {
        self.replans + 1
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shape {
    /// One agent does all of it.
    #[default]
    Single,
    /// Its next run plans its steps.
    WithArchitect,
    Parent {
        steps: NonZeroU32,
    },
}

impl Shape {
    pub fn with_steps(count: u32) -> Self {
        NonZeroU32::new(count).map_or(Self::Single, |steps| Self::Parent { steps })
    }

    pub fn step_count(self) -> u32 {
        if let Self::Parent { steps } = self { steps.get() } else { 0 }
    }
}

/// Globs for the files that a change may touch; none means any file. Tasks whose globs overlap never run at once.
#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    /// A change that leaves them fails.
    Required(Vec<String>),
    /// The Architect's guess. A change that leaves them needs a review.
    Guessed(Vec<String>),
}

impl Scope {
    pub fn new(paths: Vec<String>, are_guessed: bool) -> Self {
        if are_guessed { Self::Guessed(paths) } else { Self::Required(paths) }
    }

    pub fn paths(&self) -> &[String] {
        let (Self::Required(paths) | Self::Guessed(paths)) = self;
        paths
    }

    pub fn is_guessed(&self) -> bool {
        matches!(self, Self::Guessed(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ProfileChoice {
    /// The config's tiers and pins decide at each run.
    Open,
    Requested(String),
    /// What routing chose when an agent created the task, and by which rule.
    Routed(String, ProfileRule),
}

impl ProfileChoice {
    pub fn requested(profile: Option<String>) -> Self {
        profile.map_or(Self::Open, Self::Requested)
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Open => None,
            Self::Requested(name) | Self::Routed(name, _) => Some(name),
        }
    }

    pub fn rule(&self) -> Option<ProfileRule> {
        if let Self::Routed(_, rule) = self { Some(*rule) } else { None }
    }
}

/// How far a person has asked for the task to go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    NotAsked,
    /// It becomes READY once its prerequisites are done, and waits there.
    Queued,
    /// It runs as soon as it can.
    Requested {
        was_queued: bool,
    },
}

impl Start {
    pub fn is_queued(self) -> bool {
        matches!(self, Self::Queued | Self::Requested { was_queued: true })
    }

    pub fn is_requested(self) -> bool {
        matches!(self, Self::Requested { .. })
    }

    pub(crate) fn request(&mut self) {
        *self = Self::Requested { was_queued: self.is_queued() };
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Runs {
    pub count: u32,
    /// The run that its last attempt began with. Helpers and further candidates have later numbers.
    pub lead: Option<RunId>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attempts {
    pub used: u32,
    /// The attempts made before a person's last retry. They no longer count against the limit.
    pub forgiven: u32,
    pub merge_failures: u32,
    /// Usage limits and outages in a row, which set the back-off.
    pub rate_limits: u32,
    pub not_before: Option<Timestamp>,
}

impl Attempts {
    /// The attempts that count against `execution.maxAttempts`.
    pub fn since_retry(&self) -> u32 {
        self.used - self.forgiven
    }
}

/// What the next run must know or do first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NextRun {
    /// What people told the agent, oldest first.
    pub feedback: Vec<String>,
    /// How many of those an agent has been given.
    pub delivered: usize,
    /// Merge the integration tip into the work first.
    pub catch_up: bool,
    /// Files that the agent was handed with conflict markers in them.
    pub conflicts: Vec<String>,
    /// What a second opinion objected to.
    pub findings: Vec<String>,
}

impl NextRun {
    pub fn undelivered(&self) -> usize {
        self.feedback.len().saturating_sub(self.delivered)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Merge {
    NotStarted,
    /// Recorded just before the integration branch moves to this commit. After a crash, git tells whether it
    /// moved.
    Intended(CommitId),
    Merged(CommitId),
    Reverted {
        commit: CommitId,
        by: TaskId,
    },
}

impl Merge {
    pub fn commit(&self) -> Option<&CommitId> {
        match self {
            Self::NotStarted => None,
            Self::Intended(commit) | Self::Merged(commit) | Self::Reverted { commit, .. } => Some(commit),
        }
    }

    /// The integration branch may hold it, so it is too late to cancel or replan.
    pub fn has_started(&self) -> bool {
        *self != Self::NotStarted
    }

    pub fn reverted_by(&self) -> Option<TaskId> {
        if let Self::Reverted { by, .. } = self { Some(*by) } else { None }
    }
}
