//! Helpers: further agents that a run starts. They take no worker's slot, so they can never wait for their
//! own spawner's, and they end when it does.

use anyhow::{Result, ensure};
use domain::checklist::Checklist;
use domain::tools::MOST_HELPERS;
use domain::{Error, Role, Run, RunId, RunStatus, Task, prompt};
use serde_json::{Value, json};

use super::{Brief, LiveRun, Order};
use crate::logs;
use crate::pipeline::is_silent;

impl LiveRun {
    pub(super) async fn spawn_helper(&self, brief: String, request: Option<String>) -> Result<Value> {
        let job = &self.job;
        ensure!(
            !brief.trim().is_empty(),
            Error::bad_request("The prompt is empty. Say what the helper should do.")
        );
        let choice = self.pick(Role::Helper, request.as_deref())?;
        let mut helpers = self.helpers.lock().await;
        ensure!(
            helpers.len() < MOST_HELPERS,
            Error::refused(format!(
                "A run may start {MOST_HELPERS} helpers, and this one has. Do the rest yourself."
            ))
        );
        if let Some(limit) = job.exceeded_budget(0).await? {
            return Err(Error::refused(format!("{limit} is reached, so no helper starts.")).into());
        }
        let start = job.workspace.shared.executor.checkpoint(job.workspace.site(&job.stop), self.id).await?;
        let stored = job.intend(|board| {
            let run = Run {
                base: start.clone(),
                requested_profile: request,
                spawned_by: Some(self.id),
                checklist: Checklist::for_answer(&[]),
                ..job.blank_run(board.another_run(job.task)?, Role::Helper, choice)
            };
            board.save_run(run.clone());
            Ok((run, board.task(job.task)?.clone()))
        });
        let (run, task) = stored.await?;
        helpers.push(run.id);

        let answer = describe(&run, None);
        let prompt = prompt::helper(&task, &brief) + &prompt::checklist(&run.checklist, None);
        self.drive_helper(Brief { run, task, order: Some(Order { start, prompt, resume: None }) });
        Ok(answer)
    }

    /// After a restart: takes its helpers back, and goes on following those that still run.
    pub(in crate::pipeline) async fn adopt_helpers(&self, runs: &[Run], task: &Task) {
        for run in runs.iter().filter(|run| run.spawned_by == Some(self.id)) {
            self.helpers.lock().await.push(run.id);
            if run.status == RunStatus::Running {
                self.drive_helper(Brief { run: run.clone(), task: task.clone(), order: None });
            }
        }
    }

    fn drive_helper(&self, brief: Brief) {
        let helper = LiveRun::begin(&self.job, &self.routing, &brief);
        self.children.spawn(async move {
            if let Err(fault) = helper.drive(brief).await
                && !is_silent(&fault)
            {
                tracing::warn!("A helper failed: {fault:#}");
            }
        });
    }

    pub(super) async fn describe_helper(&self, id: RunId) -> Result<Value> {
        ensure!(
            self.helpers.lock().await.contains(&id),
            Error::not_found(format!(
                "{id} is not a helper of this run. Use the id that spawn_session gave."
            ))
        );
        let workspace = &self.job.workspace;
        let run = workspace.read().await?.run(id).await?;
        Ok(describe(&run, logs::final_message(&workspace.run_dir(id))?))
    }
}

fn describe(run: &Run, last_message: Option<String>) -> Value {
    json!({
        "session_id": run.id,
        "state": run.status,
        "agent_profile_id": run.profile,
        "profile_rule": run.profile_rule,
        "last_message": last_message,
        "failure": run.failure.as_ref().map(|failure| &failure.detail),
        "base": run.base,
        "commit": run.commit,
    })
}
