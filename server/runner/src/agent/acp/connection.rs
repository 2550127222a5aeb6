//! The connection to one agent process: routes its messages to the listener, and sends it a prompt for each turn.

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use agent_client_protocol::v1::schema::{
    ContentBlock, ImageContent, PromptRequest, RequestPermissionRequest, SessionNotification, TextContent,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{
    Agent, ByteStreams, Client, Error, UntypedMessage, on_receive_notification, on_receive_request,
};
use anyhow::{Context, Result};
use api::{EntryKind, LogEntry};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{SetOnce, mpsc, oneshot};
use tokio_util::compat::{TokioAsyncReadCompatExt, TokioAsyncWriteCompatExt};
use tokio_util::sync::CancellationToken;

use super::ending::{self, Turn, ending_of};
use super::listener::{self, Incoming, listen};
use super::opening;
use crate::agent::attachments;
use crate::agent::session::Session;
use crate::job::Ending;

/// Real agents have taken up to a minute to start on a busy machine.
const START_SECONDS: u32 = 180;

pub(crate) async fn run(session: &Session<'_>, stop: &CancellationToken) -> Result<Ending> {
    let mut command = session.command(session.input.prompt)?;
    command.stdin(Stdio::piped());
    let mut process = session.start(command).await?;
    let pipes = process.0.stdin.take().zip(process.0.stdout.take()).context("The agent has no pipes")?;
    let stderr = process.0.stderr.take();
    let work = async {
        let ending = stop.run_until_cancelled(connect(pipes, session)).await;
        process.end().await?;
        Ok(ending.filter(|_| !stop.is_cancelled()).unwrap_or(Ending::Stopped))
    };
    let (ending, ()) = tokio::join!(work, session.forward_output(stderr));
    session.end_stream().await;
    ending
}

async fn connect((stdin, stdout): (ChildStdin, ChildStdout), session: &Session<'_>) -> Ending {
    let (updates, incoming) = mpsc::channel(64);
    let (permission_requests, turn_events) = (updates.clone(), updates.clone());
    let is_replaying = Arc::new(AtomicBool::new(false));
    let is_history = is_replaying.clone();
    let connection = Client
        .v1()
        .on_receive_notification(
            async move |message: UntypedMessage, _| {
                // Claude and Codex report how they are signed in.
                if message.method == "_auth/status_update"
                    && message.params["authStatus"]["kind"] == "account"
                {
                    updates.send(Incoming::OnSubscription).await.ok();
                }
                if is_history.load(Ordering::Relaxed) {
                    if let Some(tokens) = listener::tokens_so_far(&message.params["update"]["_meta"]) {
                        updates.send(Incoming::UsedBefore(tokens)).await.ok();
                    }
                    return Ok(());
                }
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
                permission_requests
                    .send(Incoming::Permission(request.into(), Box::new(responder)))
                    .await
                    .ok();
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
            async move |agent: ConnectionTo<Agent>| {
                Ok(take_turns(&agent, session, &is_replaying, turn_events).await)
            },
        );

    let stalled = SetOnce::new();
    let turn = async {
        tokio::select! {
            turn = connection => turn.unwrap_or_else(Turn::Failed),
            message = stalled.wait() => Turn::Stalled(String::clone(message)),
        }
    };
    let (turn, hidden_error) = tokio::join!(turn, listen(incoming, session, &stalled));
    if let Turn::Failed(Error { data: Some(data), .. }) = &turn {
        listener::note_usage_limit(session, data);
    }
    let message = match &turn {
        Turn::NotStarted(error) | Turn::Failed(error) => ending::cause(error),
        Turn::Stalled(message) => message.clone(),
        Turn::Ended(_) => String::new(),
    };
    let mut ending = ending_of(turn, hidden_error, session.input.launch);
    match &mut ending {
        // This ending has no field for its cause, so the cause goes into the transcript.
        Ending::TryLater(_) if !message.is_empty() => {
            session.log(LogEntry::new(EntryKind::Note, message)).await
        }
        Ending::Failed(failure) | Ending::OutOfCredit(failure) => {
            failure.detail = session.environment.mask.whole(&failure.detail);
            failure.evidence =
                failure.evidence.as_ref().map(|message| session.environment.mask.whole(message));
        }
        _ => {}
    }
    ending
}

async fn take_turns(
    agent: &ConnectionTo<Agent>,
    session: &Session<'_>,
    is_replaying: &AtomicBool,
    turn_events: mpsc::Sender<Incoming>,
) -> Turn {
    let too_slow = || Err(Error::new(-32603, "it gave no answer in three minutes"));
    let opened = crate::clock::within(START_SECONDS, opening::open(agent, session, is_replaying));
    let (id, takes_images) = match opened.await.unwrap_or_else(too_slow) {
        Ok(opened) => opened,
        Err(error) => return Turn::NotStarted(error),
    };
    turn_events.send(Incoming::Opened).await.ok();
    let mut text = session.input.prompt.to_owned();
    let mut pictures =
        session.input.run.filter(|_| takes_images).map(attachments::pictures).unwrap_or_default();
    loop {
        let mut prompt = vec![ContentBlock::Text(TextContent::new(text))];
        prompt.extend(
            pictures
                .drain(..)
                .map(|(data, media_type)| ContentBlock::Image(ImageContent::new(data, media_type))),
        );
        let response = match agent.send_request(PromptRequest::new(id.clone(), prompt)).block_task().await {
            Ok(response) => Box::new(response),
            Err(error) => return Turn::Failed(error),
        };
        let (next, next_prompt) = oneshot::channel();
        turn_events.send(Incoming::TurnEnded(response.clone(), next)).await.ok();
        let Ok(more) = next_prompt.await else { return Turn::Ended(response) };
        text = more;
    }
}
