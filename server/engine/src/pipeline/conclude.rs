//! What becomes of a run, and then of its task, once its agent has ended or its server has.

use anyhow::{Context, Result};
use domain::agents::Outage;
use domain::board::Board;
use domain::config::Config;
use domain::plan::Plan;
use domain::{CommitId, Failure, FailureCode, LeftOut, Role, Run, RunId, RunStatus, Task, TaskId, agents};

use super::Job;
use crate::executor::{AgentReport, Ending};

use crate::workspace::Workspace;
use crate::{logs, now};

/// What one run means for its task. Among candidates, the first of these kinds decides.
pub(super) enum Outcome {
    Stopped,
    Handed { product: Product, profile: String, heard: usize },
    OverBudget(String),
    TryLater(Outage),
    OutOfCredit(Failure),
    Failed(Failure),
}

/// What an agent that claims to be done has handed back.
pub(super) enum Product {
    Change,
    Plan(Plan),
    Report(String),
}

/// What a run left in git.
struct Left {
    commit: Option<CommitId>,
    changes: Vec<domain::api::FileChange>,
}

/// Closes a run's row. `heard` is how much of the task's feedback its agent was given.
pub(super) async fn run(
    job: &Job,
    task: &Task,
    id: RunId,
    report: AgentReport,
    heard: usize,
) -> Result<Outcome> {
    let Job { workspace, config, .. } = job;
    let AgentReport { ending, commit, usage, plan, last_output, left_out, warnings } = report;
    let started = workspace.read().await?.run(id).await?;
    let left = Left::read(workspace, task, &started, commit).await;
    let profile = started.profile.clone().unwrap_or_default();
    let failed = |failure: Failure| Outcome::Failed(Failure { profile: Some(profile.clone()), ..failure });
    let (left, outcome) = match (left, ending) {
        (Err(fault), _) => {
            (Left { commit: None, changes: Vec::new() }, failed(super::internal_failure(&fault)))
        }
        (Ok(left), Ending::Stopped) => (left, Outcome::Stopped),
        (Ok(left), Ending::TryLater(cause)) => (left, Outcome::TryLater(cause)),
        (Ok(left), Ending::OutOfCredit(failure)) => {
            (left, Outcome::OutOfCredit(Failure { profile: Some(profile.clone()), ..failure }))
        }
        (Ok(left), Ending::OverBudget(limit)) => (left, Outcome::OverBudget(limit)),
        (Ok(left), Ending::Failed(failure)) => {
            let evidence = failure.evidence.clone().unwrap_or(last_output);
            (left, failed(failure.with_evidence(evidence)))
        }
        (Ok(left), Ending::Finished) => {
            let handed = |product| Outcome::Handed { product, profile: profile.clone(), heard };
            (left, product(job, task, &started, plan)?.map_or_else(failed, handed))
        }
    };

    let is_discarded = workspace.edit_run(id, |run, board| {
        usage.charge(run, config);
        run.warnings = left_out.iter().map(LeftOut::warning).chain(warnings).collect();
        run.left_out = left_out;
        run.duration_ms = Some((now() - run.started_at).max(0) as u64);
        let is_wanted = job.is_current(board) && board.task(task.id)?.state.is_running();
        run.status = if is_wanted { mark(run, &outcome, board) } else { RunStatus::Cancelled };
        left.close(run, board, job.is_current(board))?;
        Ok(!job.is_current(board) || board.task(task.id)?.is_discarded)
    });
    // A replan deleted the branch while this run was still ending, and it has just been made again.
    if is_discarded.await? {
        workspace.repo.point_task_branches(&[task.id], None).await?;
    }
    Ok(outcome)
}

fn mark(run: &mut Run, outcome: &Outcome, board: &mut Board) -> RunStatus {
    let profile = run.profile.clone().unwrap_or_default();
    match outcome {
        Outcome::Stopped if run.role == Role::Helper => RunStatus::Cancelled,
        Outcome::Stopped | Outcome::OverBudget(_) => RunStatus::Interrupted,
        Outcome::TryLater(_) => {
            board.park(&profile);
            RunStatus::Interrupted
        }
        Outcome::Failed(failure) | Outcome::OutOfCredit(failure) => {
            run.failure = Some(failure.clone());
            RunStatus::Failed
        }
        Outcome::Handed { product, .. } => {
            board.unpark(&profile);
            if run.role == Role::Helper || !matches!(product, Product::Change) {
                run.checklist.settle_check(Ok(()));
            }
            RunStatus::Completed
        }
    }
}

fn product(job: &Job, task: &Task, run: &Run, plan: Option<String>) -> Result<Result<Product, Failure>> {
    let silent = || Failure::new(FailureCode::NoChanges, "The agent finished without saying anything.");
    Ok(match run.role {
        Role::Architect => read_plan(plan, &job.config).map(Product::Plan),
        Role::Worker if task.is_report() => {
            logs::final_message(&job.workspace.run_dir(run.id))?.map(Product::Report).ok_or_else(silent)
        }
        _ => Ok(Product::Change),
    })
}

/// Moves the task on, once each of its runs is closed.
pub(super) async fn attempt(job: &Job, outcomes: Vec<Outcome>) -> Result<()> {
    let id = job.task;
    let decisive = outcomes.into_iter().min_by_key(|outcome| match outcome {
        Outcome::Stopped => 0,
        Outcome::Handed { .. } => 1,
        Outcome::OverBudget(_) => 2,
        Outcome::TryLater(_) => 3,
        Outcome::Failed(_) => 4,
        Outcome::OutOfCredit(_) => 5,
    });
    job.edit(|board| {
        let task = board.task(id)?;
        let finished = task.candidates.iter().find(|it| it.has_finished).map(|it| it.profile.clone());
        let said = task.feedback.len();
        match (decisive, finished) {
            (Some(Outcome::Stopped), _) | (None, None) => board.interrupt(id),
            // A message came after the agent's last turn.
            (Some(Outcome::Handed { heard, .. }), _) if heard < said => board.go_on(id),
            (Some(Outcome::Handed { product, profile, .. }), _) => hand_in(board, id, product, &profile),
            // A candidate finished before an interruption.
            (_, Some(profile)) => hand_in(board, id, Product::Change, &profile),
            (Some(Outcome::OverBudget(limit)), _) => board.over_budget(id, &limit),
            (Some(Outcome::TryLater(cause)), _) => board.try_later(id, cause),
            (Some(Outcome::OutOfCredit(failure)), _) => board.ran_out_of_credit(id, failure),
            (Some(Outcome::Failed(failure)), _) => board.fail(id, failure, job.config.execution.max_attempts),
        }
    })
    .await
}

fn hand_in(board: &mut Board, task: TaskId, product: Product, profile: &str) -> domain::Result<()> {
    board.ensure_started(task, profile)?;
    match product {
        Product::Plan(plan) => board.adopt_plan(task, plan),
        Product::Report(report) => board.keep_report(task, report).and_then(|()| board.agent_finished(task)),
        Product::Change => board.agent_finished(task),
    }
}

/// The plan itself is the evidence, since the next attempt starts in a clean worktree.
pub(super) fn read_plan(text: Option<String>, config: &Config) -> Result<Plan, Failure> {
    const MOST_EVIDENCE: usize = 24 * 1024;
    let text =
        text.ok_or_else(|| Failure::new(FailureCode::InvalidPlan, "The Architect wrote no plan file."))?;
    let checked = Plan::parse(&text).and_then(|plan| {
        plan.profiles().try_for_each(|profile| agents::require_profile(config, profile))?;
        Ok(plan)
    });
    checked.map_err(|error| {
        Failure::new(FailureCode::InvalidPlan, error.detail)
            .with_evidence(text[..text.floor_char_boundary(MOST_EVIDENCE)].to_owned())
    })
}

impl Left {
    async fn read(workspace: &Workspace, task: &Task, run: &Run, commit: Option<CommitId>) -> Result<Self> {
        let Some(at) = &commit else { return Ok(Self { commit, changes: Vec::new() }) };
        // Only work that may merge gets a branch.
        let is_mergeable = run.role == Role::Worker && !task.is_report() && !task.is_discarded;
        let branches = Vec::from_iter(is_mergeable.then_some(task.id));
        let (pointed, changes) = tokio::join!(
            workspace.repo.point_task_branches(&branches, Some(at)),
            workspace.repo.changes(&run.base, at)
        );
        pointed?;
        let changes = changes.context("Cannot read the run's change")?;
        Ok(Self { commit, changes })
    }

    /// The edits of an Architect or a helper stay under its run's ref, and never become the task's work.
    fn close(self, run: &mut Run, board: &mut Board, is_current: bool) -> domain::Result<()> {
        let lines = self.changes.iter().map(|file| file.added + file.removed).sum();
        let paths = self.changes.iter().flat_map(|file| file.old_path.iter().chain([&file.path]));
        run.checklist.settle_edits(&paths.map(String::as_str).collect::<Vec<_>>());
        (run.lines_changed, run.commit) = (self.commit.as_ref().map(|_| lines), self.commit);
        board.withdraw_questions(run.id);
        if let Some(cost) = run.cost_usd.filter(|_| run.is_list_price) {
            *board.workspace.list_price_usd.get_or_insert(0.0) += cost;
        }
        if is_current && run.role == Role::Worker { board.keep_run(run) } else { Ok(()) }
    }
}

/// Closes the books on a task whose job died with an earlier process. The executor has saved its files by now.
pub(super) async fn recover(workspace: &Workspace, id: TaskId) -> Result<()> {
    let task = workspace.read().await?.task(id).await?;
    let runs = workspace.read().await?.runs(id).await?;
    for started in runs.iter().filter(|run| run.status == RunStatus::Running) {
        // A repository that is gone must not leave the task looking as if it ran.
        let commit = workspace.repo.left_by(started.id).await;
        let left = Left::read(workspace, &task, started, commit.clone()).await;
        let left = left.unwrap_or(Left { commit, changes: Vec::new() });
        let closed = workspace.edit_run(started.id, |run, board| {
            let is_running = board.task(id)?.state.is_running();
            run.status = if is_running { RunStatus::Interrupted } else { RunStatus::Cancelled };
            left.close(run, board, task.role() == Role::Worker)
        });
        closed.await?;
    }
    let interrupt =
        |board: &mut Board| if board.task(id)?.state.is_running() { board.interrupt(id) } else { Ok(()) };
    workspace.edit(&[id], interrupt).await
}
