//! From a run's commit, or from each candidate's, to ACCEPTED, a review, or a failure.

use anyhow::{Context, Result};
use domain::board::{Checked, Judged};
use domain::{Role, Task, Work, acceptance, left_out, risk};

use super::Job;

pub(super) async fn run(job: Job) -> Result<()> {
    let (policy, max_attempts) = (job.config.review.auto_accept_up_to, job.config.execution.max_attempts);
    let task = job.workspace.read().await?.task(job.task).await?;
    if task.is_report() {
        return job.edit(|board| board.verified(task.id, &[], policy, &[])).await;
    }
    let mut judged = Vec::new();
    for work in task.finished_work() {
        judged.push(judge(&job, &task, &work).await?);
    }
    judged.first().context("The task has no commit to verify")?;

    job.edit(|board| {
        judged.iter().for_each(|its| board.save_run(its.run.clone()));
        if !task.candidates.is_empty() {
            return board.rank(task.id, judged, max_attempts);
        }
        let Judged { run, assessment, failed, unplanned } = judged.remove(0);
        board.set_risk(task.id, assessment)?;
        match failed {
            Some(checked) => board.fail(task.id, checked, max_attempts),
            None => board.verified(task.id, &run.gates, policy, &unplanned),
        }
    })
    .await
}

async fn judge(job: &Job, task: &Task, work: &Work) -> Result<Judged> {
    let mut run = job.workspace.read().await?.run(work.run).await?;
    let (repo, Work { base, commit, .. }) = (&job.workspace.repo, work);
    let check = async {
        // Only conflict markers are looked for in its text, so as a rule the gates need not wait for that.
        let files = match task.conflicts.is_empty() {
            true => repo.listed_files(base, commit).await?,
            false => repo.changed_files(base, commit).await?,
        };
        match acceptance::inspect(task, &files) {
            Some(failure) => Ok((Vec::new(), Some(Checked::from(failure)))),
            None => job.check(run.id, "gate", commit, base).await,
        }
    };
    let (files, checked) = tokio::join!(repo.changed_files(base, commit), check);
    let (files, (gates, mut failed)) = (files?, checked?);
    run.gates = gates;
    if let Some(Checked { failure, .. }) = &mut failed {
        failure.profile.clone_from(&run.profile);
        run.checklist.settle_check(Err(&failure.detail));
        run.failure = Some(failure.clone());
    } else if run.gates.iter().any(|result| !result.unaffected) {
        run.checklist.settle_check(Ok(()));
    }
    let mut assessment = risk::assess(&files, &job.config, task.declared_risk);
    // What an earlier attempt left out is still missing from this one.
    let runs =
        if task.run_count > 1 { job.workspace.read().await?.runs(task.id).await? } else { vec![run.clone()] };
    let own = runs.iter().filter(|it| it.role == Role::Worker && it.candidate == run.candidate);
    left_out::raise_risk(&mut assessment, own.flat_map(|it| &it.left_out), &files);
    Ok(Judged { run, assessment, failed, unplanned: acceptance::outside_paths(task, &files) })
}
