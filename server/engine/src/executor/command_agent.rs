//! An agent that is a plain command: its exit status is all that it reports.

use anyhow::Result;
use domain::{Failure, FailureCode};

use super::Ending;
use super::process::{Supervised, describe_failure};

/// `EX_TEMPFAIL`.
const TRY_LATER: i32 = 75;

pub(super) async fn wait(process: &mut Supervised) -> Result<Ending> {
    let status = process.0.wait().await?;
    Ok(match describe_failure(status) {
        None => Ending::Finished,
        Some(_) if status.code() == Some(TRY_LATER) => Ending::RateLimited,
        Some(how) => Ending::Failed(Failure::new(FailureCode::AgentFailed, format!("The agent {how}."))),
    })
}
