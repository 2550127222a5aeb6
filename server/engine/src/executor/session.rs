//! A running agent's line to the engine, whichever protocol it speaks.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use domain::api::{EntryKind, LogEntry};
use domain::{Failure, FailureCode, permission};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::sync::oneshot;

use super::{AgentEvent, AgentJob, Events, Usage};

pub(super) struct Session<'a> {
    pub job: &'a AgentJob,
    pub dir: &'a Path,
    events: Events,
    open_questions: AtomicUsize,
    notes: Mutex<Notes>,
}

#[derive(Default)]
pub(super) struct Notes {
    pub usage: Usage,
    pub last_output: String,
}

impl<'a> Session<'a> {
    pub fn new(job: &'a AgentJob, dir: &'a Path, events: Events) -> Self {
        Self { job, dir, events, open_questions: AtomicUsize::new(0), notes: Mutex::default() }
    }

    pub async fn started(&self) {
        self.events.send(AgentEvent::Started).await.ok();
    }

    pub fn notes(&self) -> std::sync::MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    pub async fn say(&self, entry: LogEntry) {
        self.events.send(AgentEvent::Said(entry)).await.ok();
    }

    /// A request that nobody is left to answer is denied.
    pub async fn ask(&self, request: permission::Request) -> bool {
        let (answer, answered) = oneshot::channel();
        self.open_questions.fetch_add(1, Ordering::Relaxed);
        self.events.send(AgentEvent::Asks(request, answer)).await.ok();
        let is_allowed = answered.await.unwrap_or(false);
        self.open_questions.fetch_sub(1, Ordering::Relaxed);
        is_allowed
    }

    /// Time spent waiting for a person does not count.
    pub async fn time_limit(&self) -> Failure {
        let mut seconds = 0;
        while seconds < self.job.timeout_seconds {
            tokio::time::sleep(Duration::from_secs(1)).await;
            seconds += u32::from(self.open_questions.load(Ordering::Relaxed) == 0);
        }
        Failure::new(
            FailureCode::Timeout,
            format!("The agent was stopped after {seconds} s (execution.runTimeoutSeconds)."),
        )
    }

    /// Passes output on in batches of whole lines, so that a flood costs few messages and no character is split.
    pub async fn relay(&self, pipe: Option<impl AsyncRead + Unpin>) {
        const BATCH: usize = 8 * 1024;
        let Some(mut pipe) = pipe.map(BufReader::new) else { return };
        let mut batch = Vec::new();
        while let Ok(1..) = (&mut pipe).take(BATCH as u64).read_until(b'\n', &mut batch).await {
            if batch.len() < BATCH && pipe.buffer().contains(&b'\n') {
                continue;
            }
            let text = String::from_utf8_lossy(&std::mem::take(&mut batch)).into_owned();
            self.keep_last_output(&text, BATCH);
            self.say(LogEntry::new(EntryKind::Output, text)).await;
        }
    }

    fn keep_last_output(&self, text: &str, most: usize) {
        let kept = &mut self.notes().last_output;
        kept.push_str(text);
        kept.drain(..kept.floor_char_boundary(kept.len().saturating_sub(most)));
    }
}
