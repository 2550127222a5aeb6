//! What both protocols share: starting the agent, masking its output, and sending its events to the engine.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Stdio;

use anyhow::Result;
use api::{AgentSession, EntryKind, LogEntry};
use domain::agents::{self, Launch};
use domain::permission;
use domain::secrets::Mask;
use git::Stopped;
use parking_lot::{Mutex, MutexGuard};
use tokio::io::{AsyncRead, BufReader};
use tokio::process::Command;
use tokio::sync::oneshot;

use crate::atomic_write::write_whole;
use crate::job::{AgentEvent, AgentJob, Events, Permission, Usage};
use crate::process::{JobEnvironment, Supervised, next_batch};

const KEPT_OUTPUT_BYTES: usize = 8 * 1024;

/// What the agent is started with.
pub(super) struct AgentInput<'a> {
    pub launch: &'a Launch,
    pub prompt: &'a str,
    pub env: &'a BTreeMap<String, String>,
    /// Where the prompt's file goes.
    pub artifacts: &'a Path,
    /// The job that it works on. An agent that only answers a question has none, and so gets no tools.
    pub run: Option<&'a AgentJob>,
}

impl<'a> From<&'a AgentJob> for AgentInput<'a> {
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
    pub input: AgentInput<'a>,
    pub environment: &'a JobEnvironment,
    events: Events,
    state: Mutex<SessionState>,
}

pub(super) struct SessionState {
    pub usage: Usage,
    pub last_output: String,
    pub earlier_cost_usd: f64,
    pub session_id: Option<String>,
    pub warnings: Vec<String>,
    /// The kind of text that is being streamed, and a mask that holds back what may be the start of a secret.
    stream: (EntryKind, Mask),
}

impl<'a> Session<'a> {
    pub fn new(input: AgentInput<'a>, environment: &'a JobEnvironment, events: Events) -> Self {
        let stream = (EntryKind::Message, environment.mask.clone());
        let usage =
            Usage { is_list_price: agents::is_subscription(&environment.variables()), ..Usage::default() };
        let state = SessionState {
            usage,
            last_output: String::new(),
            earlier_cost_usd: 0.0,
            session_id: None,
            warnings: Vec::new(),
            stream,
        };
        Self { input, environment, events, state: Mutex::new(state) }
    }

    /// Sends the session's id to the engine, so that a repair can resume the session.
    pub async fn record_session_id(&self, id: String, earlier_cost_usd: f64) {
        self.state().session_id = Some(id.clone());
        let Some(job) = self.input.run else { return };
        let earlier = job.resume.as_ref().filter(|session| session.id == id);
        let opened_by = earlier.map_or(job.result.run, |session| session.opened_by);
        let worktree = self.environment.dir.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.send(AgentEvent::Opened(AgentSession { id, opened_by, worktree, earlier_cost_usd })).await;
    }

    /// The agent's command, with `prompt` in the prompt file.
    pub fn command(&self, prompt: &str) -> Result<Command> {
        let AgentInput { launch, env, artifacts, run, .. } = self.input;
        let prompt_file = artifacts.join("prompt.md");
        write_whole(&prompt_file, prompt)?;
        let mut command = self.environment.supervised_command(&launch.argv(prompt), &launch.command.argv());
        command.envs(env).env("SDLC_PROMPT_FILE", &prompt_file);
        if let Some(AgentJob { tools, .. }) = run {
            command.env("SDLC_MCP_URL", &tools.url).env("SDLC_RUN_TOKEN", &tools.token);
        }
        command.stdin(std::fs::File::open(&prompt_file)?).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(command)
    }

    /// Spawns the agent only after the engine has recorded the start, so that its first tool call finds its task
    /// running.
    pub async fn start(&self, command: Command) -> Result<Supervised> {
        self.request(AgentEvent::Starts).await.ok_or(Stopped)?;
        Supervised::spawn(command)
    }

    pub fn state(&self) -> MutexGuard<'_, SessionState> {
        self.state.lock()
    }

    pub async fn send(&self, event: AgentEvent) {
        self.events.send(event).await.ok();
    }

    async fn request<T>(&self, event: impl FnOnce(oneshot::Sender<T>) -> AgentEvent) -> Option<T> {
        let (answer, answered) = oneshot::channel();
        self.send(event(answer)).await;
        answered.await.ok()
    }

    pub async fn log(&self, mut entry: LogEntry) {
        if matches!(entry.kind, EntryKind::Message | EntryKind::Thought) {
            if self.state().stream.0 != entry.kind {
                self.end_stream().await;
            }
            let stream = &mut self.state().stream;
            (stream.0, entry.text) = (entry.kind, stream.1.piece(&entry.text));
        } else {
            if entry.kind != EntryKind::Output {
                self.end_stream().await;
            }
            entry.text = self.environment.mask.whole(&entry.text);
            entry.tool.iter_mut().for_each(|tool| tool.title = self.environment.mask.whole(&tool.title));
        }
        self.send(AgentEvent::Said(entry)).await;
    }

    pub async fn end_stream(&self) {
        let held = {
            let (kind, mask) = &mut self.state().stream;
            LogEntry::new(*kind, mask.rest())
        };
        if !held.text.is_empty() {
            self.send(AgentEvent::Said(held)).await;
        }
    }

    /// The request is denied if the engine drops it.
    pub async fn ask_permission(&self, mut request: permission::Request) -> bool {
        let mask = &self.environment.mask;
        (request.title, request.detail) = (mask.whole(&request.title), mask.whole(&request.detail));
        if let permission::Wants::Command(command) = &mut request.wants {
            *command = mask.whole(command);
        }
        let asked = Permission { request, is_sandboxed: self.environment.sandbox.is_some() };
        self.request(|answer| AgentEvent::Asks(asked, answer)).await.unwrap_or(false)
    }

    /// The prompt for an agent that has ended its turn, or `None` if the run is over.
    pub async fn next_prompt(&self) -> Option<String> {
        self.end_stream().await;
        self.request(AgentEvent::TurnEnded).await
    }

    pub async fn update_usage(&self, change: impl FnOnce(&mut Usage)) {
        let usage = {
            let usage = &mut self.state().usage;
            change(usage);
            usage.clone()
        };
        self.send(AgentEvent::Spent(usage)).await;
    }

    pub async fn forward_output(&self, pipe: Option<impl AsyncRead + Unpin>) {
        let Some(mut pipe) = pipe.map(BufReader::new) else { return };
        let mut mask = self.environment.mask.clone();
        while let Some(text) = next_batch(&mut pipe).await {
            self.output(mask.piece(&text)).await;
        }
        self.output(mask.rest()).await;
    }

    async fn output(&self, text: String) {
        if !text.is_empty() {
            self.keep_last_output(&text);
            self.send(AgentEvent::Said(LogEntry::new(EntryKind::Output, text))).await;
        }
    }

    fn keep_last_output(&self, text: &str) {
        let kept = &mut self.state().last_output;
        kept.push_str(text);
        kept.drain(..kept.floor_char_boundary(kept.len().saturating_sub(KEPT_OUTPUT_BYTES)));
    }
}
