//! From a run's commit to ACCEPTED, a review, or a failure.

use anyhow::{Context, Result};
use domain::board::Checked;
use domain::{acceptance, risk};

use super::Job;

pub(super) async fn run(job: Job) -> Result<()> {
    let Job { workspace, config, .. } = &job;
    let task = workspace.read().await?.task(job.task).await?;
    let work = task.work.as_ref().context("The task has no commit to verify")?;
    let mut run = workspace.read().await?.run(work.run).await?;

    if task.is_report() {
        return job.edit(|board| board.verified(task.id, &[], config.review.auto_accept_up_to, &[])).await;
    }
    let files = workspace.repo.changed_files(&work.base, &work.commit).await?;
    let assessment = risk::assess(&files, config, task.declared_risk);
    let failed;
    (run.gates, failed) = match acceptance::inspect(&task, &files) {
        Some(failure) => (Vec::new(), Some(Checked::from(failure))),
        None => job.check(run.id, "gate", &work.commit, &work.base).await?,
    };

    job.edit(|board| {
        board.set_risk(task.id, assessment)?;
        match failed {
            Some(mut checked) => {
                checked.failure.profile = run.profile.clone();
                run.failure = Some(checked.failure.clone());
                board.fail(task.id, checked, config.execution.max_attempts)?;
            }
            None => {
                let unplanned = acceptance::outside_paths(&task, &files);
                board.verified(task.id, &run.gates, config.review.auto_accept_up_to, &unplanned)?;
            }
        }
        board.save_run(run);
        Ok(())
    })
    .await
}
