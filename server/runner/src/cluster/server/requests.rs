//! Answers the workers' HTTP requests. The worker token can only claim a job, and a job's token works only for
//! that job.

use std::sync::Arc;

use anyhow::{Result, ensure};
use api::{CommitId, Error, ErrorCode};
use domain::digest;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncReadExt};

use super::calls::wrong_token;
use super::executor::TemporalExecutor;
use super::record::CurrentClaim;
use super::remote_job::RemoteJob;
use crate::cluster::identity;
use crate::cluster::protocol::{Answer, CLAIM, Claim, Grant, VERSION, Work};
use crate::secret::new_secret;

const MAX_MESSAGE_BYTES: u64 = 64 << 20;
const MAX_LOG_BYTES: u64 = 129 << 20;
const MAX_PACK_BYTES: u64 = 2 << 30;

pub enum WorkerReply {
    Json(Vec<u8>),
    Pack(tokio::fs::File),
}

type Body<'a> = &'a mut (dyn AsyncRead + Send + Unpin);

fn json(value: impl Serialize) -> Result<WorkerReply> {
    Ok(WorkerReply::Json(serde_json::to_vec(&value)?))
}

async fn read<T: DeserializeOwned>(body: Body<'_>) -> Result<T> {
    let mut bytes = Vec::new();
    body.take(MAX_MESSAGE_BYTES).read_to_end(&mut bytes).await?;
    Ok(serde_json::from_slice(&bytes)
        .map_err(|error| Error::bad_request(format!("Not a worker's message: {error}.")))?)
}

async fn receive(body: Body<'_>, file: &std::fs::File, max_bytes: u64) -> Result<()> {
    let size =
        tokio::io::copy(&mut body.take(max_bytes + 1), &mut tokio::fs::File::from_std(file.try_clone()?))
            .await?;
    ensure!(
        size <= max_bytes,
        ErrorCode::TooLarge.because(format!("That is over {}.", api::text::size(max_bytes)))
    );
    Ok(())
}

fn try_later() -> Error {
    ErrorCode::Unreachable.because("The server is starting or stopping. Ask again.")
}

impl TemporalExecutor {
    /// Answers `POST /worker/OPERATION`.
    pub async fn answer_worker(
        &self,
        token: &str,
        operation: &str,
        body: Body<'_>,
    ) -> api::Result<WorkerReply> {
        Ok(self.answer(token, operation, body).await?)
    }

    async fn answer(&self, token: &str, operation: &str, body: Body<'_>) -> Result<WorkerReply> {
        if operation == CLAIM {
            let wrong =
                "That is not the worker token. Set SDLC_WORKER_TOKEN to the server's `worker-token` file.";
            ensure!(digest(token) == digest(&self.worker_token), ErrorCode::Unauthorized.because(wrong));
            return json(self.claim(read(body).await?).await?);
        }
        let job = self.find(token.rsplit_once('.').map_or("", |(id, _)| id))?.ok_or_else(wrong_token)?;
        let work = job.authorize(token).await?.work.clone();
        match operation.split_once('/').unwrap_or((operation, "")) {
            ("fetch", "") => {
                let (theirs, checkpoint): (Vec<CommitId>, _) =
                    (read(body).await?, job.authorize(token).await?.checkpoint.clone());
                let wanted = Vec::from_iter(work.commits().into_iter().chain(checkpoint));
                Ok(WorkerReply::Pack(job.repo.pack(&wanted, &theirs).await?.into()))
            }
            ("push", "") => {
                job.authorize(token).await?.agent()?;
                let pack = tempfile::tempfile()?;
                receive(body, &pack, MAX_PACK_BYTES).await?;
                job.repo.unpack(pack, false).await.and_then(json)
            }
            ("log", name)
                if (name.ends_with(".log") || api::picture_type(name).is_some())
                    && domain::forge::Remote::is_plain(name) =>
            {
                std::fs::create_dir_all(work.artifacts())?;
                let log = tempfile::NamedTempFile::new_in(work.artifacts())?;
                receive(body, log.as_file(), MAX_LOG_BYTES).await?;
                let _record = job.authorize(token).await?;
                json(log.persist(work.artifacts().join(name)).map(drop)?)
            }
            ("call", "") => {
                let answer = job.call(token, read(body).await?).await?;
                // A stopping server drops its open questions, which the worker must not take for a person's
                // refusal.
                ensure!(!self.shutdown.is_cancelled() || matches!(answer, Answer::Yes), try_later());
                json(answer)
            }
            _ => Err(Error::not_found(format!("There is no operation `{operation}`.")).into()),
        }
    }

    fn find(&self, id: &str) -> Result<Option<Arc<RemoteJob>>> {
        let job = self.job(id);
        ensure!(job.is_some() || !self.record_file(id).exists(), try_later());
        Ok(job)
    }

    /// `None` when the job is no longer wanted, or has been delivered again since.
    async fn claim(&self, Claim { version, job: id, delivery, worker }: Claim) -> Result<Option<Grant>> {
        ensure!(
            version == VERSION,
            Error::refused(format!("The server is sdlc {VERSION}. Run that on the worker."))
        );
        let Some(job) = self.find(&id)? else { return Ok(None) };
        let mut record = job.record.lock().await;
        ensure!(!self.shutdown.is_cancelled(), try_later());
        if job.stop.is_cancelled() || record.claim.as_ref().is_some_and(|claim| claim.delivery > delivery) {
            return Ok(None);
        }
        let token = format!("{id}.{}", new_secret());
        let claim = CurrentClaim { delivery, worker, token_hash: digest(&token), tools_token: new_secret() };
        log_claim(&job, &claim, record.claim.as_ref());
        job.report_worker(&claim, record.claim.is_none()).await;
        job.answers.lock().clear();
        let mut work = record.work.clone();
        if let Work::Agent(agent_job) = &mut work {
            agent_job.tools.token.clone_from(&claim.tools_token);
            if let Some(checkpoint) = record.checkpoint.clone() {
                agent_job.start = checkpoint;
                agent_job.prompt += "\nThe files already hold some work on this, from a run that was cut off. Go on from there.\n";
            }
        }
        (record.claim, record.earlier_usage) = (Some(claim), record.usage.clone());
        job.store(&record)?;
        work.preparation_mut().expand_copies(&job.repo.root);
        let read = |name: &String| Some((name.clone(), std::fs::read(job.repo.root.join(name)).ok()?));
        let files = work.preparation().copy_files.iter().filter_map(read).collect();
        let repository = id.rsplit_once('_').map_or("", |(workspace, _)| workspace).to_owned();
        Ok(Some(Grant { token, work, repository, files }))
    }
}

fn log_claim(job: &RemoteJob, claim: &CurrentClaim, earlier: Option<&CurrentClaim>) {
    let worker = identity::name(&claim.worker);
    job.span.in_scope(|| match earlier.map(|earlier| identity::name(&earlier.worker)) {
        None => tracing::info!(%worker, "A worker claimed the job"),
        Some(lost) => tracing::info!(%worker, %lost, "A worker took the job over from one that was lost"),
    });
}
