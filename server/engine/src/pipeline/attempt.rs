//! One agent's turn at a task, from ASSIGNED to a commit.

use std::collections::BTreeMap;

use anyhow::Result;
use domain::agents::{Launch, Routing};
use domain::api::{EntryKind, LogEntry};

use domain::config::Sandbox;
use domain::prompt::{self, Surroundings};
use domain::{CommitId, Failure, FailureCode, Phase, Role, Run, RunId, State, Task, permission};
use tokio::io::AsyncWriteExt;
use tokio::sync::{mpsc, oneshot};

use super::Job;
use super::conclude::conclude;
use crate::executor::{AgentEvent, AgentJob, AgentReport, Ending, RunCommit, Usage};
use crate::git::refs;
use crate::workspace::Workspace;
use crate::{logs, now};

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

struct Start {
    /// What the run's change is measured from.
    base: CommitId,
    /// What the worktree holds at first.
    commit: CommitId,
    conflicts: Vec<String>,
}

pub(super) async fn run(job: Job, id: RunId, routing: Routing) -> Result<()> {
    let workspace = &job.workspace;
    let mut tx = workspace.read().await?;
    let task = tx.task(id.task).await?;
    let spent = (tx.spend(Some(task.id), 0).await?, tx.spend(None, now() - DAY_MS).await?);
    drop(tx);
    let around = surroundings(workspace, &task).await?;
    let is_architect = task.phase == Phase::Refine;
    let (role, brief): (_, fn(&_, &_, &[_]) -> _) =
        if is_architect { (Role::Architect, prompt::architect) } else { (Role::Worker, prompt::worker) };
    if let Some(limit) = job.config.budget.exceeded(&spent.0, &spent.1) {
        return job.edit(|board| board.over_budget(task.id, limit)).await;
    }

    if job.config.execution.sandbox == Sandbox::Require {
        let detail = "execution.sandbox is `require`, and this version has no sandbox. Set it to `off` to run without.";
        let failure = Failure::new(FailureCode::SetupFailed, detail);
        return job.edit(|board| board.fail(task.id, failure, job.config.execution.max_attempts)).await;
    }

    let start = starting_point(workspace, &task).await?;
    let (profile, rule) = routing.choose(&job.config, &task);
    let launch = Launch::of(&job.config, &profile);
    let run = Run {
        attempt: task.attempts_used + 1,
        requested_profile: task.profile.clone(),
        profile: Some(profile.clone()),
        profile_rule: Some(rule),
        model: launch.model.clone(),
        ..Run::new(id, role, start.base.clone(), now(), workspace.run_dir(id).display().to_string())
    };
    // The row is committed before the spawn, so that no agent can exist that recovery does not know of.
    let task = job.edit(|board| {
        board.save_run(run.clone());
        board.hand_over_conflicts(task.id, start.conflicts)?;
        board.task(task.id).cloned()
    });
    let task = task.await?;

    let agent_job = AgentJob {
        start: start.commit,
        base: start.base.clone(),
        preparation: (&job.config).into(),
        launch,
        wants_plan: is_architect,
        prompt: brief(&task, &around, &job.config.gates),
        env: variables(&task, &run),
        timeout_seconds: job.config.execution.run_timeout_seconds,
        result: RunCommit {
            run: id,
            parents: std::iter::once(start.base).chain(task.sync_commit.clone()).collect(),
            message: format!("{}\n\nSdlc-Run: {id}\nSdlc-Agent: {profile}", task.title),
            artifacts: workspace.run_dir(id),
        },
    };
    let (events, incoming) = mpsc::channel(16);
    let execution = workspace.shared.executor.run_agent(workspace.site(&job.stop), agent_job, events);
    let (report, followed) = tokio::join!(execution, async {
        follow(&job, &run, incoming).await.inspect_err(|_| job.stop.cancel())
    });
    let report = match followed.and(report) {
        Ok(report) => report,
        Err(fault) => {
            let failure =
                Failure::new(FailureCode::Internal, format!("{fault:#}. Mend the cause, then retry."));
            let commit = workspace.repo.resolve(&refs::run(id)).await.unwrap_or_default();
            AgentReport { ending: Ending::Failed(failure), commit, usage: Usage::default(), plan: None }
        }
    };
    conclude(&job, &task, run, report).await
}

async fn surroundings(workspace: &Workspace, task: &Task) -> Result<Surroundings> {
    const MOST_DESCRIBED: usize = 30;
    let mut tx = workspace.read().await?;
    let parent = tx.tasks(task.parent_id).await?.pop();
    let mut earlier = tx.tasks(task.depends_on.clone()).await?;
    earlier.extend(tx.steps(task.id, domain::api::FLOW_TASKS).await?);
    drop(tx);
    let mut merged = Vec::new();
    for done in earlier.into_iter().filter(|other| other.state == State::Done).take(MOST_DESCRIBED) {
        let changes = match &done.work {
            Some(work) => workspace.repo.changes(&work.base, &work.commit).await?,
            None => Vec::new(),
        };
        merged.push((done, changes.into_iter().map(|file| file.path).collect()));
    }
    Ok(Surroundings { parent, merged })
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

fn variables(task: &Task, run: &Run) -> BTreeMap<String, String> {
    let variables = [
        ("SDLC_TASK_ID", task.id.to_string()),
        ("SDLC_STEP_ID", task.source_id.clone().unwrap_or_default()),
        ("SDLC_RUN_ID", run.id.to_string()),
        ("SDLC_ATTEMPT", run.attempt.to_string()),
        ("SDLC_ROLE", run.role.to_string()),
        ("SDLC_MODEL", run.model.clone().unwrap_or_default()),
    ];
    variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

/// Writes the transcript and passes on the agent's questions, until the executor hangs up.
async fn follow(job: &Job, run: &Run, mut events: mpsc::Receiver<AgentEvent>) -> Result<()> {
    let dir = job.workspace.run_dir(run.id);
    tokio::fs::create_dir_all(&dir).await?;
    let mut transcript = tokio::fs::File::create(dir.join(logs::TRANSCRIPT)).await?;
    while let Some(event) = events.recv().await {
        let entry = match event {
            AgentEvent::Started => {
                job.edit(|board| board.agent_started(job.task, run.profile.as_deref().unwrap_or_default()))
                    .await?;
                continue;
            }
            AgentEvent::Said(entry) => entry,
            AgentEvent::Asks(request, answer) => {
                LogEntry::new(EntryKind::Note, ask(job, request, answer).await?)
            }
        };
        transcript.write_all(logs::transcript_lines(entry)?.as_bytes()).await?;
    }
    Ok(transcript.flush().await?)
}

/// Returns a line for the transcript.
async fn ask(job: &Job, request: permission::Request, answer: oneshot::Sender<bool>) -> Result<String> {
    let title = domain::text::title(&request.title);
    if permission::is_allowed(&request.wants, job.config.execution.permissions, &job.config.gates) {
        answer.send(true).ok();
        return Ok(format!("Allowed by policy: {title}"));
    }
    job.edit(|board| {
        // Registered before the commit, so that no answer can come first.
        let escalation = board.ask_permission(job.task, request)?;
        let mut questions = job.workspace.questions();
        questions.retain(|_, waiting| !waiting.is_closed());
        questions.insert(escalation, answer);
        Ok(format!("Asked for permission: {title}"))
    })
    .await
}
