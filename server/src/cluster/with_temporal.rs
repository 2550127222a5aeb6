use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::body::Body;
use axum::extract::{Path, Request};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use engine::{ClusterSettings, DataDir, DataLock, Engine, WorkerReply, WorkerSettings};
use futures::TryStreamExt;
use tokio_util::io::{ReaderStream, StreamReader};
use tokio_util::sync::CancellationToken;

use super::Worker;
use crate::auth;
use crate::routes::Refusal;

pub(crate) async fn open_engine(lock: DataLock, address: &str, timeout: Option<u64>) -> Result<Arc<Engine>> {
    let patience = Duration::from_secs(timeout.unwrap_or(30));
    Engine::open_with_cluster(lock, ClusterSettings { address: address.to_owned(), patience }).await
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
        ended = engine::work(lock, settings, stop.clone(), ready) => ended,
        never = watch => never,
    }
}

/// It takes the worker token and jobs' tokens, which nothing else does.
pub(crate) fn router(engine: Arc<Engine>) -> Router {
    let answer = async move |Path(operation): Path<String>, request: Request| -> Result<Response, Refusal> {
        let token = auth::bearer(request.headers()).unwrap_or_default().to_owned();
        let mut body =
            StreamReader::new(request.into_body().into_data_stream().map_err(std::io::Error::other));
        Ok(match engine.answer_worker(&token, &operation, &mut body).await? {
            WorkerReply::Json(bytes) => bytes.into_response(),
            WorkerReply::Pack(file) => Body::from_stream(ReaderStream::new(file)).into_response(),
        })
    };
    Router::new().route("/worker/{*operation}", post(answer))
}
