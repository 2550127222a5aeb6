//! A task as the API shows it.

use api::{PullStatus, TaskLink, TaskView};

use super::definition::Task;
use super::parts::Kind;
use super::pull_request::PullRequest;

impl From<Task> for TaskView {
    fn from(task: Task) -> Self {
        Self {
            id: task.id,
            kind: task.kind.name(),
            state: task.state,
            phase: task.progress().phase,
            waiting_on: task.waiting_on,
            stacked_on: task.stack.tasks().collect(),
            base_branch: task.base_branch.0.clone(),
            is_unchanged: task.is_unchanged,
            last_read_run: task
                .review
                .read
                .filter(|&read| Some(read) != task.work_run() && !task.is_being_checked()),
            is_viewed: task.review.viewed.is_some() && task.review.viewed == task.work_run(),
            assumptions: task.review.assumptions.clone(),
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

impl From<&Task> for TaskLink {
    fn from(task: &Task) -> Self {
        Self { id: task.id, title: task.title.clone(), state: task.state }
    }
}

impl From<PullRequest> for api::PullRequest {
    fn from(pull: PullRequest) -> Self {
        let opened = pull.opened().cloned();
        let (checks, reviews, repairs) =
            opened.clone().map(|it| (it.checks, it.reviews, it.repairs)).unwrap_or_default();
        let (thread, branch) = opened.map(|opened| (opened.thread, opened.branch)).unzip();
        let chain = if let PullRequest::Chain(steps) = &pull { steps.clone() } else { Vec::new() };
        let (status, failure) = match pull {
            PullRequest::Opening => (PullStatus::Opening, None),
            PullRequest::Failed(failure) => (PullStatus::Failed, Some(failure)),
            PullRequest::Open(_) | PullRequest::Chain(_) => (PullStatus::Open, None),
            PullRequest::Merged(_) => (PullStatus::Merged, None),
            PullRequest::Closed(_) => (PullStatus::Closed, None),
        };
        Self { status, thread, branch, failure, checks, reviews, repairs, chain }
    }
}
