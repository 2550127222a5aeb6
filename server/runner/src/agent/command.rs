//! Runs an agent that is a plain command. It reports only an exit status, and each turn is a new process.

use anyhow::Result;
use api::{Failure, FailureCode};
use domain::agents::Outage;
use tokio_util::sync::CancellationToken;

use super::session::Session;
use crate::job::Ending;
use crate::process::describe_failure;

/// `EX_TEMPFAIL`.
const TRY_LATER_EXIT_CODE: i32 = 75;

pub(super) async fn run(session: &Session<'_>, stop: &CancellationToken) -> Result<Ending> {
    let mut prompt = session.input.prompt.to_owned();
    loop {
        let ending = take_turn(session, &prompt, stop).await?;
        if !matches!(ending, Ending::Finished) {
            return Ok(ending);
        }
        match stop.run_until_cancelled(session.next_prompt()).await {
            Some(Some(more)) => {
                prompt += &format!("\n# Since then\n\nThe files hold your work so far.\n{more}")
            }
            Some(None) if !stop.is_cancelled() => return Ok(ending),
            _ => return Ok(Ending::Stopped),
        }
    }
}

async fn take_turn(session: &Session<'_>, prompt: &str, stop: &CancellationToken) -> Result<Ending> {
    let mut process = session.start(session.command(prompt)?).await?;
    let (stdout, stderr) = (process.0.stdout.take(), process.0.stderr.take());
    let work = async {
        let status = stop.run_until_cancelled(process.0.wait()).await.transpose()?;
        process.end().await.map(|_| status)
    };
    let (status, (), ()) = tokio::join!(work, session.forward_output(stdout), session.forward_output(stderr));
    let Some(status) = status? else { return Ok(Ending::Stopped) };
    Ok(match describe_failure(status) {
        None => Ending::Finished,
        Some(_) if status.code() == Some(TRY_LATER_EXIT_CODE) => Ending::TryLater(Outage::UsageLimit),
        Some(how) => Ending::Failed(Failure::new(FailureCode::AgentFailed, format!("The agent {how}."))),
    })
}
