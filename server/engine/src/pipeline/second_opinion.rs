//! Has another agent read a change. It works in a worktree of its own, whose edits never become the task's work.

use anyhow::Result;
use api::{Role, Run, SecondOpinion, Work};
use domain::agents::{ProfileQuery, Routing, with_fallbacks};
use domain::board::{holds, progress};
use domain::second_opinion::{self, not_given};
use domain::{Task, prompt};
use runner::{Stopped, host};

use super::agent::{Instructions, RunningAgent, StoredRun};
use super::job::Job;
use super::run_end::{Outcome, Output};
use super::task_context;

pub(super) async fn ask(job: &Job, task: &Task, work: &Work) -> Result<SecondOpinion> {
    let Job { workspace, config, .. } = job;
    let Some(routing) = Routing::of(config, host::installed_agent) else {
        return Ok(not_given(None, "No agent is installed."));
    };
    let turn = workspace.reviewers.take(workspace.executor.agent_slots(config), ());
    let _permit = job.stop.run_until_cancelled(turn).await.ok_or(Stopped)?;
    if let Some(limit) = job.exceeded_budget(0).await? {
        return Ok(not_given(None, &format!("{limit} is reached.")));
    }
    let context = task_context::gather(workspace, config, task).await?;
    let (patch, is_cut) = workspace.repo.patch(&work.base, &work.commit, prompt::MAX_PATCH_BYTES).await?;
    let prompt = prompt::reviewer(task, &context, config, work, (&patch, is_cut));
    let query = ProfileQuery { role: Role::Reviewer, request: None, spawner: None, risk: None, repairs: 0 };
    let chosen = routing.pick(config, &query);

    let mut fallbacks = with_fallbacks(config, &chosen.0).len() - 1;
    loop {
        let run = job.edit_synced(|board| {
            let profile = holds::usable_profile(board, config, chosen.clone());
            let blank =
                job.blank_run(progress::next_run_id(&mut board.tasks, task.id)?, Role::Reviewer, profile);
            let run = Run { base: work.base.clone(), ..blank };
            board.save_run(run.clone());
            Ok(run)
        });
        let instructions = Instructions::new(work.commit.clone(), prompt.clone());
        let stored = StoredRun { run: run.await?, task: task.clone(), instructions: Some(instructions) };
        let id = stored.run.id;
        let why = match RunningAgent::new(job, &routing, &stored).run(stored).await? {
            Outcome::Finished { output: Output::Report(message), .. } => {
                return Ok(second_opinion::read(id, &message, &task.spec.acceptance_criteria));
            }
            Outcome::TryLater(_) if fallbacks > 0 => {
                fallbacks -= 1;
                continue;
            }
            Outcome::TryLater(cause) => format!("{}.", cause.describe()),
            Outcome::OverBudget(limit) => format!("{limit} is reached."),
            Outcome::Failed(failure) | Outcome::OutOfCredit(failure) => failure.detail,
            Outcome::Stopped | Outcome::Finished { .. } => return Err(Stopped.into()),
        };
        return Ok(not_given(Some(id), &why));
    }
}
