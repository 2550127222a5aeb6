//! One attempt at a task, from ASSIGNED until its agent, or each of its candidates, has ended.

use anyhow::Result;
use domain::agents::Routing;
use domain::api::FLOW_TASKS;
use domain::checklist::Checklist;
use domain::prompt::{self, Surroundings};
use domain::{AgentSession, CommitId, Role, Run, RunId, RunStatus, Task};

use super::live::{Brief, LiveRun, Order};
use super::{Job, base_check, conclude};
use crate::now;
use crate::workspace::Workspace;

struct Start {
    /// What the run's change is measured from.
    base: CommitId,
    /// What the worktree holds at first.
    commit: CommitId,
    conflicts: Vec<String>,
}

pub(super) async fn run(mut job: Job, id: RunId, routing: Routing) -> Result<()> {
    if let Some(limit) = job.exceeded_budget(0).await? {
        return job.edit(|board| board.over_budget(job.task, limit)).await;
    }
    if !base_check::lets_start(&mut job).await? {
        return Ok(());
    }
    let task = job.workspace.read().await?.task(job.task).await?;
    let around = surroundings(&job.workspace, &task).await?;
    let checklist = checklist(&job.workspace, &task, &around).await?;
    let mut briefs = Vec::new();
    for (candidate, entrant) in task.entrants() {
        let id = if briefs.is_empty() { id } else { job.edit(|board| board.another_run(job.task)).await? };
        let run = Run { candidate, checklist: checklist.clone(), ..job.new_run(id, &entrant, &routing) };
        briefs.push(brief(&job, run, entrant, &around).await?);
    }
    let runs =
        briefs.into_iter().map(async |brief| LiveRun::begin(&job, &routing, &brief).drive(brief).await);
    let outcomes = futures::future::join_all(runs).await.into_iter().collect::<Result<_>>()?;
    conclude::attempt(&job, outcomes).await
}

/// Goes on with the runs that an earlier server left on other machines.
pub(super) async fn rejoin(job: Job, routing: Routing) -> Result<()> {
    let task = job.workspace.read().await?.task(job.task).await?;
    let runs = job.workspace.read().await?.runs(job.task).await?;
    let leads = runs.iter().filter(|run| run.status == RunStatus::Running && run.role != Role::Helper);
    let leads = leads.map(async |run| {
        let brief = Brief { run: run.clone(), task: task.clone(), order: None };
        let live = LiveRun::begin(&job, &routing, &brief);
        live.adopt_helpers(&runs, &task).await;
        live.drive(brief).await
    });
    let outcomes = futures::future::join_all(leads).await.into_iter().collect::<Result<_>>()?;
    conclude::attempt(&job, outcomes).await
}

impl Job {
    /// Its base is still to be filled in.
    fn new_run(&self, id: RunId, task: &Task, routing: &Routing) -> Run {
        let requested = task.profile.clone().filter(|_| task.profile_rule.is_none());
        let blank = self.blank_run(id, task.role(), routing.choose(&self.config, task));
        Run { attempt: task.attempts_used + 1, requested_profile: requested, ..blank }
    }

    pub(super) fn blank_run(
        &self,
        id: RunId,
        role: Role,
        (profile, rule): (String, domain::ProfileRule),
    ) -> Run {
        let folder = self.workspace.run_dir(id).display().to_string();
        Run {
            model: domain::agents::Launch::of(&self.config, &profile).model,
            profile: Some(profile),
            profile_rule: Some(rule),
            ..Run::new(id, role, CommitId(String::new()), now(), folder)
        }
    }
}

async fn brief(job: &Job, mut run: Run, mut task: Task, around: &Surroundings) -> Result<Brief> {
    let start = starting_point(&job.workspace, &task).await?;
    let earlier = match &task.work {
        Some(work) => Some(job.workspace.read().await?.run(work.run).await?),
        None => None,
    };
    run.base = start.base;
    // The row is committed before the spawn, so that no agent can exist that recovery does not know of.
    let stored = job.intend(|board| {
        board.save_run(run.clone());
        board.hand_over_conflicts(job.task, start.conflicts)?;
        board.task(job.task).cloned()
    });
    Task { conflicts: task.conflicts, feedback: task.feedback, .. } = stored.await?;

    let about = if run.role == Role::Architect { prompt::architect } else { prompt::worker };
    let list = prompt::checklist(&run.checklist, earlier.as_ref().map(|run| &run.checklist));
    let resume = earlier.filter(|it| (&it.profile, &it.model) == (&run.profile, &run.model));
    let order = Order {
        prompt: about(&task, around, &job.config) + &list,
        start: start.commit,
        resume: resume.and_then(|Run { session, cost_usd, .. }| {
            let session = session?;
            Some(AgentSession {
                earlier_cost_usd: session.earlier_cost_usd + cost_usd.unwrap_or(0.0),
                ..session
            })
        }),
    };
    Ok(Brief { run, task, order: Some(order) })
}

async fn checklist(workspace: &Workspace, task: &Task, around: &Surroundings) -> Result<Checklist> {
    let criteria = &task.spec.acceptance_criteria;
    if task.role() == Role::Architect || task.is_report() {
        return Ok(Checklist::for_answer(criteria));
    }
    let notes = match &around.parent {
        Some(parent) => workspace.read().await?.plan_notes(parent.id, parent.plan_version()).await?,
        None => None,
    };
    let planned = notes.as_ref().and_then(|notes| notes.get("files"));
    Ok(Checklist::for_change(&prompt::proposed_files(task, around.parent.as_ref(), planned), criteria))
}

async fn surroundings(workspace: &Workspace, task: &Task) -> Result<Surroundings> {
    const MOST_DESCRIBED: usize = 30;
    let mut tx = workspace.read().await?;
    let parent = tx.tasks(task.parent_id).await?.pop();
    let mut earlier = tx.tasks(task.depends_on.clone()).await?;
    earlier.extend(tx.steps(task, FLOW_TASKS).await?);
    let standing = tx.in_force(earlier).await?;
    let warnings = match &task.work {
        Some(work) => tx.run(work.run).await?.warnings,
        None => Vec::new(),
    };
    drop(tx);
    let mut merged = Vec::new();
    for done in standing.into_iter().take(MOST_DESCRIBED) {
        let changes = match &done.work {
            Some(work) => workspace.repo.changes(&work.base, &work.commit).await?,
            None => Vec::new(),
        };
        merged.push((done, changes.into_iter().map(|file| file.path).collect()));
    }
    Ok(Surroundings { parent, merged, warnings })
}

/// Read after the task was assigned, so that it holds every prerequisite's change.
async fn starting_point(workspace: &Workspace, task: &Task) -> Result<Start> {
    let tip = workspace.integration_tip().await?;
    Ok(match &task.work {
        None => Start { base: tip.clone(), commit: tip, conflicts: Vec::new() },
        Some(work) if task.catch_up => {
            let merged = workspace.repo.merge_onto(&tip, &work.base, &work.commit).await?;
            let commit = workspace.repo.commit(&merged.tree, &[&tip], &task.title).await?;
            Start { base: tip, commit, conflicts: merged.conflicts.unwrap_or_default() }
        }
        Some(work) => Start { base: work.base.clone(), commit: work.commit.clone(), conflicts: Vec::new() },
    })
}
