//! One attempt at a task, from ASSIGNED until its agent, or each of its candidates, has ended.

use anyhow::Result;
use api::checklist::Checklist;
use api::{AgentSession, CommitId, FLOW_TASKS, Role, Run, RunId, RunStatus};
use domain::agents::Routing;
use domain::board::{candidates, progress};
use domain::prompt::TaskContext;
use domain::{Task, checklist, prompt};

use super::agent::{Instructions, RunningAgent, StoredRun};
use super::job::Job;
use super::{base_check, run_end};
use crate::workspace::Workspace;

struct StartingPoint {
    /// What the run's change is measured from.
    base: CommitId,
    /// What the worktree holds at first.
    commit: CommitId,
    conflicts: Vec<String>,
}

pub(super) async fn run(mut job: Job, id: RunId, routing: Routing) -> Result<()> {
    if let Some(limit) = job.exceeded_budget(0).await? {
        return job.edit(|board| progress::over_budget(board, job.task, limit)).await;
    }
    if !base_check::allows_start(&mut job).await? {
        return Ok(());
    }
    let task = job.workspace.db.read().await?.task(job.task).await?;
    let context = task_context(&job.workspace, &task).await?;
    let checklist = first_checklist(&job.workspace, &task, &context).await?;
    let mut stored_runs = Vec::new();
    for (candidate, as_candidate) in candidates::still_to_run(&task) {
        let id = if stored_runs.is_empty() {
            id
        } else {
            job.edit(|board| progress::next_run_id(&mut board.tasks, job.task)).await?
        };
        let run = Run { candidate, checklist: checklist.clone(), ..job.new_run(id, &as_candidate, &routing) };
        stored_runs.push(store_run(&job, run, as_candidate, &context).await?);
    }
    let runs = stored_runs
        .into_iter()
        .map(async |stored| RunningAgent::new(&job, &routing, &stored).run(stored).await);
    let outcomes = futures::future::join_all(runs).await.into_iter().collect::<Result<_>>()?;
    run_end::move_task_on(&job, outcomes).await
}

/// Goes on with the runs that an earlier server left on other machines.
pub(super) async fn rejoin(job: Job, routing: Routing) -> Result<()> {
    let task = job.workspace.db.read().await?.task(job.task).await?;
    let runs = job.workspace.db.read().await?.runs(job.task).await?;
    let leads = runs.iter().filter(|run| run.status == RunStatus::Running && run.role != Role::Helper);
    let leads = leads.map(async |run| {
        let stored = StoredRun { run: run.clone(), task: task.clone(), instructions: None };
        let agent = RunningAgent::new(&job, &routing, &stored);
        agent.adopt_helpers(&runs, &task).await;
        agent.run(stored).await
    });
    let outcomes = futures::future::join_all(leads).await.into_iter().collect::<Result<_>>()?;
    run_end::move_task_on(&job, outcomes).await
}

async fn store_run(job: &Job, mut run: Run, mut task: Task, context: &TaskContext) -> Result<StoredRun> {
    let start = starting_point(&job.workspace, &task).await?;
    let earlier = match &task.work {
        Some(work) => Some(job.workspace.db.read().await?.run(work.run).await?),
        None => None,
    };
    run.base = start.base;
    // The row is committed before the spawn, so that no agent can exist that recovery does not know of.
    let stored = job.edit_synced(|board| {
        board.save_run(run.clone());
        progress::hand_over_conflicts(&mut board.tasks, job.task, start.conflicts)?;
        board.tasks.get(job.task).cloned()
    });
    task.next_run = stored.await?.next_run;

    let about = if run.role == Role::Architect { prompt::architect } else { prompt::worker };
    let list = prompt::checklist(&run.checklist, earlier.as_ref().map(|run| &run.checklist));
    let resume = earlier.filter(|it| (&it.profile, &it.model) == (&run.profile, &run.model));
    let instructions = Instructions {
        prompt: about(&task, context, &job.config) + &list,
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
        Some(parent) => workspace.db.read().await?.plan_notes(parent.id, parent.planning.version()).await?,
        None => None,
    };
    let planned = notes.as_ref().and_then(|notes| notes.get("files"));
    Ok(checklist::for_change(&prompt::proposed_files(task, context.parent.as_ref(), planned), criteria))
}

async fn task_context(workspace: &Workspace, task: &Task) -> Result<TaskContext> {
    const MAX_DESCRIBED: usize = 30;
    let mut tx = workspace.db.read().await?;
    let parent = tx.tasks(task.links.parent).await?.pop();
    let mut earlier = tx.tasks(task.links.depends_on.clone()).await?;
    earlier.extend(tx.steps(task, FLOW_TASKS).await?);
    let still_merged = tx.still_merged(earlier).await?;
    let warnings = match &task.work {
        Some(work) => tx.run(work.run).await?.warnings,
        None => Vec::new(),
    };
    drop(tx);
    let mut merged = Vec::new();
    for done in still_merged.into_iter().take(MAX_DESCRIBED) {
        let changes = match &done.work {
            Some(work) => workspace.repo.changes(&work.base, &work.commit).await?,
            None => Vec::new(),
        };
        merged.push((done, changes.into_iter().map(|file| file.path).collect()));
    }
    Ok(TaskContext { parent, merged, warnings })
}

/// Read after the task was assigned, so that it holds every prerequisite's change.
async fn starting_point(workspace: &Workspace, task: &Task) -> Result<StartingPoint> {
    let tip = workspace.branches.integration_tip().await?;
    Ok(match &task.work {
        None => StartingPoint { base: tip.clone(), commit: tip, conflicts: Vec::new() },
        Some(work) if task.next_run.catch_up => {
            let merged = workspace.repo.merge_onto(&tip, &work.base, &work.commit).await?;
            let commit = workspace.repo.commit(&merged.tree, &[&tip], &task.title).await?;
            StartingPoint { base: tip, commit, conflicts: merged.conflicts.unwrap_or_default() }
        }
        Some(work) => {
            StartingPoint { base: work.base.clone(), commit: work.commit.clone(), conflicts: Vec::new() }
        }
    })
}
