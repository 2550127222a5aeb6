//! One agent's run in a worktree: make it ready, let the agent work, format its files, and save them.

use std::io::Read;
use std::path::Path;

use anyhow::Result;
use domain::config::Protocol;
use domain::{Failure, FailureCode};

use super::checkout::{Checkout, Logs, Maker};
use super::lease::Lease;
use super::pool::{Slot, Warm};
use super::room::Room;
use super::session::Session;
use super::{AgentJob, AgentReport, Ending, Events, Site, Stopped};
use crate::logs;

/// `room` is that of setup, which the formatters share.
pub(super) async fn run(
    room: &Room,
    site: Site<'_>,
    mut job: AgentJob,
    mut slot: Slot,
    events: Events,
) -> Result<AgentReport> {
    // In the worktree, because an agent's own sandbox may let it write nowhere else.
    let plan_file = job.wants_plan.then(|| room.dir.join(format!("sdlc-plan-{}.json", job.result.run)));
    if let Some(file) = plan_file.as_ref().map(|file| file.display().to_string()) {
        job.prompt += &format!(
            "\n## Where the plan goes\n\nIn this file, which $SDLC_PLAN_FILE also names:\n\n{file}\n"
        );
        job.env.insert("SDLC_PLAN_FILE".to_owned(), file);
    }
    tokio::fs::create_dir_all(&job.result.artifacts).await?;
    let (mut lease, mut checkout) = match lease(room, site, &job, slot.warm.take()).await {
        Ok(Ok(leased)) => leased,
        unleased => {
            slot.discard(site).await;
            return match unleased {
                Ok(Err(failure)) => Ok(AgentReport::of(Ending::Failed(failure))),
                Err(error) if !error.is::<Stopped>() => Err(error),
                _ => Ok(AgentReport::of(Ending::Stopped)),
            };
        }
    };
    let agents_room = room.for_agent(&job.launch, &job.result.artifacts);
    let session = Session::new((&job).into(), &agents_room, events);
    let mut ending = session.run(site.stop).await;
    let mut warnings = checkout.services.losses();
    if matches!(ending, Ok(Ending::Finished)) && !job.format.is_empty() {
        match format(room, site, &job, &mut lease).await {
            Ok(warning) => warnings.extend(warning),
            Err(fault) => ending = Err(fault),
        }
    }
    checkout.services.stop().await;
    let plan = plan_file.and_then(|file| read_plan(&file));
    let saved = lease.end(site.repo).await?;
    // An agent that was cut off may have been half way through an install.
    let mut setup = checkout.setup.filter(|_| matches!(ending, Ok(Ending::Finished)));
    setup.iter_mut().for_each(|record| record.commits.push(saved.commit.clone()));
    let session_of = (job.launch.protocol == Protocol::Acp).then_some(job.result.run.task);
    slot.give_back(site, Warm { worktree: checkout.worktree, setup, session_of }).await;
    let ending = ending.or_else(|error| error.downcast().map(|Stopped| Ending::Stopped))?;
    let notes = session.notes();
    warnings.extend(notes.warnings.clone());
    Ok(AgentReport {
        ending,
        commit: Some(saved.commit),
        usage: notes.usage.clone(),
        plan,
        last_output: logs::excerpt(&notes.last_output, &room.dir),
        left_out: saved.left_out,
        warnings,
    })
}

/// Earlier work can break setup, as a conflict in a manifest does, and only an agent can mend that.
/// So setup then runs on the base, and the work is laid over the result.
async fn lease(
    room: &Room,
    site: Site<'_>,
    job: &AgentJob,
    warm: Option<Warm>,
) -> Result<Result<(Lease, Checkout), Failure>> {
    let maker = Maker {
        terms: &job.preparation,
        room,
        site,
        logs: Logs { dir: &job.result.artifacts, prefix: "", live: None },
    };
    let mut made = maker.make(&job.start, warm).await?;
    if made.is_err() && job.start != job.base {
        made = maker.make(&job.base, None).await?;
        if let Ok(checkout) = &mut made {
            checkout.worktree.move_to(site.repo, &job.start, site.stop).await?;
            checkout.setup = None;
        }
    }
    let mut checkout = match made {
        Ok(checkout) => checkout,
        Err(failure) => return Ok(Err(failure)),
    };
    if let Err((cause, remedy)) = crate::host::find_agent(&job.launch, &room.dir) {
        checkout.services.stop().await;
        return Ok(Err(Failure::new(
            FailureCode::AgentUnavailable,
            format!("{cause} {remedy}, then retry."),
        )));
    }
    let is_pristine = checkout.setup.is_some() && job.preparation.services.is_empty();
    Ok(Ok((Lease::take(&checkout, is_pristine, job.result.clone()).await?, checkout)))
}

/// A formatter that fails is only a warning. As a rule it has met a syntax error, which the gates will name.
async fn format(room: &Room, site: Site<'_>, job: &AgentJob, lease: &mut Lease) -> Result<Option<String>> {
    lease.begin_formatting().await?;
    let mut log = logs::Writer::create(&job.result.artifacts.join("format.log"))?;
    let mut warnings = Vec::new();
    for command in &job.format {
        if let Some(failed) =
            room.check(&command.argv(), &mut log, job.preparation.timeout_seconds, site.stop).await?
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
    file.take(domain::plan::MOST_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
