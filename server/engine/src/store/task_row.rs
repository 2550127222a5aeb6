//! A task as the database holds it, in the `doc` column of `tasks`.
//!
//! Every release must read the rows of every earlier one. So never rename or remove a field here, and give a new
//! one `#[serde(default)]`. SQL reads some fields by name too.

use anyhow::{Context, Result};
use api::{
    Attachment, Candidate, CommitId, Failure, Phase, ProfileRule, PullStatus, Risk, RunId, Source, State,
    TakeOver, TaskId, TaskKind, TaskSpec, Thread, Timestamp, WaitingOn, Work,
};
use domain::risk::Assessment;
use domain::task::{
    Attempts, Kind, Links, Merge, NextRun, OpenedPull, Origin, Planning, ProfileChoice, PullRequest,
    ReviewRecord, Runs, Scope, Shape, Stack, Stage, Start,
};
use domain::{BaseBranch, Task};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TaskRow {
    id: TaskId,
    title: String,
    kind: TaskKind,
    state: State,
    phase: Phase,
    waiting_on: Option<WaitingOn>,
    spec: TaskSpec,
    risk: Option<Risk>,
    risk_reasons: Vec<String>,
    declared_risk: Option<Risk>,
    depends_on: Vec<TaskId>,
    parent_id: Option<TaskId>,
    step_count: u32,
    source_id: Option<String>,
    source: Option<Source>,
    #[serde(default)]
    imported: bool,
    #[serde(default)]
    inferred_depends_on: Vec<TaskId>,
    paths: Vec<String>,
    paths_are_guessed: bool,
    is_planned: bool,
    replans: u32,
    earlier_plan: Option<u32>,
    is_discarded: bool,
    report: Option<String>,
    profile: Option<String>,
    profile_rule: Option<ProfileRule>,
    #[serde(default)]
    candidates: Vec<Candidate>,
    created_by: Option<RunId>,
    reverted_by: Option<TaskId>,
    issue: Option<Thread>,
    pull_request: Option<api::PullRequest>,
    queued: bool,
    requested: bool,
    #[serde(default)]
    chain: u32,
    failure: Option<Failure>,
    feedback: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    feedback_undelivered: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    attachments: Vec<Attachment>,
    #[serde(default, skip_serializing_if = "is_default")]
    take_over: Option<TakeOver>,
    work: Option<Work>,
    run_count: u32,
    lead_run: Option<RunId>,
    attempts_used: u32,
    attempts_forgiven: u32,
    merge_failures: u32,
    rate_limits: u32,
    not_before: Option<Timestamp>,
    catch_up: bool,
    conflicts: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    needs_approval: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    findings: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    is_unchanged: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    stage: Stage,
    #[serde(default, skip_serializing_if = "is_default")]
    stack: Stack,
    #[serde(default, skip_serializing_if = "is_default")]
    review: ReviewRecord,
    #[serde(default, skip_serializing_if = "is_default")]
    base_branch: BaseBranch,
    fixes_base: bool,
    sync_commit: Option<CommitId>,
    merge_commit: Option<CommitId>,
    created_at: Timestamp,
    updated_at: Timestamp,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl From<Task> for TaskRow {
    fn from(task: Task) -> Self {
        Self {
            id: task.id,
            kind: task.kind.name(),
            state: task.state,
            phase: task.progress().phase,
            waiting_on: task.waiting_on,
            risk: task.risk(),
            risk_reasons: task.risk_reasons().to_vec(),
            declared_risk: task.declared_risk,
            title: task.title,
            spec: task.spec,
            depends_on: task.links.depends_on,
            inferred_depends_on: task.links.inferred,
            parent_id: task.links.parent,
            chain: task.links.chain,
            source_id: task.origin.step_id().map(str::to_owned),
            source: task.origin.source().cloned(),
            imported: task.origin.was_imported_finished(),
            created_by: task.origin.proposed_by(),
            issue: task.origin.issue().cloned(),
            paths: task.scope.paths().to_vec(),
            paths_are_guessed: task.scope.is_guessed(),
            step_count: task.planning.shape.step_count(),
            is_planned: task.planning.was_planned_by_architect,
            replans: task.planning.replans,
            earlier_plan: task.planning.earlier_plan,
            is_discarded: task.planning.is_discarded,
            profile: task.profile.name().map(str::to_owned),
            profile_rule: task.profile.rule(),
            queued: task.start.is_queued(),
            requested: task.start.is_requested(),
            run_count: task.runs.count,
            lead_run: task.runs.lead,
            attempts_used: task.attempts.used,
            attempts_forgiven: task.attempts.forgiven,
            merge_failures: task.attempts.merge_failures,
            rate_limits: task.attempts.rate_limits,
            not_before: task.attempts.not_before,
            feedback_undelivered: task.next_run.undelivered(),
            feedback: task.next_run.feedback,
            attachments: task.attachments,
            take_over: task.take_over,
            catch_up: task.next_run.catch_up,
            conflicts: task.next_run.conflicts,
            failure: task.failure,
            work: task.work,
            candidates: task.candidates,
            report: task.report,
            needs_approval: task.needs_approval,
            findings: task.next_run.findings,
            is_unchanged: task.is_unchanged,
            stage: task.stage,
            stack: task.stack,
            review: task.review,
            base_branch: task.base_branch,
            fixes_base: task.kind == Kind::FixBase,
            sync_commit: task.kind.sync_commit().cloned(),
            merge_commit: task.merge.commit().cloned(),
            reverted_by: task.merge.reverted_by(),
            pull_request: task.pull_request.map(Into::into),
            created_at: task.created_at,
            updated_at: task.updated_at,
        }
    }
}

impl TaskRow {
    pub fn into_task(self) -> Result<Task> {
        let id = self.id;
        let pull_request = self.pull_request.clone().map(pull_request).transpose();
        Ok(Task {
            id,
            kind: self.kind().with_context(|| format!("The stored task {id} is damaged"))?,
            pull_request: pull_request.with_context(|| format!("The stored task {id} is damaged"))?,
            origin: self.origin(),
            merge: self.merge(),
            assessment: self.assessment(),
            title: self.title,
            spec: self.spec,
            links: Links {
                parent: self.parent_id,
                depends_on: self.depends_on,
                inferred: self.inferred_depends_on,
                chain: self.chain,
            },
            planning: Planning {
                shape: match self.phase {
                    Phase::Refine => Shape::WithArchitect,
                    Phase::Build => Shape::with_steps(self.step_count),
                },
                was_planned_by_architect: self.is_planned,
                replans: self.replans,
                earlier_plan: self.earlier_plan,
                is_discarded: self.is_discarded,
            },
            scope: Scope::new(self.paths, self.paths_are_guessed),
            profile: match (self.profile, self.profile_rule) {
                (Some(name), Some(rule)) => ProfileChoice::Routed(name, rule),
                (name, _) => ProfileChoice::requested(name),
            },
            declared_risk: self.declared_risk,
            state: self.state,
            waiting_on: self.waiting_on,
            start: match (self.requested, self.queued) {
                (true, was_queued) => Start::Requested { was_queued },
                (false, true) => Start::Queued,
                (false, false) => Start::NotAsked,
            },
            runs: Runs { count: self.run_count, lead: self.lead_run },
            attempts: Attempts {
                used: self.attempts_used,
                forgiven: self.attempts_forgiven,
                merge_failures: self.merge_failures,
                rate_limits: self.rate_limits,
                not_before: self.not_before,
            },
            next_run: NextRun {
                delivered: self.feedback.len().saturating_sub(self.feedback_undelivered),
                feedback: self.feedback,
                catch_up: self.catch_up,
                conflicts: self.conflicts,
                findings: self.findings,
            },
            failure: self.failure,
            attachments: self.attachments,
            take_over: self.take_over,
            work: self.work,
            candidates: self.candidates,
            report: self.report,
            needs_approval: self.needs_approval,
            is_unchanged: self.is_unchanged,
            stage: self.stage,
            stack: self.stack,
            review: self.review,
            base_branch: self.base_branch,
            created_at: self.created_at,
            updated_at: self.updated_at,
        })
    }

    fn kind(&self) -> Result<Kind> {
        let brought_in = || self.sync_commit.clone().context("It names no commit to sync");
        Ok(match self.kind {
            TaskKind::Work if self.fixes_base => Kind::FixBase,
            TaskKind::Work => Kind::Work,
            TaskKind::Sync => Kind::Sync(brought_in()?),
            TaskKind::CatchUp => Kind::CatchUp(brought_in()?),
            TaskKind::Rebuild => Kind::Rebuild,
            TaskKind::Reapply => Kind::Reapply,
            TaskKind::Revert => Kind::Revert,
        })
    }

    fn origin(&self) -> Origin {
        if let Some(issue) = &self.issue {
            Origin::Issue(issue.clone())
        } else if let Some(run) = self.created_by {
            Origin::FollowUp(run)
        } else if let Some(source) = &self.source {
            Origin::Import {
                source: source.clone(),
                step_id: self.source_id.clone(),
                was_finished: self.imported,
            }
        } else {
            self.source_id.clone().map_or(Origin::Person, |step_id| Origin::PlanStep { step_id })
        }
    }

    fn merge(&self) -> Merge {
        match (self.merge_commit.clone(), self.reverted_by) {
            (None, _) => Merge::NotStarted,
            (Some(commit), Some(by)) => Merge::Reverted { commit, by },
            (Some(commit), None) if self.state == State::Done => Merge::Merged(commit),
            (Some(commit), None) => Merge::Intended(commit),
        }
    }

    /// Until a diff is assessed, `risk` only repeats the declared risk.
    fn assessment(&self) -> Option<Assessment> {
        let is_assessed = self.risk != self.declared_risk || !self.risk_reasons.is_empty();
        self.risk.filter(|_| is_assessed).map(|risk| Assessment { risk, reasons: self.risk_reasons.clone() })
    }
}

fn pull_request(stored: api::PullRequest) -> Result<PullRequest> {
    let opened = stored.thread.zip(stored.branch).map(|(thread, branch)| OpenedPull {
        thread,
        branch,
        checks: stored.checks,
        reviews: stored.reviews,
        repairs: stored.repairs,
    });
    let opened = opened.context("Its pull request has no number or branch");
    Ok(match stored.status {
        PullStatus::Opening => PullRequest::Opening,
        PullStatus::Failed => PullRequest::Failed(stored.failure.context("Its pull request has no failure")?),
        PullStatus::Open if !stored.chain.is_empty() => PullRequest::Chain(stored.chain),
        PullStatus::Open => PullRequest::Open(opened?),
        PullStatus::Merged => PullRequest::Merged(opened?),
        PullStatus::Closed => PullRequest::Closed(opened?),
    })
}
