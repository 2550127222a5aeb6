//! A running agent's line to the engine, whichever protocol it speaks.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Stdio;
use std::sync::{Mutex, MutexGuard};

use anyhow::Result;
use domain::agents::{self, Launch};
use domain::api::{EntryKind, LogEntry};
use domain::config::Protocol;
use domain::secrets::Mask;
use domain::{AgentSession, permission};
use tokio::io::{AsyncRead, BufReader};
use tokio::process::Command;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::process::{Supervised, next_batch};
use super::room::Room;
use super::{AgentEvent, AgentJob, Ending, Events, Permission, Usage, acp, command_agent};
use crate::data_dir::write_whole;

const KEPT_OUTPUT: usize = 8 * 1024;

/// What the agent is started with.
pub(super) struct Terms<'a> {
    pub launch: &'a Launch,
    pub prompt: &'a str,
    pub env: &'a BTreeMap<String, String>,
    /// Where the prompt's file goes.
    pub artifacts: &'a Path,
    /// The run that it works on. An agent that only answers a question has none, and so no tools.
    pub run: Option<&'a AgentJob>,
}

impl<'a> From<&'a AgentJob> for Terms<'a> {
    fn from(job: &'a AgentJob) -> Self {
        Self {
            launch: &job.launch,
            prompt: &job.prompt,
            env: &job.env,
            artifacts: &job.result.artifacts,
            run: Some(job),
        }
    }
}

pub(super) struct Session<'a> {
    pub terms: Terms<'a>,
    pub room: &'a Room,
    events: Events,
    notes: Mutex<Notes>,
}

pub(super) struct Notes {
    pub usage: Usage,
    pub last_output: String,
    pub earlier_cost_usd: f64,
    pub session_id: Option<String>,
    pub warnings: Vec<String>,
    /// The kind of text that is being streamed, and its mask.
    stream: (EntryKind, Mask),
}

impl<'a> Session<'a> {
    pub fn new(terms: Terms<'a>, room: &'a Room, events: Events) -> Self {
        let stream = (EntryKind::Message, room.mask.clone());
        let usage = Usage { is_list_price: agents::is_subscription(&room.variables()), ..Usage::default() };
        let notes = Notes {
            usage,
            last_output: String::new(),
            earlier_cost_usd: 0.0,
            session_id: None,
            warnings: Vec::new(),
            stream,
        };
        Self { terms, room, events, notes: Mutex::new(notes) }
    }

    pub async fn run(&self, stop: &CancellationToken) -> Result<Ending> {
        match self.terms.launch.protocol {
            Protocol::Command => command_agent::run(self, stop).await,
            Protocol::Acp => acp::run(self, stop).await,
        }
    }

    /// Tells the engine of the session, so that a repair can load it.
    pub async fn opened_as(&self, id: String, earlier_cost_usd: f64) {
        self.notes().session_id = Some(id.clone());
        let Some(job) = self.terms.run else { return };
        let earlier = job.resume.as_ref().filter(|session| session.id == id);
        let opened_by = earlier.map_or(job.result.run, |session| session.opened_by);
        let worktree = self.room.dir.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.tell(AgentEvent::Opened(AgentSession { id, opened_by, worktree, earlier_cost_usd })).await;
    }

    /// The agent's command, with `prompt` in the prompt file.
    pub fn command(&self, prompt: &str) -> Result<Command> {
        let Terms { launch, env, artifacts, run, .. } = self.terms;
        let prompt_file = artifacts.join("prompt.md");
        write_whole(&prompt_file, prompt)?;
        let mut command = self.room.command_using(&launch.argv(prompt), &launch.command.argv());
        command.envs(env).env("SDLC_PROMPT_FILE", &prompt_file);
        if let Some(AgentJob { tools, .. }) = run {
            command.env("SDLC_MCP_URL", &tools.url).env("SDLC_RUN_TOKEN", &tools.token);
        }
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
