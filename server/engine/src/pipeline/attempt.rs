//! One attempt at a task, from ASSIGNED until its agent, or each of its candidates, has ended.

use anyhow::Result;
use api::checklist::Checklist;
use api::{AgentSession, CommitId, Role, Run, RunId, RunStatus};
use domain::agents::Routing;
use domain::board::{candidates, holds, progress, restack};
use domain::prompt::TaskContext;
use domain::{Task, attachments, checklist, prompt};

use super::agent::{Instructions, RunningAgent, StoredRun};
use super::job::Job;
use super::stacked_base::Snapshot;
use super::{base_check, run_end, starting_point, task_context};
use crate::workspace::Workspace;

pub(super) async fn run(mut job: Job, id: RunId, routing: Routing) -> Result<()> {
    if let Some(limit) = job.exceeded_budget(0).await? {
        return job.edit(|board| progress::over_budget(board, job.task, limit)).await;
    }
    if !base_check::allows_start(&mut job).await? {
        return Ok(());
    }
    let snapshot = Snapshot::take(&job.workspace, &job.base_branch, &[job.task]).await?;
    let task = snapshot.board.tasks.get(job.task)?.clone();
    let beneath = starting_point::changes_beneath(&task);
    let Some(base) = snapshot.base_with(&job.workspace, &beneath).await? else {
        return job.edit(|board| restack::wait_for_sound_base(board, job.task, beneath)).await;
    };
    let context = task_context::gather(&job.workspace, &job.config, &task).await?;
    let checklist = first_checklist(&job.workspace, &task, &context).await?;
    let mut stored_runs = Vec::new();
    for (candidate, as_candidate) in candidates::still_to_run(&task) {
        let id = if stored_runs.is_empty() {
            id
        } else {
            job.edit(|board| progress::next_run_id(&mut board.tasks, job.task)).await?
        };
        let profile =
            holds::usable_profile(&snapshot.board, &job.config, routing.choose(&job.config, &as_candidate));
        let run = Run { candidate, checklist: checklist.clone(), ..job.new_run(id, &as_candidate, profile) };
        stored_runs.push(store_run(&job, run, as_candidate, context.clone(), &base).await?);
    }
    drop(snapshot);
    let runs = stored_runs
        .into_iter()
        .map(async |stored| RunningAgent::new(&job, &routing, &stored).run(stored).await);
    let outcomes = futures::future::join_all(runs).await.into_iter().collect::<Result<_>>()?;
    run_end::move_task_on(&job, &routing, outcomes).await
}

/// Goes on with the runs that an earlier server left on other machines.
pub(super) async fn rejoin(job: Job, routing: Routing) -> Result<()> {
    let task = job.workspace.db.read().await?.task(job.task)?;
    let runs = job.workspace.db.read().await?.runs(job.task)?;
    let leads = runs.iter().filter(|run| run.status == RunStatus::Running && run.role != Role::Helper);
    let leads = leads.map(async |run| {
        let stored = StoredRun { run: run.clone(), task: task.clone(), instructions: None };
        let agent = RunningAgent::new(&job, &routing, &stored);
        agent.adopt_helpers(&runs, &task).await;
        agent.run(stored).await
    });
    let outcomes = futures::future::join_all(leads).await.into_iter().collect::<Result<_>>()?;
    run_end::move_task_on(&job, &routing, outcomes).await
}

async fn store_run(
    job: &Job,
    mut run: Run,
    mut task: Task,
    mut context: TaskContext,
    base: &CommitId,
) -> Result<StoredRun> {
    let workspace = &job.workspace;
    let start = starting_point::on(workspace, &task, base).await?;
    let (mut earlier, mut failure_log) = (None, None);
    if let Some(id) = task.work_run() {
        let last = workspace.db.read().await?.run(id)?;
        if let Some((log, parts)) = task_context::failure_log(workspace, &task, &last) {
            (failure_log, context.failing_parts) = (Some(log), parts);
        }
        context.clashed = task_context::clashed(workspace, &task, &start.conflicts).await?;
        earlier = Some(workspace.db.read().await?.run(last.written_by.unwrap_or(id))?);
    }
    (run.base, run.warnings) = (start.base, task_context::missing_instructions(&job.config, &context));
    // The row is committed before the spawn, so that no agent can exist that recovery does not know of.
    let stored = job.edit_synced(|board| {
        board.save_run(run.clone());
        progress::hand_over_conflicts(&mut board.tasks, job.task, start.conflicts)?;
        board.tasks.get(job.task).cloned()
    });
    let stored = stored.await?;
    (task.next_run, task.attachments) = (stored.next_run, stored.attachments);
    context.parent.iter().for_each(|parent| attachments::add(&mut task.attachments, &parent.attachments));

    let about = if run.role == Role::Architect { prompt::architect } else { prompt::worker };
    let list = prompt::checklist(&run.checklist, earlier.as_ref().map(|run| &run.checklist));
    let resume = earlier.filter(|it| (&it.profile, &it.model) == (&run.profile, &run.model));
    let instructions = Instructions {
        prompt: about(&task, &context, &job.config) + &list,
        failure_log,
        start: start.commit,
        resume: resume.and_then(|Run { session, cost_usd, .. }| {
            let session = session?;
            Some(AgentSession {
                earlier_cost_usd: session.earlier_cost_usd + cost_usd.unwrap_or(0.0),
                ..session
            })
        }),
    };
    Ok(StoredRun { run, task, instructions: Some(instructions) })
}

async fn first_checklist(workspace: &Workspace, task: &Task, context: &TaskContext) -> Result<Checklist> {
    let criteria = &task.spec.acceptance_criteria;
    if task.role() == Role::Architect || task.spec.is_report() {
        return Ok(checklist::for_answer(criteria));
    }
    let notes = match &context.parent {
        Some(parent) => workspace.db.read().await?.plan_notes(parent.id, parent.planning.version())?,
        None => None,
    };
    let planned = notes.as_ref().and_then(|notes| notes.get("files"));
    Ok(checklist::for_change(&prompt::proposed_files(task, context.parent.as_ref(), planned), criteria))
}
