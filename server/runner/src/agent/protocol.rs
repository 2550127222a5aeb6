//! Runs a session in the protocol that its agent speaks.

use anyhow::Result;
use api::config::Protocol;
use tokio_util::sync::CancellationToken;

use super::session::Session;
use super::{acp, command};
use crate::job::Ending;

pub(super) async fn run_session(session: &Session<'_>, stop: &CancellationToken) -> Result<Ending> {
    match session.input.launch.protocol {
        Protocol::Command => command::run(session, stop).await,
        Protocol::Acp => acp::run(session, stop).await,
    }
}
