//! One prompt turn with an agent over the Agent Client Protocol. The protocol's crate stays in this module.

mod tools;

use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    ContentBlock, InitializeRequest, NewSessionRequest, PermissionOptionKind, PromptRequest, PromptResponse,
    RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse, SelectedPermissionOutcome,
    SessionConfigOptionCategory, SessionId, SessionNotification, SessionUpdate,
    SetSessionConfigOptionRequest, SetSessionModeRequest, StopReason, TextContent,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{
    Agent, ByteStreams, Client, Error, UntypedMessage, on_receive_notification, on_receive_request,
};
use anyhow::{Context, Result};
use domain::agents::Launch;
use domain::api::{EntryKind, LogEntry};
use domain::{Failure, FailureCode};
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::compat::{TokioAsyncReadCompatExt, TokioAsyncWriteCompatExt};

use super::process::Supervised;
use super::session::Session;
use super::{Ending, Tokens};

/// Real agents have taken up to a minute to start on a busy machine.
const START_LIMIT: Duration = Duration::from_secs(180);

/// What the agent sends of its own accord. Handlers only forward it, since they block the connection.
enum Incoming {
    Update(Box<SessionUpdate>),
    Permission(Box<RequestPermissionRequest>, Responder<RequestPermissionResponse>),
}

enum Turn {
    NotStarted(Error),
    Failed(Error),
    Ended(Box<PromptResponse>),
}

pub(super) async fn converse(process: &mut Supervised, session: &Session<'_>) -> Result<Ending> {
    let (stdin, stdout) =
        process.0.stdin.take().zip(process.0.stdout.take()).context("The agent has no pipes")?;
    let (updates, incoming) = mpsc::channel(64);
    let questions = updates.clone();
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
                questions.send(Incoming::Permission(request.into(), responder)).await.ok();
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
            async |agent: ConnectionTo<Agent>| Ok(take_turn(&agent, session).await),
        );

    let (turn, trouble) = tokio::join!(connection, listen(incoming, session));
    Ok(judge(turn.unwrap_or_else(Turn::Failed), trouble, session))
}

async fn take_turn(agent: &ConnectionTo<Agent>, session: &Session<'_>) -> Turn {
    let too_slow = |_| Err(Error::new(-32603, "it gave no answer in three minutes"));
    match tokio::time::timeout(START_LIMIT, open(agent, session)).await.unwrap_or_else(too_slow) {
        Ok(id) => {
            let prompt = vec![ContentBlock::Text(TextContent::new(session.job.prompt.clone()))];
            let response = agent.send_request(PromptRequest::new(id, prompt)).block_task().await;
            response.map(Box::new).map_or_else(Turn::Failed, Turn::Ended)
        }
        Err(error) => Turn::NotStarted(error),
    }
}

async fn open(agent: &ConnectionTo<Agent>, session: &Session<'_>) -> Result<SessionId, Error> {
    let launch = &session.job.launch;
    agent.send_request(InitializeRequest::new(ProtocolVersion::V1)).block_task().await?;
    let opened = agent.send_request(NewSessionRequest::new(session.dir)).block_task().await?;
    let id = opened.session_id;

    // Several agents start in a mode in which a model, not the client, decides on permissions.
    let mut modes = opened.modes.into_iter().flat_map(|modes| modes.available_modes);
    if let Some(mode) = modes.find(|mode| Some(&*mode.id.0) == launch.mode.as_deref()) {
        agent.send_request(SetSessionModeRequest::new(id.clone(), mode.id)).block_task().await?;
    }
    if let Some(model) = launch.model.as_deref().filter(|_| !launch.model_in_command) {
        let mut options = opened.config_options.into_iter().flatten();
        let option = options.find(|option| option.category == Some(SessionConfigOptionCategory::Model));
        let option =
            option.ok_or_else(|| Error::new(-32602, "it offers no choice of model, so remove `model`"))?;
        agent
            .send_request(SetSessionConfigOptionRequest::new(id.clone(), option.id, model))
            .block_task()
            .await?;
    }
    Ok(id)
}

/// Runs until the connection closes. Returns whether the agent flagged an error that its reply will not show.
async fn listen(mut incoming: mpsc::Receiver<Incoming>, session: &Session<'_>) -> bool {
    let (mut calls, mut questions, mut has_trouble) =
        (tools::Calls::default(), FuturesUnordered::new(), false);
    loop {
        let message = tokio::select! {
            message = incoming.recv() => message,
            Some(()) = questions.next() => continue,
        };
        match message {
            None => return has_trouble,
            Some(Incoming::Permission(request, responder)) => {
                let question = calls.question(request.tool_call.clone(), session.dir);
                questions.push(async move {
                    let outcome = pick_option(&request, session.ask(question).await);
                    responder.respond(RequestPermissionResponse::new(outcome)).ok();
                });
            }
            Some(Incoming::Update(update)) => {
                if let SessionUpdate::SessionInfoUpdate(info) = &*update {
                    let codex = info.meta.as_ref().and_then(|meta| meta.get("codex"));
                    has_trouble |= codex.is_some_and(|codex| codex.to_string().contains("\"systemError\""));
                }
                if let Some(entry) = transcribe(*update, &mut calls, session) {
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
        SessionUpdate::ToolCall(call) => Some(calls.entry(call.into())),
        SessionUpdate::ToolCallUpdate(update) => Some(calls.entry(update)),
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

fn judge(turn: Turn, has_trouble: bool, session: &Session<'_>) -> Ending {
    let launch = &session.job.launch;
    let failed = |code, detail: String| Ending::Failed(Failure::new(code, detail));
    let response = match turn {
        Turn::Ended(response) => response,
        Turn::NotStarted(error) | Turn::Failed(error) if is_rate_limit(&error) => return Ending::RateLimited,
        Turn::NotStarted(error) | Turn::Failed(error) if matches!(error.code.into(), -32000 | 401) => {
            return failed(FailureCode::AgentUnavailable, signed_out(launch));
        }
        Turn::NotStarted(error) => {
            let detail = format!(
                "The agent {} did not start: {}. Mend that, then retry.",
                launch.profile,
                cause(&error)
            );
            return failed(FailureCode::AgentUnavailable, detail);
        }
        Turn::Failed(error) => {
            return failed(FailureCode::AgentFailed, format!("The agent failed: {}.", cause(&error)));
        }
    };
    session.notes().usage.tokens = response.usage.as_ref().map(|usage| Tokens {
        input: usage.input_tokens,
        output: usage.output_tokens,
        total: usage.total_tokens,
    });
    let why = match response.stop_reason {
        // Codex ends a rate-limited turn as if it were done.
        StopReason::EndTurn if has_trouble && response.usage.is_none() => return Ending::RateLimited,
        StopReason::EndTurn if has_trouble => "its model failed part of the way through",
        StopReason::EndTurn => return Ending::Finished,
        StopReason::MaxTokens | StopReason::MaxTurnRequests => "it reached its limit for one turn",
        StopReason::Refusal => "its model refused the task",
        _ => "it gave up its turn",
    };
    failed(FailureCode::AgentFailed, format!("The agent stopped early: {why}."))
}

fn is_rate_limit(error: &Error) -> bool {
    i32::from(error.code) == 429 || error.data.as_ref().is_some_and(|data| data["errorKind"] == "rate_limit")
}

fn signed_out(launch: &Launch) -> String {
    let how = launch.preset().map(|preset| format!(" with `{}`", preset.sign_in)).unwrap_or_default();
    format!(
        "The agent {} is signed out. Sign in{how}, or list its API key under passEnv, then retry.",
        launch.profile
    )
}

fn cause(error: &Error) -> String {
    let words = |data: &Value| {
        [data, &data["message"], &data["details"]].iter().find_map(|v| v.as_str()).map(str::to_owned)
    };
    let detail = error.data.as_ref().and_then(words).map(|detail| format!(" ({detail})")).unwrap_or_default();
    format!("{}{detail}", error.message.trim_end_matches('.'))
}
