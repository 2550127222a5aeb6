//! One session with an agent over the Agent Client Protocol. The protocol's crate stays in this module.

mod ending;
mod tools;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    ContentBlock, InitializeRequest, NewSessionRequest, PermissionOptionKind, PromptRequest,
    RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse, SelectedPermissionOutcome,
    SessionConfigOptionCategory, SessionId, SessionNotification, SessionUpdate,
    SetSessionConfigOptionRequest, SetSessionModeRequest, StopReason, TextContent, Usage,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{
    Agent, ByteStreams, Client, Error, UntypedMessage, on_receive_notification, on_receive_request,
};
use anyhow::{Context, Result};
use domain::api::{EntryKind, LogEntry};
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::sync::mpsc;
use tokio_util::compat::{TokioAsyncReadCompatExt, TokioAsyncWriteCompatExt};

use self::ending::{Turn, judge};
use super::process::Supervised;
use super::session::Session;
use super::{Ending, Tokens};

/// Real agents have taken up to a minute to start on a busy machine.
const START_LIMIT: Duration = Duration::from_secs(180);

const AFTER_DENIAL: &str = "Permission for that was denied. Do not ask for it again, and do not get the same \
                            effect another way. Do as much of the task as you can without it.";

/// What the agent sends of its own accord. Handlers only forward it, since they block the connection.
enum Incoming {
    Update(Box<SessionUpdate>),
    Permission(Box<RequestPermissionRequest>, Box<Responder<RequestPermissionResponse>>),
}

pub(super) async fn converse(process: &mut Supervised, session: &Session<'_>) -> Result<Ending> {
    let (stdin, stdout) =
        process.0.stdin.take().zip(process.0.stdout.take()).context("The agent has no pipes")?;
    let (updates, incoming) = mpsc::channel(64);
    let questions = updates.clone();
    let was_denied = AtomicBool::new(false);
    let connection = Client
        .v1()
        .on_receive_notification(
            async move |message: UntypedMessage, _| {
                // An update that this version of the protocol does not know is ignored.
                if let Ok(known) = serde_json::from_value::<SessionNotification>(message.params) {
                    updates.send(Incoming::Update(known.update.into())).await.ok();
                }
                Ok(())
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async move |request: RequestPermissionRequest, responder, _| {
                questions.send(Incoming::Permission(request.into(), Box::new(responder))).await.ok();
                Ok(())
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |_: UntypedMessage, responder: Responder, _| {
                responder.respond_with_error(Error::method_not_found())
            },
            on_receive_request!(),
        )
        .connect_with(
            ByteStreams::new(stdin.compat_write(), stdout.compat()),
            async |agent: ConnectionTo<Agent>| Ok(take_turn(&agent, session, &was_denied).await),
        );

    let (turn, hidden_error) = tokio::join!(connection, listen(incoming, session, &was_denied));
    Ok(judge(turn.unwrap_or_else(Turn::Failed), hidden_error, &session.job.launch))
}

async fn take_turn(agent: &ConnectionTo<Agent>, session: &Session<'_>, was_denied: &AtomicBool) -> Turn {
    let too_slow = |_| Err(Error::new(-32603, "it gave no answer in three minutes"));
    let id = match tokio::time::timeout(START_LIMIT, open(agent, session)).await.unwrap_or_else(too_slow) {
        Ok(id) => id,
        Err(error) => return Turn::NotStarted(error),
    };
    let mut text = session.job.prompt.as_str();
    loop {
        let prompt = vec![ContentBlock::Text(TextContent::new(text))];
        let response = match agent.send_request(PromptRequest::new(id.clone(), prompt)).block_task().await {
            Ok(response) => response,
            Err(error) => return Turn::Failed(error),
        };
        if let Some(usage) = &response.usage {
            count_tokens(usage, session);
        }
        // Codex takes a denial as an order to stop and wait for instructions.
        if response.stop_reason != StopReason::Cancelled || !was_denied.swap(false, Ordering::Relaxed) {
            return Turn::Ended(response.into());
        }
        session.say(LogEntry::new(EntryKind::Note, "Denied; the agent was told to go on without it")).await;
        text = AFTER_DENIAL;
    }
}

fn count_tokens(usage: &Usage, session: &Session<'_>) {
    let mut notes = session.notes();
    let tokens = notes.usage.tokens.get_or_insert(Tokens { input: 0, output: 0, total: 0 });
    tokens.input += usage.input_tokens;
    tokens.output += usage.output_tokens;
    tokens.total += usage.total_tokens;
}

async fn open(agent: &ConnectionTo<Agent>, session: &Session<'_>) -> Result<SessionId, Error> {
    let launch = &session.job.launch;
    agent.send_request(InitializeRequest::new(ProtocolVersion::V1)).block_task().await?;
    let opened = agent.send_request(NewSessionRequest::new(session.dir)).block_task().await?;
    let id = opened.session_id;

    // Several agents start in a mode in which a model, not the client, decides on permissions.
    if let Some(wanted) = launch.mode.as_deref() {
        let mut modes = opened.modes.into_iter().flat_map(|modes| modes.available_modes);
        if let Some(mode) = modes.find(|mode| &*mode.id.0 == wanted) {
            agent.send_request(SetSessionModeRequest::new(id.clone(), mode.id)).block_task().await?;
        } else {
            let warning = format!("The agent has no `{wanted}` mode, so it may act without asking");
            session.say(LogEntry::new(EntryKind::Note, warning)).await;
        }
    }
    if let Some(model) = launch.model.as_deref().filter(|_| !launch.model_in_command) {
        let mut options = opened.config_options.into_iter().flatten();
        let option = options.find(|option| option.category == Some(SessionConfigOptionCategory::Model));
        let option =
            option.ok_or_else(|| Error::new(-32602, "it offers no choice of model, so remove `model`"))?;
        let choice = SetSessionConfigOptionRequest::new(id.clone(), option.id, model);
        agent.send_request(choice).block_task().await.map_err(|mut error| {
            error.message = format!("it does not take the model `{model}` ({})", error.message);
            error
        })?;
    }
    Ok(id)
}

/// Runs until the connection closes. Returns an error that the agent flagged but that its reply will not show.
async fn listen(
    mut incoming: mpsc::Receiver<Incoming>,
    session: &Session<'_>,
    was_denied: &AtomicBool,
) -> Option<String> {
    let (mut calls, mut questions) = (tools::Calls::default(), FuturesUnordered::new());
    let (mut has_trouble, mut last_words) = (false, String::new());
    loop {
        let message = tokio::select! {
            message = incoming.recv() => message,
            Some(()) = questions.next() => continue,
        };
        match message {
            // Codex sends the error's text as its last piece of message.
            None => return has_trouble.then_some(last_words),
            Some(Incoming::Permission(request, responder)) => {
                let question = calls.question(request.tool_call.clone(), session.dir);
                questions.push(async move {
                    let is_allowed = session.ask(question).await;
                    was_denied.fetch_or(!is_allowed, Ordering::Relaxed);
                    responder.respond(RequestPermissionResponse::new(pick_option(&request, is_allowed))).ok();
                });
            }
            Some(Incoming::Update(update)) => {
                if let SessionUpdate::SessionInfoUpdate(info) = &*update {
                    let codex = info.meta.as_ref().and_then(|meta| meta.get("codex"));
                    has_trouble |= codex.is_some_and(|codex| codex.to_string().contains("\"systemError\""));
                }
                if let Some(entry) = transcribe(*update, &mut calls, session) {
                    if entry.kind == EntryKind::Message {
                        last_words.clone_from(&entry.text);
                    }
                    session.say(entry).await;
                }
            }
        }
    }
}

fn transcribe(update: SessionUpdate, calls: &mut tools::Calls, session: &Session<'_>) -> Option<LogEntry> {
    match update {
        SessionUpdate::AgentMessageChunk(chunk) => {
            Some(LogEntry::new(EntryKind::Message, tools::text(&chunk.content)?))
        }
        SessionUpdate::AgentThoughtChunk(chunk) => {
            Some(LogEntry::new(EntryKind::Thought, tools::text(&chunk.content)?))
        }
        SessionUpdate::ToolCall(call) => calls.entry(call.into(), session.dir),
        SessionUpdate::ToolCallUpdate(update) => calls.entry(update, session.dir),
        SessionUpdate::UsageUpdate(usage) => {
            session.notes().usage.cost_usd = Some(usage.cost.filter(|cost| cost.currency == "USD")?.amount);
            None
        }
        _ => None,
    }
}

/// By kind, because ids and order differ between agents. "Always" would outlive the decision, so it is not granted.
fn pick_option(request: &RequestPermissionRequest, is_allowed: bool) -> RequestPermissionOutcome {
    let kind = if is_allowed { PermissionOptionKind::AllowOnce } else { PermissionOptionKind::RejectOnce };
    match request.options.iter().find(|option| option.kind == kind) {
        Some(option) => {
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()))
        }
        None => RequestPermissionOutcome::Cancelled,
    }
}
