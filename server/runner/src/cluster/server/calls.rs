//! Handles a worker's calls about the job that it holds: events, questions, checkpoints and the outcome.

use std::time::{Duration, Instant};

use anyhow::Result;
use api::{Error, ErrorCode};
use domain::digest;
use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::{MutexGuard, oneshot};
use tokio::time::timeout;

use super::record::Record;
use super::remote_job::RemoteJob;
use crate::cluster::protocol::{Answer, Call, Event, Outcome, Question};
use crate::job::{AgentEvent, Ending};

/// How long a call may wait for its answer. Proxies commonly time out at 30 s or more.
const LONG_POLL_TIMEOUT: Duration = Duration::from_secs(25);

pub(super) fn wrong_token() -> Error {
    ErrorCode::Unauthorized
        .because("That token is not this job's. The job has ended, or gone to another worker.")
}

impl RemoteJob {
    /// Locks the record, if `token` is that of the job's latest claim.
    pub async fn authorize(&self, token: &str) -> Result<MutexGuard<'_, Record>> {
        let record = self.record.lock().await;
        let claim = record
            .claim
            .as_ref()
            .filter(|claim| claim.token_hash == digest(token))
            .ok_or_else(wrong_token)?;
        *self.last_heard.lock() = Some((claim.worker.clone(), Instant::now()));
        Ok(record)
    }

    pub async fn call(&self, token: &str, call: Call) -> Result<Answer> {
        let mut record = self.authorize(token).await?;
        match call {
            Call::Events(events) => {
                for event in events {
                    let event = match event {
                        Event::Opened(session) => AgentEvent::Opened(session),
                        Event::Said(entry) => AgentEvent::Said(entry),
                        Event::Planned(entries) => AgentEvent::Planned(entries),
                        Event::Spent(usage) => AgentEvent::Spent(record.update_usage(usage)),
                    };
                    self.send_event(event).await;
                }
            }
            Call::Ask(number, question) => {
                let known = self.answers.lock().get(&number).cloned();
                let answer = match known {
                    Some(answer) => answer,
                    None => self.ask(question).await.shared(),
                };
                self.answers.lock().insert(number, answer.clone());
                drop(record);
                return Ok(timeout(LONG_POLL_TIMEOUT, answer).await.unwrap_or(Answer::Pending));
            }
            Call::AwaitCheckpointRequest(answered) => {
                drop(record);
                let mut requested = self.requested.subscribe();
                let request =
                    timeout(LONG_POLL_TIMEOUT, requested.wait_for(|&number| number > answered)).await;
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

    async fn ask(&self, question: Question) -> BoxFuture<'static, Answer> {
        fn channel<T: Send + 'static>(
            event: impl FnOnce(oneshot::Sender<T>) -> AgentEvent,
            read: fn(T) -> Answer,
        ) -> (AgentEvent, BoxFuture<'static, Answer>) {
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
        self.send_event(event).await;
        answer
    }

    /// `No` means that the job is not over: the worker was stopped, and another should continue from its files.
    async fn finish(&self, record: &mut Record, outcome: Outcome) -> Result<Answer> {
        if let Outcome::Agent(report, local_commits) = &outcome {
            record.update_usage(report.usage.clone());
            if let Some(commit) = &report.commit {
                self.take_checkpoint(record, commit).await?;
            }
            self.save_local_commits(record, local_commits).await?;
            if matches!(report.ending, Ending::Stopped) && !self.stop.is_cancelled() {
                *self.last_heard.lock() = None;
                return Ok(Answer::No);
            }
        }
        self.outcome.try_send(outcome).ok();
        Ok(Answer::Yes)
    }
}
