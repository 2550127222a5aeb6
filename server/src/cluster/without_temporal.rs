use std::sync::Arc;

use anyhow::{Result, bail};
use axum::Router;
use engine::{DataDir, DataLock, Engine};

use super::Worker;

const REMEDY: &str = "This sdlc was built without Temporal. Install it again with `--features temporal`.";

pub(crate) async fn open_engine(_: DataLock, _address: &str, _timeout: Option<u64>) -> Result<Arc<Engine>> {
    bail!(REMEDY)
}

pub(crate) async fn work(_: DataDir, _: Worker, _interrupted: impl Future, _ready: fn(&str)) -> Result<()> {
    bail!(REMEDY)
}

pub(crate) fn router(_: Arc<Engine>) -> Router {
    Router::new()
}
