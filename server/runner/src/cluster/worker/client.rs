//! A worker's HTTP client for the server. It retries while the server is down, since a restarted server rejoins
//! its jobs.

use std::fs::File;
use std::io::{Seek, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use api::CommitId;
use reqwest::{RequestBuilder, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::cluster::protocol::{Answer, CLAIM, Call, Outcome};

const RETRY_INTERVAL: Duration = Duration::from_millis(500);
/// Longer than the server holds a call.
const READ_TIMEOUT: Duration = Duration::from_secs(300);
/// How long a job that is being stopped still tries to send its work.
const STOPPING_TIMEOUT: Duration = Duration::from_secs(3);

/// A job that cannot be claimed soon goes back to Temporal, since other workers may reach the server.
const CLAIM_TIMEOUT: Duration = Duration::from_secs(30);
const OUTAGE_TIMEOUT: Duration = Duration::from_secs(900);

/// Whether the server rejected the job's token, because the job has ended or gone to another worker.
pub(super) fn is_token_rejected(error: &anyhow::Error) -> bool {
    error.downcast_ref::<api::Error>().is_some_and(|error| error.code == api::ErrorCode::Unauthorized)
}

#[derive(Clone)]
pub(super) struct ServerClient {
    http: reqwest::Client,
    pub server: String,
    token: String,
    stop: CancellationToken,
}

impl ServerClient {
    pub fn new(server: &str, token: String, stop: CancellationToken) -> Result<Self> {
        let http = reqwest::Client::builder().no_proxy().no_gzip().read_timeout(READ_TIMEOUT).build()?;
        Ok(Self { http, server: server.trim_end_matches('/').to_owned(), token, stop })
    }

    pub fn for_job(&self, token: Option<String>, stop: &CancellationToken) -> Self {
        Self { token: token.unwrap_or_else(|| self.token.clone()), stop: stop.clone(), ..self.clone() }
    }

    async fn post(
        &self,
        operation: &str,
        body: impl Fn(RequestBuilder) -> Result<RequestBuilder>,
    ) -> Result<Response> {
        let mut deadline = Instant::now() + if operation == CLAIM { CLAIM_TIMEOUT } else { OUTAGE_TIMEOUT };
        loop {
            let request =
                self.http.post(format!("{}/worker/{operation}", self.server)).bearer_auth(&self.token);
            let cause = match body(request)?.send().await {
                Ok(response) if response.status().is_success() => return Ok(response),
                Ok(response) if !(502..=504).contains(&response.status().as_u16()) => {
                    let status = response.status();
                    let refusal: api::Error =
                        response.json().await.context(format!("The server answered {status}"))?;
                    return Err(refusal.into());
                }
                Ok(response) => response.status().to_string(),
                Err(error) => error.to_string(),
            };
            if self.stop.is_cancelled() {
                deadline = deadline.min(Instant::now() + STOPPING_TIMEOUT);
            }
            if deadline < Instant::now() {
                anyhow::bail!(
                    "The server at {} does not answer ({cause}). Start it, or correct --server",
                    self.server
                );
            }
            tokio::time::sleep(RETRY_INTERVAL).await;
        }
    }

    pub async fn send<T: DeserializeOwned>(&self, operation: &str, message: &impl Serialize) -> Result<T> {
        let once =
            || async { Ok(self.post(operation, |request| Ok(request.json(message))).await?.json().await?) };
        again_if_cut_off(once).await
    }

    pub async fn call(&self, call: &Call) -> Result<Answer> {
        loop {
            match self.send("call", call).await? {
                Answer::Pending => {}
                answer => return Ok(answer),
            }
        }
    }

    pub async fn finish(&self, outcome: Outcome) -> Result<()> {
        let answer = self.call(&Call::Finish(outcome.into())).await?;
        anyhow::ensure!(
            matches!(answer, Answer::Yes),
            "This worker was stopped, so another goes on from its files"
        );
        Ok(())
    }

    pub async fn upload(&self, operation: &str, file: File) -> Result<()> {
        let with_file = |request: RequestBuilder| {
            (&file).rewind()?;
            Ok(request.body(tokio::fs::File::from_std(file.try_clone()?)))
        };
        self.post(operation, with_file).await.map(drop)
    }

    /// A pack of the job's commits, less what `ours` hold.
    pub async fn fetch(&self, ours: &[CommitId]) -> Result<File> {
        let once = || async {
            let mut response = self.post("fetch", |request| Ok(request.json(ours))).await?;
            let mut pack = tempfile::tempfile()?;
            while let Some(chunk) = response.chunk().await? {
                pack.write_all(&chunk)?;
            }
            anyhow::Ok(pack)
        };
        again_if_cut_off(once).await
    }
}

/// The server may go away in the middle of its answer.
async fn again_if_cut_off<T, F: Future<Output = Result<T>>>(once: impl Fn() -> F) -> Result<T> {
    match once().await {
        Err(error) if error.is::<reqwest::Error>() => once().await,
        answer => answer,
    }
}
