//! Records how a run ended, and then moves its task on.

use anyhow::{Context, Result};
use api::config::Config;
use api::{CommitId, Failure, FailureCode, Role, Run, RunId, RunStatus, State, TaskId, Timestamp};
use domain::agents::{Outage, Routing};
use domain::board::{Board, candidates, failures, holds, planning, progress, questions};
use domain::plan::Plan;
use domain::{Task, agents, checklist, commit_message, left_out};
use runner::{AgentReport, Ending, logs, now};

use super::job::{Job, internal_failure};
use crate::workspace::Workspace;

/// What one run means for its task. Among candidates, the first of these kinds decides.
pub(super) enum Outcome {
    Stopped,
    Finished { output: Output, profile: String, feedback_given: usize },
    OverBudget(String),
    TryLater(Outage),
    OutOfCredit(Failure),
    Failed(Failure),
}

/// The output of an agent that says it is done.
pub(super) enum Output {
    Change,
    Plan(Plan),
    Report(String),
}

/// What a run left in git.
struct SavedWork {
    commit: Option<CommitId>,
    changes: Vec<api::FileChange>,
}

/// Closes a run's row. `feedback_given` is how much of the task's feedback its agent was given.
pub(super) async fn close_run(
    job: &Job,
    task: &Task,
    id: RunId,
    report: AgentReport,
    feedback_given: usize,
) -> Result<Outcome> {
    let Job { workspace, config, .. } = job;
    let AgentReport { ending, commit, usage, plan, last_output, left_out, warnings } = report;
    let started = workspace.db.read().await?.run(id)?;
    let summary =
        logs::final_message(&workspace.run_folders.of(id))?.filter(|_| matches!(ending, Ending::Finished));
    let saved = SavedWork::read(workspace, task, &started, commit).await;
    let profile = started.profile.clone().unwrap_or_default();
    let failed = |failure: Failure| Outcome::Failed(Failure { profile: Some(profile.clone()), ..failure });
    let (saved, outcome) = match (saved, ending) {
        (Err(error), _) => {
            workspace.machine.rule_out(task.id, &format!("{error:#}"))?;
            (SavedWork { commit: None, changes: Vec::new() }, failed(internal_failure(&error)))
        }
        (Ok(saved), Ending::Stopped) => (saved, Outcome::Stopped),
        (Ok(saved), Ending::TryLater(cause)) => (saved, Outcome::TryLater(cause)),
        (Ok(saved), Ending::OutOfCredit(failure)) => {
            (saved, Outcome::OutOfCredit(Failure { profile: Some(profile.clone()), ..failure }))
        }
        (Ok(saved), Ending::OverBudget(limit)) => (saved, Outcome::OverBudget(limit)),
        (Ok(saved), Ending::Failed(failure)) => {
            let evidence = failure.evidence.clone().unwrap_or(last_output);
            (saved, failed(failure.with_evidence(evidence)))
        }
        (Ok(saved), Ending::Finished) => {
            let finished = |output| Outcome::Finished { output, profile: profile.clone(), feedback_given };
            (saved, output(job, task, &started, plan, summary.clone()).map_or_else(failed, finished))
        }
    };

    let is_discarded = workspace.db.edit_run(id, |run, board| {
        usage.charge(run, config);
        run.warnings.splice(..0, left_out.iter().map(left_out::warning).chain(warnings));
        run.left_out = left_out;
        (run.summary, run.commit_message) = match (summary, run.role) {
            (Some(said), Role::Worker) => commit_message::split_from_summary(&said),
            (said, role) => (said.filter(|_| role != Role::Reviewer), None),
        };
        run.duration_ms = Some((now() - run.started_at).max(0) as u64);
        let Task { state, take_over, .. } = board.tasks.get(task.id)?;
        let (state, is_taken) = (*state, take_over.is_some());
        let is_wanted = job.is_current(board)
            && if run.role == Role::Reviewer { state == State::Verifying } else { state.is_running() };
        if let Some(summary) = run.summary.as_ref().filter(|_| is_wanted && run.role != Role::Helper) {
            questions::record_assumptions(&mut board.tasks, task.id, summary)?;
        }
        run.status = if is_wanted {
            record_outcome(run, &outcome, usage.resets_at, board)
        } else if is_taken {
            RunStatus::Interrupted
        } else {
            RunStatus::Cancelled
        };
        saved.close(run, board, job.is_current(board))?;
        Ok(!job.is_current(board) || board.tasks.get(task.id)?.planning.is_discarded)
    });
    // A replan deleted the branch while this run was still ending, and it has just been made again.
    if is_discarded.await? {
        workspace.repo.delete_task_branches(&[task.id]).await?;
    }
    Ok(outcome)
}

fn record_outcome(
    run: &mut Run,
    outcome: &Outcome,
    resets_at: Option<Timestamp>,
    board: &mut Board,
) -> RunStatus {
    let profile = run.profile.clone().unwrap_or_default();
    match outcome {
        Outcome::Stopped if run.role == Role::Helper => RunStatus::Cancelled,
        Outcome::Stopped | Outcome::OverBudget(_) => RunStatus::Interrupted,
        Outcome::TryLater(cause) => {
            let resets_at = resets_at.filter(|_| *cause == Outage::UsageLimit);
            board.workspace.usage_limits.record_limit(&profile, board.now, resets_at);
            RunStatus::Interrupted
        }
        Outcome::Failed(failure) | Outcome::OutOfCredit(failure) => {
            run.failure = Some(failure.clone());
            RunStatus::Failed
        }
        Outcome::Finished { output, .. } => {
            board.workspace.usage_limits.record_success(&profile, board.now);
            if run.role == Role::Helper || !matches!(output, Output::Change) {
                checklist::record_check(&mut run.checklist, Ok(()));
            }
            RunStatus::Completed
        }
    }
}

fn output(
    job: &Job,
    task: &Task,
    run: &Run,
    plan: Option<String>,
    said: Option<String>,
) -> Result<Output, Failure> {
    let silent = || Failure::new(FailureCode::NoChanges, "The agent finished without saying anything.");
    let is_answer = run.role == Role::Reviewer || (run.role == Role::Worker && task.spec.is_report());
    match run.role {
        Role::Architect => read_plan(plan, &job.config).map(Output::Plan),
        _ if is_answer => said.map(Output::Report).ok_or_else(silent),
        _ => Ok(Output::Change),
    }
}

/// Moves the task on, once each of its runs is closed.
pub(super) async fn move_task_on(job: &Job, routing: &Routing, outcomes: Vec<Outcome>) -> Result<()> {
    let id = job.task;
    let decisive = outcomes.into_iter().min_by_key(|outcome| match outcome {
        Outcome::Stopped => 0,
        Outcome::Finished { .. } => 1,
        Outcome::OverBudget(_) => 2,
        Outcome::TryLater(_) => 3,
        Outcome::Failed(_) => 4,
        Outcome::OutOfCredit(_) => 5,
    });
    job.edit(|board| {
        let task = board.tasks.get(id)?;
        let finished = task.candidates.iter().find(|it| it.has_finished).map(|it| it.profile.clone());
        let said = task.next_run.feedback.len();
        match (decisive, finished) {
            (Some(Outcome::Stopped), _) | (None, None) => progress::interrupt(board, id),
            // A message came after the agent's last turn.
            (Some(Outcome::Finished { feedback_given, .. }), _) if feedback_given < said => {
                progress::run_again_for_message(board, id)
            }
            (Some(Outcome::Finished { output, profile, .. }), _) => take_output(board, id, output, &profile),
            // A candidate finished before an interruption.
            (_, Some(profile)) => take_output(board, id, Output::Change, &profile),
            (Some(Outcome::OverBudget(limit)), _) => progress::over_budget(board, id, &limit),
            (Some(Outcome::TryLater(cause)), _) => {
                let profiles = candidates::possible_profiles(task, routing, &job.config);
                progress::try_later(board, id, cause, &profiles)
            }
            (Some(Outcome::OutOfCredit(failure)), _) => holds::ran_out_of_credit(board, id, failure),
            (Some(Outcome::Failed(failure)), _) => {
                failures::fail(board, id, failure, job.config.execution.max_attempts)
            }
        }
    })
    .await
}

fn take_output(board: &mut Board, task: TaskId, output: Output, profile: &str) -> api::Result<()> {
    progress::agent_started(board, task, profile)?;
    match output {
        Output::Plan(plan) => planning::adopt_plan(board, task, plan),
        Output::Report(report) => progress::agent_finished(board, task, Some(report)),
        Output::Change => progress::agent_finished(board, task, None),
    }
}

/// The plan itself is the evidence, since the next attempt starts in a clean worktree.
pub(super) fn read_plan(text: Option<String>, config: &Config) -> Result<Plan, Failure> {
    const MAX_EVIDENCE: usize = 24 * 1024;
    let text =
        text.ok_or_else(|| Failure::new(FailureCode::InvalidPlan, "The Architect wrote no plan file."))?;
    let checked = plans::parse_architect_plan(&text).and_then(|plan| {
        plan.profiles().try_for_each(|profile| agents::require_profile(config, profile))?;
        Ok(plan)
    });
    checked.map_err(|error| {
        Failure::new(FailureCode::InvalidPlan, error.detail)
            .with_evidence(text[..text.floor_char_boundary(MAX_EVIDENCE)].to_owned())
    })
}

impl SavedWork {
    async fn read(workspace: &Workspace, task: &Task, run: &Run, commit: Option<CommitId>) -> Result<Self> {
        let Some(at) = &commit else { return Ok(Self { commit, changes: Vec::new() }) };
        // Only work that may merge gets a branch.
        let is_mergeable = run.role == Role::Worker && !task.spec.is_report() && !task.planning.is_discarded;
        let point =
            async { if is_mergeable { workspace.repo.point_task_branch(task.id, at).await } else { Ok(()) } };
        let (pointed, changes) = tokio::join!(point, workspace.repo.changes(&run.base, at));
        pointed?;
        let changes = changes.context("Cannot read the run's change")?;
        Ok(Self { commit, changes })
    }

    /// The edits of an Architect or a helper stay under its run's ref, and never become the task's work.
    fn close(self, run: &mut Run, board: &mut Board, is_current: bool) -> api::Result<()> {
        let lines = self.changes.iter().map(|file| file.added + file.removed).sum();
        let paths = self.changes.iter().flat_map(|file| file.old_path.iter().chain([&file.path]));
        checklist::record_changed_files(&mut run.checklist, &paths.map(String::as_str).collect::<Vec<_>>());
        (run.lines_changed, run.commit) = (self.commit.as_ref().map(|_| lines), self.commit);
        questions::withdraw_all(board, run.id);
        if let Some(cost) = run.cost_usd.filter(|_| run.is_list_price) {
            *board.workspace.list_price_usd.get_or_insert(0.0) += cost;
        }
        if is_current && run.role == Role::Worker {
            progress::keep_work(&mut board.tasks, run)
        } else {
            Ok(())
        }
    }
}

/// Closes the runs of a task whose job died with an earlier process. The executor has saved its files by now.
pub(super) async fn recover(workspace: &Workspace, id: TaskId) -> Result<()> {
    let task = workspace.db.read().await?.task(id)?;
    let runs = workspace.db.read().await?.runs(id)?;
    for started in runs.iter().filter(|run| run.status == RunStatus::Running) {
        // A repository that is gone must not leave the task looking as if it ran.
        let commit = workspace.repo.left_by(started.id).await;
        let saved = SavedWork::read(workspace, &task, started, commit.clone()).await;
        let saved = saved.unwrap_or(SavedWork { commit, changes: Vec::new() });
        let left_out = runner::read_left_out(&workspace.run_folders.of(started.id));
        let closed = workspace.db.edit_run(started.id, |run, board| {
            run.warnings.extend(left_out.iter().map(left_out::warning));
            run.left_out = left_out;
            let is_running = board.tasks.get(id)?.state.is_running();
            run.status = if is_running { RunStatus::Interrupted } else { RunStatus::Cancelled };
            saved.close(run, board, task.role() == Role::Worker)
        });
        closed.await?;
    }
    let interrupt = |board: &mut Board| {
        if board.tasks.get(id)?.state.is_running() { progress::interrupt(board, id) } else { Ok(()) }
    };
    workspace.db.edit(&[id], interrupt).await
}
