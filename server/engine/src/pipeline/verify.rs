//! From a run's commit, or from each candidate's, to its acceptance, a review, or a failure.

use crate::history::messages;
use std::collections::BTreeSet;

use anyhow::{Context, Result};
use api::config::{Gate, SecondOpinions};
use api::{Risk, Role, Run, RunId, Work, text};
use domain::board::candidates::{self, CheckedRun};
use domain::board::failures::{self, CheckFailure};
use domain::board::verification::{self, Checks};
use domain::board::{progress, verdict};
use domain::gate_order::Purpose;
use domain::proof::Plan;
use domain::risk::{self, Assessment, Change, ChangedFile};
use domain::{Task, acceptance, checklist, left_out};

use super::gates::{self, GateRun};
use super::job::Job;
use super::{gate_edits, proof, restack, reverts, second_opinion};
use crate::versions;

pub(super) async fn run(job: Job) -> Result<()> {
    let (policy, max_attempts) = (job.config.review.auto_accept_up_to, job.config.execution.max_attempts);
    let task = job.workspace.db.read().await?.task(job.task)?;
    if task.spec.is_report() {
        return job.edit(|board| verification::verified(board, task.id, Checks::default(), policy)).await;
    }
    let Some(task) = restack::move_if_needed(&job, task).await? else { return Ok(()) };
    let mut checked_runs = Vec::new();
    for work in candidates::finished_work(&task) {
        checked_runs.push(check_run(&job, &task, work).await?);
    }
    if !task.candidates.is_empty() {
        checked_runs.first().context("No candidate has a commit to verify")?;
        let ranked = job.edit(|board| {
            checked_runs.iter().for_each(|its| board.save_run(its.run.clone()));
            candidates::rank(board, task.id, checked_runs, max_attempts)
        });
        return ranked.await;
    }
    conclude(&job, &task, checked_runs.pop().context("The task has no commit to verify")?).await
}

async fn conclude(job: &Job, task: &Task, checked: CheckedRun) -> Result<()> {
    let (policy, max_attempts) = (job.config.review.auto_accept_up_to, job.config.execution.max_attempts);
    let CheckedRun { mut run, assessment, failed, unplanned, is_unchanged } = checked;
    if let Some(failed) = failed {
        // A change that was only moved had passed where it stood before.
        let failed = CheckFailure { is_clash: run.written_by.is_some(), ..failed };
        let recorded = job.edit(|board| {
            board.save_run(run);
            progress::set_assessment(&mut board.tasks, task.id, assessment)?;
            failures::fail(board, task.id, failed, max_attempts)
        });
        return recorded.await;
    }

    let (same, gates) = (runs_with_same_change(job, task, &run).await?, run.gates.clone());
    let checks = Checks { gates: &gates, unplanned: &unplanned, is_unchanged, second_opinion: None };
    let needs_person = verification::reason_for_verdict(task, assessment.risk, checks, policy).is_some();
    let is_settled = is_unchanged
        || run.second_opinion.is_some()
        || task.review.approved.is_some_and(|it| same.contains(&it));
    if !is_settled && domain::second_opinion::is_wanted(job.config.review.second_opinion, needs_person) {
        let work = Work {
            run: run.id,
            base: run.base.clone(),
            commit: run.commit.clone().context("The run has no commit")?,
        };
        run.second_opinion = Some(second_opinion::ask(job, task, &work).await?);
    }
    job.edit(|board| {
        board.save_run(run.clone());
        progress::set_assessment(&mut board.tasks, task.id, assessment)?;
        verdict::keep_for_same_change(&mut board.tasks, task.id, &same)?;
        verification::verified(
            board,
            task.id,
            Checks { second_opinion: run.second_opinion.as_ref(), ..checks },
            policy,
        )
    })
    .await
}

/// Those of the runs that a reviewer has marked whose change equals that of `latest`.
async fn runs_with_same_change(job: &Job, task: &Task, latest: &Run) -> Result<Vec<RunId>> {
    let mut same = Vec::new();
    for id in task.review.marked_runs() {
        let marked = job.workspace.db.read().await?.run(id)?;
        same.extend(
            (id == latest.id || versions::are_same(&job.workspace.repo, &marked, latest).await?)
                .then_some(id),
        );
    }
    Ok(same)
}

async fn check_run(job: &Job, task: &Task, mut work: Work) -> Result<CheckedRun> {
    let mut run = job.workspace.db.read().await?.run(work.run)?;
    let (repo, base, first_commit) = (&job.workspace.repo, work.base.clone(), work.commit.clone());
    let (files, failed) =
        tokio::join!(repo.changed_files(&base, &first_commit), run_gates(job, task, &mut run, &mut work));
    let (mut files, mut failed) = (files?, failed?);
    if work.commit != first_commit {
        files = repo.changed_files(&work.base, &work.commit).await?;
    }
    let warnings = run.gates.iter().filter_map(acceptance::dropped_edits_warning);
    let warnings = Vec::from_iter(warnings.filter(|warning| !run.warnings.contains(warning)));
    run.warnings.extend(warnings);
    let is_unchanged = acceptance::found_nothing_to_change(task, &run, &files);
    if failed.is_none()
        && !is_unchanged
        && task.kind.sync_commit().is_none()
        && job.config.history.check_message
    {
        let runs = job.workspace.db.read().await?.runs(task.id)?;
        let message = messages::whole(repo, task, &work, &runs).await?;
        failed = messages::checked(repo, &job.config, message).await?.err().map(Into::into);
    }
    let unplanned = acceptance::outside_paths(task, &files);
    let change = sort(job, &work, files).await?;
    if let Some(CheckFailure { failure, .. }) = &mut failed {
        failure.profile.clone_from(&run.profile);
        checklist::record_check(&mut run.checklist, Err(&failure.detail));
        run.failure = Some(failure.clone());
    } else {
        if run.gates.iter().any(|result| !result.unaffected) {
            checklist::record_check(&mut run.checklist, Ok(()));
        }
        let plan = Plan::of(&change, &job.config);
        let is_slow = plan.old_tests.is_none()
            || plan.new_tests.is_none()
            || job.config.review.second_opinion != SecondOpinions::Off;
        if is_slow && task.candidates.is_empty() {
            job.edit(|board| verification::gates_passed(&mut board.tasks, task.id)).await?;
            job.workspace.db.wake_scheduler.notify_one();
        }
        run.proof = Some(proof::check(job, &work, &change, plan).await?).filter(|_| !is_unchanged);
    }
    let assessment = assess(job, task, &run, &work, change).await?;
    Ok(CheckedRun { run, assessment, failed, unplanned, is_unchanged })
}

/// Runs the gates, and again for as long as they edit the change's own files. `work` and `run` follow those edits.
async fn run_gates(job: &Job, task: &Task, run: &mut Run, work: &mut Work) -> Result<Option<CheckFailure>> {
    let repo = &job.workspace.repo;
    // Each gate may edit once, and one of them once more after the others have.
    let mut edits_left = job.config.gates.len() + 1;
    loop {
        // The files' text is needed only to look for conflict markers. Without it, the gates start sooner.
        let files = match task.next_run.conflicts.is_empty() {
            true => repo.listed_files(&work.base, &work.commit).await?,
            false => repo.changed_files(&work.base, &work.commit).await?,
        };
        if acceptance::found_nothing_to_change(task, run, &files) {
            return Ok(None);
        }
        if let Some(failure) = acceptance::inspect(task, &files) {
            return Ok(Some(failure.into()));
        }
        let own_files = BTreeSet::from_iter(files.iter().flat_map(ChangedFile::paths).map(str::to_owned));
        let gates = GateRun::affected(job, run.id, Purpose::Gate, &work.commit, &work.base).await?;
        let mut report =
            gates.and_also(&task.stack.failed_gates, run.id).with_own_files(own_files.clone()).run().await?;
        let Some(edit) = report.edit.take_if(|_| edits_left > 0) else {
            let failed = gates::compare_with_base(job, run.id, &report, &work.base).await?;
            run.gates = report.results;
            return Ok(failed);
        };
        edits_left -= 1;
        let gate = report.failed_gate().unwrap_or_default();
        work.commit = gate_edits::take(job, task, run, (gate, edit), &own_files).await?;
    }
}

async fn sort(job: &Job, work: &Work, files: Vec<ChangedFile>) -> Result<Change> {
    let base = job.workspace.repo.base_files(&work.base, &files, &job.config).await?;
    let config = job.config.clone();
    Ok(tokio::task::spawn_blocking(move || Change::sort(files, &config, base)).await?)
}

/// The risk of the diff, raised by what is known beside it.
async fn assess(job: &Job, task: &Task, run: &Run, work: &Work, change: Change) -> Result<Assessment> {
    let (paths, proof, config, declared) =
        (change.paths(), run.proof.clone(), job.config.clone(), task.declared_risk);
    let mut assessment =
        tokio::task::spawn_blocking(move || risk::assess(&change, proof.as_ref(), &config, declared)).await?;
    let tx = job.workspace.db.read().await?;
    let runs = if task.runs.count > 1 { tx.runs(task.id)? } else { vec![run.clone()] };
    tx.workspace_state()?.flaky_gates.raise_risk(&mut assessment, task.id);
    drop(tx);
    if run.failure.is_none() && acceptance::has_dropped_code(&run.gates, &paths) {
        let has_run = |gate: &Gate| run.gates.iter().any(|it| it.gate == gate.name && !it.unaffected);
        let on_base = gates::run_on_base(job, run.id, &work.base, has_run).await?;
        acceptance::raise_risk_for_dropped_edits(&mut assessment, &run.gates, &on_base.results, &paths);
    }
    // What an earlier attempt left out is still missing from this one.
    let own = runs.iter().filter(|it| it.role == Role::Worker && it.candidate == run.candidate);
    left_out::raise_risk(&mut assessment, own.flat_map(|it| &it.left_out), &paths);
    let kept = reverts::kept_files(&job.workspace, task, work).await?;
    if let Some(original) = task.undoes().filter(|_| !kept.is_empty()) {
        assessment.raise(Risk::R3, format!("Keeps what {original} changed in {}", text::list(kept)));
    }
    Ok(assessment)
}
