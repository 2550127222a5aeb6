//! A running agent's line to the engine, whichever protocol it speaks.

use std::process::Stdio;
use std::sync::{Mutex, MutexGuard};

use anyhow::Result;
use domain::api::{EntryKind, LogEntry};
use domain::secrets::Mask;
use domain::{AgentSession, permission};
use tokio::io::{AsyncRead, BufReader};
use tokio::process::Command;
use tokio::sync::oneshot;

use super::process::{Room, Supervised, next_batch};
use super::{AgentEvent, AgentJob, Events, Permission, Usage};
use crate::data_dir::write_whole;

const KEPT_OUTPUT: usize = 8 * 1024;

pub(super) struct Session<'a> {
    pub job: &'a AgentJob,
    pub room: &'a Room,
    events: Events,
    notes: Mutex<Notes>,
}

pub(super) struct Notes {
    pub usage: Usage,
    pub last_output: String,
    pub earlier_cost_usd: f64,
    /// The kind of text that is being streamed, and its mask.
    stream: (EntryKind, Mask),
}

impl<'a> Session<'a> {
    pub fn new(job: &'a AgentJob, room: &'a Room, events: Events) -> Self {
        let stream = (EntryKind::Message, room.mask.clone());
        let notes =
            Notes { usage: Usage::default(), last_output: String::new(), earlier_cost_usd: 0.0, stream };
        Self { job, room, events, notes: Mutex::new(notes) }
    }

    pub fn opened_as(&self, id: String, earlier_cost_usd: f64) -> AgentSession {
        let earlier = self.job.resume.as_ref().filter(|session| session.id == id);
        let opened_by = earlier.map_or(self.job.result.run, |session| session.opened_by);
        let worktree = self.room.dir.file_name().unwrap_or_default().to_string_lossy().into_owned();
        AgentSession { id, opened_by, worktree, earlier_cost_usd }
    }

    /// The agent's command, with `prompt` in the prompt file.
    pub fn command(&self, prompt: &str) -> Result<Command> {
        let prompt_file = self.job.result.artifacts.join("prompt.md");
        write_whole(&prompt_file, prompt)?;
        let port = std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let mut command = self.room.command(&self.job.launch.argv(prompt));
        command.envs(&self.job.launch.env).envs(&self.job.env);
        command.env("SDLC_MCP_URL", &self.job.tools.url).env("SDLC_RUN_TOKEN", &self.job.tools.token);
        command.env("SDLC_PROMPT_FILE", &prompt_file).env("SDLC_PORT", port.to_string());
        command.stdin(std::fs::File::open(&prompt_file)?).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(command)
    }

    /// Returns once the engine has recorded it, so that the agent's first tool call finds its task running.
    pub async fn start(&self, command: Command) -> Result<Supervised> {
        self.request(AgentEvent::Starts).await.ok_or(super::Stopped)?;
        Supervised::spawn(command)
    }

    pub fn notes(&self) -> MutexGuard<'_, Notes> {
        crate::locked(&self.notes)
    }

    pub async fn tell(&self, event: AgentEvent) {
        self.events.send(event).await.ok();
    }

    async fn request<T>(&self, event: impl FnOnce(oneshot::Sender<T>) -> AgentEvent) -> Option<T> {
        let (answer, answered) = oneshot::channel();
        self.tell(event(answer)).await;
        answered.await.ok()
    }

    pub async fn say(&self, mut entry: LogEntry) {
        if matches!(entry.kind, EntryKind::Message | EntryKind::Thought) {
            if self.notes().stream.0 != entry.kind {
                self.end_stream().await;
            }
            let stream = &mut self.notes().stream;
            (stream.0, entry.text) = (entry.kind, stream.1.piece(&entry.text));
        } else {
            if entry.kind != EntryKind::Output {
                self.end_stream().await;
            }
            entry.text = self.room.mask.whole(&entry.text);
            entry.tool.iter_mut().for_each(|tool| tool.title = self.room.mask.whole(&tool.title));
        }
        self.tell(AgentEvent::Said(entry)).await;
    }

    pub async fn end_stream(&self) {
        let held = {
            let (kind, mask) = &mut self.notes().stream;
            LogEntry::new(*kind, mask.rest())
        };
        if !held.text.is_empty() {
            self.tell(AgentEvent::Said(held)).await;
        }
    }

    /// A request that nobody is left to answer is denied.
    pub async fn ask(&self, mut request: permission::Request) -> bool {
        let mask = &self.room.mask;
        (request.title, request.detail) = (mask.whole(&request.title), mask.whole(&request.detail));
        if let permission::Wants::Command(command) = &mut request.wants {
            *command = mask.whole(command);
        }
        let asked = Permission { request, is_sandboxed: self.room.sandbox.is_some() };
        self.request(|answer| AgentEvent::Asks(asked, answer)).await.unwrap_or(false)
    }

    /// What to tell an agent that has ended its turn, if it is not done yet.
    pub async fn next_turn(&self) -> Option<String> {
        self.end_stream().await;
        self.request(AgentEvent::TurnEnded).await
    }

    pub async fn spend(&self, change: impl FnOnce(&mut Usage)) {
        let usage = {
            let usage = &mut self.notes().usage;
            change(usage);
            usage.clone()
        };
        self.tell(AgentEvent::Spent(usage)).await;
    }

    pub async fn relay(&self, pipe: Option<impl AsyncRead + Unpin>) {
        let Some(mut pipe) = pipe.map(BufReader::new) else { return };
        let mut mask = self.room.mask.clone();
        while let Some(text) = next_batch(&mut pipe).await {
            self.output(mask.piece(&text)).await;
        }
        self.output(mask.rest()).await;
    }

    async fn output(&self, text: String) {
        if !text.is_empty() {
            self.keep_last_output(&text);
            self.tell(AgentEvent::Said(LogEntry::new(EntryKind::Output, text))).await;
        }
    }

    fn keep_last_output(&self, text: &str) {
        let kept = &mut self.notes().last_output;
        kept.push_str(text);
        kept.drain(..kept.floor_char_boundary(kept.len().saturating_sub(KEPT_OUTPUT)));
    }
}
