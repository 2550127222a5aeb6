//! What a build without Temporal says when it is asked to use workers.

use std::sync::Arc;

use anyhow::{Result, bail};
use axum::Router;
use runner::{DataDir, DataLock, Executor};
use tokio_util::sync::CancellationToken;

use super::args::Worker;

const REMEDY: &str = "This sdlc was built without Temporal. Install it again with `--features temporal`.";

pub(crate) async fn connect(
    _: &DataLock,
    _address: &str,
    _timeout: Option<u64>,
    _: CancellationToken,
) -> Result<(Arc<dyn Executor>, Router)> {
    bail!(REMEDY)
}

pub(crate) async fn work(_: DataDir, _: Worker, _interrupted: impl Future, _ready: fn(&str)) -> Result<()> {
    bail!(REMEDY)
}

pub(crate) fn refuse_workers() -> Router {
    Router::new()
}
