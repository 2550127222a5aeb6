//! The job that the executor gets for a run.

use std::collections::BTreeMap;

use api::{AgentSession, Attachment, CommitId, Role, Run};
use base64::prelude::{BASE64_STANDARD, Engine};
use domain::agents::Launch;
use domain::{Task, limits};
use runner::{AgentJob, AttachedFile, Reuse, RunCommit, ToolServer};

use crate::pipeline::job::Job;

pub(in crate::pipeline) struct Instructions {
    pub start: CommitId,
    pub prompt: String,
    pub resume: Option<AgentSession>,
    pub failure_log: Option<String>,
}

impl Instructions {
    /// For a run that goes on from no other.
    pub fn new(start: CommitId, prompt: String) -> Self {
        Self { start, prompt, resume: None, failure_log: None }
    }
}

pub(super) fn agent_job(
    job: &Job,
    run: &Run,
    task: &Task,
    instructions: &Instructions,
    tools: ToolServer,
) -> AgentJob {
    let (id, profile, Instructions { start, prompt, resume, failure_log }) =
        (run.id, run.profile.as_deref().unwrap_or_default(), instructions);
    let variables = [
        ("SDLC_TASK_ID", task.id.to_string()),
        ("SDLC_STEP_ID", task.origin.step_id().unwrap_or_default().to_owned()),
        ("SDLC_RUN_ID", id.to_string()),
        ("SDLC_ATTEMPT", run.attempt.to_string()),
        ("SDLC_ROLE", run.role.to_string()),
        ("SDLC_MODEL", run.model.clone().unwrap_or_default()),
    ];
    // Two worktrees per slot, since a task keeps its worktree while its gates run, in case of a repair.
    let config = &job.config;
    let mut reuse =
        Reuse::up_to(2 * limits::agent_slots(&config.execution, job.workspace.executor.machine), config);
    reuse.unfinished.clone_from(&job.in_flight);
    let brought_in = task.kind.sync_commit().cloned().filter(|_| run.role != Role::Helper);
    // A database that was restored from a backup may name files that are gone. The task then goes on without them.
    let attached = |id: &Attachment| {
        let content =
            job.workspace.attachments.read(id).inspect_err(|error| tracing::warn!("{error}")).ok()?;
        Some(AttachedFile { id: id.clone(), data: BASE64_STANDARD.encode(content) })
    };
    AgentJob {
        start: start.clone(),
        base: run.base.clone(),
        preparation: config.into(),
        reuse,
        launch: Launch::of(config, profile),
        wants_plan: run.role == Role::Architect,
        format: if run.role == Role::Worker && !task.spec.is_report() {
            config.format.clone()
        } else {
            Vec::new()
        },
        prompt: prompt.clone(),
        env: BTreeMap::from(variables.map(|(name, value)| (name.to_owned(), value))),
        tools,
        resume: resume.clone(),
        failure_log: failure_log.clone(),
        attachments: task.attachments.iter().filter_map(attached).collect(),
        result: RunCommit {
            run: id,
            parents: std::iter::once(run.base.clone()).chain(brought_in).collect(),
            message: format!("{}\n\nSdlc-Run: {id}\nSdlc-Agent: {profile}", task.title),
            artifacts: job.workspace.run_folders.of(id),
        },
    }
}
