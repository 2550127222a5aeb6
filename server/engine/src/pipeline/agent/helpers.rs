//! Helpers: further agents that a run starts, and that end with it. They take no slot, or they could wait for
//! ever for the one that their own run holds.

use anyhow::{Result, ensure};
use api::{Error, Role, Run, RunId, RunStatus};
use domain::board::{holds, progress};
use domain::tools::MAX_HELPERS;
use domain::{Task, checklist, prompt};
use runner::logs;
use serde_json::{Value, json};
use tracing::Instrument;

use super::launch::Instructions;
use super::running::{RunningAgent, StoredRun};
use crate::pipeline::job::was_stopped;
use crate::pipeline::task_context;

impl RunningAgent {
    pub(super) async fn spawn_helper(&self, brief: String, request: Option<String>) -> Result<Value> {
        let job = &self.job;
        ensure!(
            !brief.trim().is_empty(),
            Error::bad_request("The prompt is empty. Say what the helper should do.")
        );
        let choice = self.pick(Role::Helper, request.as_deref())?;
        let mut helpers = self.helpers.lock().await;
        ensure!(
            helpers.len() < MAX_HELPERS,
            Error::refused(format!(
                "A run may start {MAX_HELPERS} helpers, and this one has. Do the rest yourself."
            ))
        );
        if let Some(limit) = job.exceeded_budget(0).await? {
            return Err(Error::refused(format!("{limit} is reached, so no helper starts.")).into());
        }
        let start = job.workspace.executor.checkpoint(self.id, &job.stop).await?;
        let stored = job.edit_synced(|board| {
            let choice = holds::usable_profile(board, &job.config, choice);
            let run = Run {
                base: start.clone(),
                requested_profile: request,
                spawned_by: Some(self.id),
                checklist: checklist::for_answer(&[]),
                ..job.blank_run(progress::next_run_id(&mut board.tasks, job.task)?, Role::Helper, choice)
            };
            board.save_run(run.clone());
            Ok((run, board.tasks.get(job.task)?.clone()))
        });
        let (run, task) = stored.await?;
        helpers.push(run.id);

        let answer = describe(&run, None);
        let instructions = task_context::instructions(&job.workspace, &job.config).await?;
        let prompt = prompt::helper(&task, &brief, &instructions, &job.config)
            + &prompt::checklist(&run.checklist, None);
        self.start_helper(StoredRun { run, task, instructions: Some(Instructions::new(start, prompt)) });
        Ok(answer)
    }

    /// After a restart: finds its helpers again, and rejoins those that still run.
    pub(in crate::pipeline) async fn adopt_helpers(&self, runs: &[Run], task: &Task) {
        for run in runs.iter().filter(|run| run.spawned_by == Some(self.id)) {
            self.helpers.lock().await.push(run.id);
            if run.status == RunStatus::Running {
                self.start_helper(StoredRun { run: run.clone(), task: task.clone(), instructions: None });
            }
        }
    }

    fn start_helper(&self, stored: StoredRun) {
        let helper = RunningAgent::new(&self.job, &self.routing, &stored);
        self.children.spawn(
            async move {
                if let Err(error) = helper.run(stored).await
                    && !was_stopped(&error)
                {
                    tracing::warn!("A helper failed: {error:#}");
                }
            }
            .in_current_span(),
        );
    }

    pub(super) async fn describe_helper(&self, id: RunId) -> Result<Value> {
        ensure!(
            self.helpers.lock().await.contains(&id),
            Error::not_found(format!(
                "{id} is not a helper of this run. Use the id that spawn_session gave."
            ))
        );
        let workspace = &self.job.workspace;
        let run = workspace.db.read().await?.run(id)?;
        Ok(describe(&run, logs::final_message(&workspace.run_folders.of(id))?))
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
