//! From a run's commit, or from each candidate's, to ACCEPTED, a review, or a failure.

use anyhow::{Context, Result};
use api::{Role, Work};
use domain::board::candidates::CheckedRun;
use domain::board::failures::CheckFailure;
use domain::board::{candidates, failures, progress};
use domain::{Task, acceptance, checklist, left_out, risk};

use super::job::Job;

pub(super) async fn run(job: Job) -> Result<()> {
    let (policy, max_attempts) = (job.config.review.auto_accept_up_to, job.config.execution.max_attempts);
    let task = job.workspace.db.read().await?.task(job.task).await?;
    if task.spec.is_report() {
        return job.edit(|board| progress::verified(board, task.id, &[], policy, &[])).await;
    }
    let mut checked_runs = Vec::new();
    for work in candidates::finished_work(&task) {
        checked_runs.push(check_run(&job, &task, &work).await?);
    }
    checked_runs.first().context("The task has no commit to verify")?;

    job.edit(|board| {
        checked_runs.iter().for_each(|its| board.save_run(its.run.clone()));
        if !task.candidates.is_empty() {
            return candidates::rank(board, task.id, checked_runs, max_attempts);
        }
        let CheckedRun { run, assessment, failed, unplanned } = checked_runs.remove(0);
        progress::set_assessment(&mut board.tasks, task.id, assessment)?;
        match failed {
            Some(checked) => failures::fail(board, task.id, checked, max_attempts),
            None => progress::verified(board, task.id, &run.gates, policy, &unplanned),
        }
    })
    .await
}

async fn check_run(job: &Job, task: &Task, work: &Work) -> Result<CheckedRun> {
    let mut run = job.workspace.db.read().await?.run(work.run).await?;
    let (repo, Work { base, commit, .. }) = (&job.workspace.repo, work);
    let check = async {
        // The files' text is needed only to look for conflict markers. Without it, the gates start sooner.
        let files = match task.next_run.conflicts.is_empty() {
            true => repo.listed_files(base, commit).await?,
            false => repo.changed_files(base, commit).await?,
        };
        match acceptance::inspect(task, &files) {
            Some(failure) => Ok((Vec::new(), Some(CheckFailure::from(failure)))),
            None => job.run_gates_and_compare_with_base(run.id, "gate", commit, base).await,
        }
    };
    let (files, checked) = tokio::join!(repo.changed_files(base, commit), check);
    let (files, (gates, mut failed)) = (files?, checked?);
    run.gates = gates;
    if let Some(CheckFailure { failure, .. }) = &mut failed {
        failure.profile.clone_from(&run.profile);
        checklist::record_check(&mut run.checklist, Err(&failure.detail));
        run.failure = Some(failure.clone());
    } else if run.gates.iter().any(|result| !result.unaffected) {
        checklist::record_check(&mut run.checklist, Ok(()));
    }
    let mut assessment = risk::assess(&files, &job.config, task.declared_risk);
    // What an earlier attempt left out is still missing from this one.
    let runs = if task.runs.count > 1 {
        job.workspace.db.read().await?.runs(task.id).await?
    } else {
        vec![run.clone()]
    };
    let own = runs.iter().filter(|it| it.role == Role::Worker && it.candidate == run.candidate);
    left_out::raise_risk(&mut assessment, own.flat_map(|it| &it.left_out), &files);
    Ok(CheckedRun { run, assessment, failed, unplanned: acceptance::outside_paths(task, &files) })
}
