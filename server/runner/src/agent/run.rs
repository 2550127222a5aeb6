//! One agent run: sets up the worktree, runs the agent, formats its files and saves them.

use std::io::Read;
use std::path::Path;

use anyhow::Result;
use api::config::Protocol;
use api::{Failure, FailureCode};
use git::Stopped;

use super::attachments;
use super::protocol::run_session;
use super::session::Session;
use crate::job::{AgentJob, AgentReport, Ending, Events, JobContext};
use crate::logs;
use crate::process::JobEnvironment;
use crate::worktree::{Checkout, ClaimedWorktree, Lease, Seeding, SetupLogs, WarmWorktree, WorktreeSetup};

/// `environment` is for setup and the formatters. The agent gets one that is derived from it.
pub(crate) async fn run(
    environment: &JobEnvironment,
    context: JobContext<'_>,
    mut job: AgentJob,
    mut claimed: ClaimedWorktree,
    events: Events,
) -> Result<AgentReport> {
    // The plan file is in the worktree, because an agent's own sandbox may let it write nowhere else.
    let plan_file =
        job.wants_plan.then(|| environment.dir.join(format!("sdlc-plan-{}.json", job.result.run)));
    if let Some(file) = plan_file.as_ref().map(|file| file.display().to_string()) {
        job.prompt += &format!(
            "\n## Where the plan goes\n\nIn this file, which $SDLC_PLAN_FILE also names:\n\n{file}\n"
        );
        job.env.insert("SDLC_PLAN_FILE".to_owned(), file);
    }
    std::fs::create_dir_all(&job.result.artifacts)?;
    attachments::write(&mut job)?;
    if let Some(log) = job.failure_log.take() {
        let file = job.result.artifacts.join("last-failure.log");
        crate::write_whole(&file, &log)?;
        let file = file.display().to_string();
        job.prompt += &format!(
            "\n## The whole log of that failure\n\nIn this file, which $SDLC_FAILURE_LOG also names:\n\n{file}\n"
        );
        job.env.insert("SDLC_FAILURE_LOG".to_owned(), file);
    }
    let (mut lease, mut checkout) =
        match prepare_and_lease(environment, context, &job, claimed.warm.take()).await {
            Ok(Ok(leased)) => leased,
            unleased => {
                claimed.discard(context).await;
                return match unleased {
                    Ok(Err(failure)) => Ok(AgentReport::of(Ending::Failed(failure))),
                    Err(error) if !error.is::<Stopped>() => Err(error),
                    _ => Ok(AgentReport::of(Ending::Stopped)),
                };
            }
        };
    let agent_environment = environment.for_agent(&job.launch, &job.result.artifacts);
    let session = Session::new((&job).into(), &agent_environment, events);
    let mut ending = run_session(&session, context.stop).await;
    let mut warnings = checkout.services.exit_notes();
    if matches!(ending, Ok(Ending::Finished)) && !job.format.is_empty() {
        match run_formatters(environment, context, &job, &mut lease).await {
            Ok(warning) => warnings.extend(warning),
            Err(error) => ending = Err(error),
        }
    }
    checkout.services.stop().await;
    let plan = plan_file.and_then(|file| read_plan(&file));
    let saved = lease.end(context.repo).await?;
    // An agent that was stopped may have left an install unfinished, so setup must run again.
    let mut setup = checkout.setup.filter(|_| matches!(ending, Ok(Ending::Finished)));
    setup.iter_mut().for_each(|record| record.commits.push(saved.commit.clone()));
    let session_of = (job.launch.protocol == Protocol::Acp).then_some(job.result.run.task);
    claimed.release(context, WarmWorktree { worktree: checkout.worktree, setup, session_of }).await;
    let ending = ending.or_else(|error| error.downcast().map(|Stopped| Ending::Stopped))?;
    let state = session.state();
    warnings.extend(state.warnings.clone());
    Ok(AgentReport {
        ending,
        commit: Some(saved.commit),
        usage: state.usage.clone(),
        plan,
        last_output: logs::excerpt(&state.last_output, &environment.dir),
        left_out: saved.left_out,
        warnings,
    })
}

/// The task's earlier work can break setup, such as by a conflict in a manifest, and only an agent can fix that.
/// In that case setup runs on the base, and the earlier work is checked out afterwards.
async fn prepare_and_lease(
    environment: &JobEnvironment,
    context: JobContext<'_>,
    job: &AgentJob,
    warm: Option<WarmWorktree>,
) -> Result<Result<(Lease, Checkout), Failure>> {
    let setup = WorktreeSetup {
        preparation: &job.preparation,
        environment,
        context,
        logs: SetupLogs { dir: &job.result.artifacts, prefix: "", live: None },
        seeding: Seeding::Uses.if_allowed(&job.reuse),
    };
    let mut prepared = setup.prepare(&job.start, warm).await?;
    if prepared.is_err() && job.start != job.base {
        prepared = setup.prepare(&job.base, None).await?;
        if let Ok(checkout) = &mut prepared {
            checkout.worktree.move_to(context.repo, &job.start, context.stop).await?;
            checkout.setup = None;
        }
    }
    let mut checkout = match prepared {
        Ok(checkout) => checkout,
        Err(failure) => return Ok(Err(failure)),
    };
    if let Err((cause, remedy)) = crate::host::find_agent(&job.launch, &environment.dir) {
        checkout.services.stop().await;
        return Ok(Err(Failure::new(
            FailureCode::AgentUnavailable,
            format!("{cause} {remedy}, then retry."),
        )));
    }
    let is_pristine = checkout.is_pristine(&job.preparation);
    Ok(Ok((Lease::take(&checkout, is_pristine, job.result.clone()).await?, checkout)))
}

/// A formatter that fails is only a warning. The usual cause is a syntax error, which the gates will report.
async fn run_formatters(
    environment: &JobEnvironment,
    context: JobContext<'_>,
    job: &AgentJob,
    lease: &mut Lease,
) -> Result<Option<String>> {
    lease.begin_formatting().await?;
    let mut log = logs::Writer::create(&job.result.artifacts.join("format.log"))?;
    let mut warnings = Vec::new();
    for command in &job.format {
        if let Some(failed) = environment
            .run_logged(&command.argv(), &mut log, job.preparation.timeout_seconds, context.stop)
            .await?
        {
            let last_line = failed.evidence.lines().last().unwrap_or_default();
            warnings
                .push(format!("The formatter `{command}` {}. {last_line}", failed.how).trim_end().to_owned());
        }
    }
    Ok(Some(warnings.join("\n")).filter(|text| !text.is_empty()))
}

/// Reads one byte more than a plan may hold, so that a larger one is refused rather than cut.
/// A link is not followed, since it could lead to what the sandbox hides.
fn read_plan(file: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    let file = file.symlink_metadata().ok()?.is_file().then(|| std::fs::File::open(file))?.ok()?;
    file.take(api::MAX_PLAN_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
