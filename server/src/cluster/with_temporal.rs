//! A server that sends its jobs to workers, and the worker that takes them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::body::Body;
use axum::extract::{Path, Request};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use futures::TryStreamExt;
use runner::cluster::{ClusterSettings, TemporalExecutor, WorkerReply, WorkerSettings};
use runner::{DataDir, DataLock, Executor};
use tokio_util::io::{ReaderStream, StreamReader};
use tokio_util::sync::CancellationToken;

use super::args::Worker;
use crate::auth;
use crate::routes::Refusal;

/// Returns the executor, and the routes that its workers call.
pub(crate) async fn connect(
    data: &DataLock,
    address: &str,
    timeout: Option<u64>,
    shutdown: CancellationToken,
) -> Result<(Arc<dyn Executor>, Router)> {
    let settings = ClusterSettings {
        address: address.to_owned(),
        worker_timeout: Duration::from_secs(timeout.unwrap_or(30)),
    };
    let executor = TemporalExecutor::start(data, settings, shutdown).await?;
    Ok((executor.clone(), router(executor)))
}

pub(crate) async fn work(
    data: DataDir,
    worker: Worker,
    interrupted: impl Future,
    ready: fn(&str),
) -> Result<()> {
    let token = std::env::var("SDLC_WORKER_TOKEN");
    let token = token
        .ok()
        .context("Set SDLC_WORKER_TOKEN to the `worker-token` file of the server's data directory")?;
    let lock = data.try_lock()?;
    let lock = lock.with_context(|| {
        format!("{} is in use. Give this worker its own --data-dir", data.path().display())
    })?;
    crate::logging::start(&data);
    let settings = WorkerSettings {
        temporal: worker.temporal,
        server: worker.server.into(),
        token: token.trim().to_owned(),
        name: worker.name,
        queue: worker.queue,
        slots: worker.slots.map(Into::into),
        checkpoint_every: Duration::from_secs(worker.checkpoint_every.get()),
    };
    let stop = CancellationToken::new();
    let watch = async {
        interrupted.await;
        stop.cancel();
        std::future::pending().await
    };
    tokio::select! {
        ended = runner::cluster::work(lock, settings, stop.clone(), ready) => ended,
        never = watch => never,
    }
}

/// For a server that runs its jobs itself.
pub(crate) fn refuse_workers() -> Router {
    let refusal = async || {
        Refusal::from(api::Error::refused("This server sends no jobs to workers. Start it with --temporal."))
    };
    Router::new().route("/worker/{*operation}", post(refusal))
}

/// It takes the worker token and jobs' tokens, which nothing else does.
fn router(executor: Arc<TemporalExecutor>) -> Router {
    let answer = async move |Path(operation): Path<String>, request: Request| -> Result<Response, Refusal> {
        let token = auth::bearer(request.headers()).unwrap_or_default().to_owned();
        let mut body =
            StreamReader::new(request.into_body().into_data_stream().map_err(std::io::Error::other));
        Ok(match executor.answer_worker(&token, &operation, &mut body).await? {
            WorkerReply::Json(bytes) => bytes.into_response(),
            WorkerReply::Pack(file) => Body::from_stream(ReaderStream::new(file)).into_response(),
        })
    };
    Router::new().route("/worker/{*operation}", post(answer))
}
