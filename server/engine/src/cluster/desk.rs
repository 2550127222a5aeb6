//! Answers the workers. The worker token is good for claiming a job, and a job's token for that job alone.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use domain::{CommitId, Error, ErrorCode};
use futures::FutureExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::sync::{MutexGuard, oneshot};
use tokio::time::timeout;

use super::dispatch::TemporalExecutor;
use super::posting::{Claimed, Posting, Record};
use super::protocol::*;
use crate::executor::{AgentEvent, Ending};
use crate::{Engine, digest, locked, new_secret};

/// Shorter than a proxy's usual patience.
const LONGEST_WAIT: Duration = Duration::from_secs(25);
const LARGEST_MESSAGE: u64 = 64 << 20;
const LARGEST_LOG: u64 = 129 << 20;
const LARGEST_PACK: u64 = 2 << 30;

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
    body.take(LARGEST_MESSAGE).read_to_end(&mut bytes).await?;
    Ok(serde_json::from_slice(&bytes)
        .map_err(|error| Error::bad_request(format!("Not a worker's message: {error}.")))?)
}

async fn receive(body: Body<'_>, file: &std::fs::File, most: u64) -> Result<()> {
    let size =
        tokio::io::copy(&mut body.take(most + 1), &mut tokio::fs::File::from_std(file.try_clone()?)).await?;
    ensure!(size <= most, ErrorCode::TooLarge.because(format!("That is over {}.", domain::text::size(most))));
    Ok(())
}

fn not_yours() -> Error {
    ErrorCode::Unauthorized
        .because("That token is not this job's. The job has ended, or gone to another worker.")
}

fn try_later() -> Error {
    ErrorCode::Unreachable.because("The server is starting or stopping. Ask again.")
}

impl Engine {
    pub async fn answer_worker(
        &self,
        token: &str,
        operation: &str,
        body: Body<'_>,
    ) -> domain::Result<WorkerReply> {
        let without = || Error::refused("This server sends no jobs to workers. Start it with --temporal.");
        Ok(self.cluster.as_ref().ok_or_else(without)?.answer(token, operation, body).await?)
    }
}

impl TemporalExecutor {
    async fn answer(&self, token: &str, operation: &str, body: Body<'_>) -> Result<WorkerReply> {
        if operation == "claim" {
            let wrong =
                "That is not the worker token. Set SDLC_WORKER_TOKEN to the server's `worker-token` file.";
            ensure!(digest(token) == digest(&self.worker_token), ErrorCode::Unauthorized.because(wrong));
            return json(self.claim(read(body).await?).await?);
        }
        let posting = self.find(token.rsplit_once('.').map_or("", |(id, _)| id))?.ok_or_else(not_yours)?;
        let work = posting.admit(token).await?.work.clone();
        match operation.split_once('/').unwrap_or((operation, "")) {
            ("fetch", "") => {
                let (theirs, checkpoint): (Vec<CommitId>, _) =
                    (read(body).await?, posting.admit(token).await?.checkpoint.clone());
                let wanted = Vec::from_iter(work.commits().into_iter().chain(checkpoint));
                Ok(WorkerReply::Pack(posting.repo.pack(&wanted, &theirs).await?.into()))
            }
            ("push", "") => {
                posting.admit(token).await?.agent()?;
                let pack = tempfile::tempfile()?;
                receive(body, &pack, LARGEST_PACK).await?;
                posting.repo.unpack(pack, false).await.and_then(json)
            }
            ("log", name) if name.ends_with(".log") && domain::github::Remote::is_plain(name) => {
                std::fs::create_dir_all(work.artifacts())?;
                let log = tempfile::NamedTempFile::new_in(work.artifacts())?;
                receive(body, log.as_file(), LARGEST_LOG).await?;
                let _still_theirs = posting.admit(token).await?;
                json(log.persist(work.artifacts().join(name)).map(drop)?)
            }
            ("call", "") => {
                let answer = posting.call(token, read(body).await?).await?;
                // A stopping server drops its questions, which must not read as a person's refusal.
                ensure!(!self.shutdown.is_cancelled() || matches!(answer, Answer::Yes), try_later());
                json(answer)
            }
            _ => Err(Error::not_found(format!("There is no operation `{operation}`.")).into()),
        }
    }

    fn find(&self, id: &str) -> Result<Option<Arc<Posting>>> {
        let posting = self.posting(id);
        ensure!(posting.is_some() || !self.record_file(id).exists(), try_later());
        Ok(posting)
    }

    /// `None` when the job is no longer wanted, or has been delivered again since.
    async fn claim(&self, Claim { version, job, delivery, worker }: Claim) -> Result<Option<Grant>> {
        ensure!(
            version == VERSION,
            Error::refused(format!("The server is sdlc {VERSION}. Run that on the worker."))
        );
        let Some(posting) = self.find(&job)? else { return Ok(None) };
        let mut record = posting.record.lock().await;
        ensure!(!self.shutdown.is_cancelled(), try_later());
        if posting.stop.is_cancelled() || record.claim.as_ref().is_some_and(|claim| claim.delivery > delivery)
        {
            return Ok(None);
        }
        let token = format!("{job}.{}", new_secret());
        let claim = Claimed { delivery, worker, token_hash: digest(&token), tools_token: new_secret() };
        posting.announce(&claim, record.claim.is_none()).await;
        locked(&posting.answers).clear();
        let mut work = record.work.clone();
        if let Work::Agent(job) = &mut work {
            job.tools.token.clone_from(&claim.tools_token);
            if let Some(checkpoint) = record.checkpoint.clone() {
                job.start = checkpoint;
                job.prompt += "\nThe files already hold some work on this, from a run that was cut off. Go on from there.\n";
            }
        }
        (record.claim, record.earlier_usage) = (Some(claim), record.usage.clone());
        posting.store(&record)?;
        work.preparation_mut().expand_copies(&posting.repo.root);
        let read = |name: &String| Some((name.clone(), std::fs::read(posting.repo.root.join(name)).ok()?));
        let files = work.preparation().copy_files.iter().filter_map(read).collect();
        let repository = job.rsplit_once('_').map_or("", |(workspace, _)| workspace).to_owned();
        Ok(Some(Grant { token, work, repository, files }))
    }
}

impl Posting {
    async fn admit(&self, token: &str) -> Result<MutexGuard<'_, Record>> {
        let record = self.record.lock().await;
        let claim =
            record.claim.as_ref().filter(|claim| claim.token_hash == digest(token)).ok_or_else(not_yours)?;
        *locked(&self.last_heard) = Some((claim.worker.clone(), Instant::now()));
        Ok(record)
    }

    async fn call(&self, token: &str, call: Call) -> Result<Answer> {
        let mut record = self.admit(token).await?;
        match call {
            Call::Tell(news) => {
                for news in news {
                    let event = match news {
                        News::Opened(session) => AgentEvent::Opened(session),
                        News::Said(entry) => AgentEvent::Said(entry),
                        News::Planned(entries) => AgentEvent::Planned(entries),
                        News::Spent(usage) => AgentEvent::Spent(record.spend(usage)),
                    };
                    self.tell(event).await;
                }
            }
            Call::Ask(number, question) => {
                let known = locked(&self.answers).get(&number).cloned();
                let answer = match known {
                    Some(answer) => answer,
                    None => self.ask(question).await.shared(),
                };
                locked(&self.answers).insert(number, answer.clone());
                drop(record);
                return Ok(timeout(LONGEST_WAIT, answer).await.unwrap_or(Answer::Pending));
            }
            Call::AwaitRequest(answered) => {
                drop(record);
                let mut requested = self.requested.subscribe();
                let request = timeout(LONGEST_WAIT, requested.wait_for(|&number| number > answered)).await;
                return Ok(request
                    .ok()
                    .and_then(Result::ok)
                    .map_or(Answer::Pending, |it| Answer::Checkpoint(*it)));
            }
            Call::Checkpoint(commit, number) => {
                self.take_checkpoint(&mut record, &commit).await?;
                self.received.send_replace(number);
            }
            Call::Finish(outcome) => return self.finish(&mut record, *outcome).await,
        }
        Ok(Answer::Yes)
    }

    async fn ask(&self, question: Question) -> futures::future::BoxFuture<'static, Answer> {
        fn channel<T: Send + 'static>(
            event: impl FnOnce(oneshot::Sender<T>) -> AgentEvent,
            read: fn(T) -> Answer,
        ) -> (AgentEvent, futures::future::BoxFuture<'static, Answer>) {
            let (sender, receiver) = oneshot::channel();
            (event(sender), receiver.map(move |answer| answer.map_or(Answer::No, read)).boxed())
        }
        let (event, answer) = match question {
            Question::MayStart => channel(AgentEvent::Starts, |()| Answer::Yes),
            Question::NextTurn => channel(AgentEvent::TurnEnded, Answer::Prompt),
            Question::Permit(request) => channel(
                |it| AgentEvent::Asks(request, it),
                |is_allowed| if is_allowed { Answer::Yes } else { Answer::No },
            ),
        };
        self.tell(event).await;
        answer
    }

    /// `No` means that the job is not over: the worker was stopped, and another should go on from its files.
    async fn finish(&self, record: &mut Record, outcome: Outcome) -> Result<Answer> {
        if let Outcome::Agent(report, strays) = &outcome {
            record.spend(report.usage.clone());
            if let Some(commit) = &report.commit {
                self.take_checkpoint(record, commit).await?;
            }
            self.keep_strays(record, strays).await?;
            if matches!(report.ending, Ending::Stopped) && !self.stop.is_cancelled() {
                *locked(&self.last_heard) = None;
                return Ok(Answer::No);
            }
        }
        self.outcome.try_send(outcome).ok();
        Ok(Answer::Yes)
    }
}
