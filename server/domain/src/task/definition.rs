//! The fields of a task, and the questions that several rules ask of one.

use crate::BaseBranch;
use api::{
    Attachment, Candidate, Failure, Phase, Progress, Risk, Role, RunId, State, TakeOver, TaskId, TaskSpec,
    Timestamp, WaitingOn, Work, text,
};

use super::parts::{
    Attempts, Kind, Links, Merge, NextRun, Origin, Planning, ProfileChoice, Runs, Scope, Shape, Start,
};
use super::pull_request::PullRequest;
use super::review_record::ReviewRecord;
use super::stack::{Stack, Stage};
use crate::risk::Assessment;

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub id: TaskId,
    pub title: String,
    pub spec: TaskSpec,
    pub kind: Kind,
    pub origin: Origin,
    pub base_branch: BaseBranch,
    pub links: Links,
    pub planning: Planning,
    pub scope: Scope,
    pub profile: ProfileChoice,
    pub declared_risk: Option<Risk>,

    pub state: State,
    pub waiting_on: Option<WaitingOn>,
    pub start: Start,
    pub runs: Runs,
    pub attempts: Attempts,
    pub next_run: NextRun,
    pub failure: Option<Failure>,
    /// What people have attached, which every later run gets.
    pub attachments: Vec<Attachment>,
    pub take_over: Option<TakeOver>,

    pub work: Option<Work>,
    /// Its agent found nothing to change, and said so.
    pub is_unchanged: bool,
    pub stage: Stage,
    pub stack: Stack,
    /// For best-of-N, until a reviewer picks one. Once the gates have run, the best comes first.
    pub candidates: Vec<Candidate>,
    /// For the output type "report": the agent's final message.
    pub report: Option<String>,
    /// The risk assessment of the latest diff.
    pub assessment: Option<Assessment>,
    /// A person has asked for changes or made some, so it waits for a verdict whatever its risk.
    pub needs_approval: bool,
    pub review: ReviewRecord,
    pub merge: Merge,
    pub pull_request: Option<PullRequest>,

    pub created_at: Timestamp,
    /// When the state last changed.
    pub updated_at: Timestamp,
}

impl Task {
    pub fn new(id: TaskId, objective: &str, workspace: &str, state: State, now: Timestamp) -> Self {
        let spec = TaskSpec {
            workspace: workspace.to_owned(),
            objective: objective.trim().to_owned(),
            ..TaskSpec::default()
        };
        Self {
            id,
            title: text::title(objective),
            spec,
            kind: Kind::Work,
            origin: Origin::Person,
            base_branch: BaseBranch::USUAL,
            links: Links::default(),
            planning: Planning::default(),
            scope: Scope::Required(Vec::new()),
            profile: ProfileChoice::Open,
            declared_risk: None,
            state,
            waiting_on: None,
            start: Start::NotAsked,
            runs: Runs::default(),
            attempts: Attempts::default(),
            next_run: NextRun::default(),
            failure: None,
            attachments: Vec::new(),
            take_over: None,
            work: None,
            is_unchanged: false,
            stage: Stage::default(),
            stack: Stack::default(),
            candidates: Vec::new(),
            report: None,
            assessment: None,
            needs_approval: false,
            review: ReviewRecord::default(),
            merge: Merge::NotStarted,
            pull_request: None,
            created_at: now,
            updated_at: now,
        }
    }

    pub fn progress(&self) -> Progress {
        Progress {
            state: self.state,
            phase: if self.is_with_architect() { Phase::Refine } else { Phase::Build },
            waiting_on: self.waiting_on,
            is_queued: self.start.is_queued(),
            is_requested: self.start.is_requested(),
            has_steps_from_architect: self.planning.was_planned_by_architect && self.is_parent(),
        }
    }

    /// A task with steps never runs a worker.
    pub fn is_parent(&self) -> bool {
        self.planning.shape.step_count() > 0
    }

    pub fn is_with_architect(&self) -> bool {
        self.planning.shape == Shape::WithArchitect
    }

    pub fn work_run(&self) -> Option<RunId> {
        self.work.as_ref().map(|work| work.run)
    }

    /// Its gates have passed on one change, or on those of all its steps. So other tasks may build on it.
    pub fn is_proven(&self) -> bool {
        let has_passed = matches!(self.stage, Stage::Proven | Stage::Proposing)
            || matches!(self.state, State::Accepted | State::Merging)
            || self.progress().waits_for_review();
        has_passed && self.candidates.is_empty() && !self.spec.is_report()
    }

    /// Its own gates, its proof or its second opinion are still to come.
    pub fn is_being_checked(&self) -> bool {
        self.state == State::Verifying
            && !self.progress().waits_for_review()
            && self.stage != Stage::Proposing
    }

    pub fn is_stacked(&self) -> bool {
        !self.stack.on.is_empty() || !self.stack.clashed_with.is_empty()
    }

    /// The run on which a reviewer can give a verdict.
    pub fn offered_run(&self) -> Option<RunId> {
        if self.progress().is_waiting_change() { self.work_run() } else { self.review.offered }
    }

    /// A base that fails its gates may be the very reason for it, so that does not stop it.
    pub fn may_mend_its_base(&self) -> bool {
        self.kind == Kind::FixBase || self.base_branch.is_pull_request()
    }

    /// The role of its next run.
    pub fn role(&self) -> Role {
        if self.is_with_architect() { Role::Architect } else { Role::Worker }
    }

    /// The risk of the latest diff. Until there is one, the declared risk.
    pub fn risk(&self) -> Option<Risk> {
        self.assessment.as_ref().map(|assessment| assessment.risk).or(self.declared_risk)
    }

    pub fn risk_reasons(&self) -> &[String] {
        self.assessment.as_ref().map_or(&[], |assessment| &assessment.reasons)
    }

    /// For a revert: the task that it undoes, which is its one prerequisite.
    pub fn undoes(&self) -> Option<TaskId> {
        self.links.depends_on.first().copied().filter(|_| self.kind == Kind::Revert)
    }
}
