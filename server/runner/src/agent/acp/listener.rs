//! Handles the agent's messages, in the order in which it sent them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use agent_client_protocol::v1::Responder;
use agent_client_protocol::v1::schema::{
    PermissionOptionKind, Plan, PlanEntryStatus, PromptResponse, RequestPermissionOutcome,
    RequestPermissionRequest, RequestPermissionResponse, SelectedPermissionOutcome, SessionUpdate,
    StopReason,
};
use api::checklist::ItemStatus;
use api::{EntryKind, LogEntry};
use domain::agents::Quirk;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use serde_json::{Map, Value};
use tokio::sync::{SetOnce, mpsc, oneshot};

use super::retries::RetryWatcher;
use super::tools;
use crate::agent::session::Session;
use crate::job::{AgentEvent, Tokens};

const PROMPT_AFTER_DENIAL: &str = "Permission for that was denied. Do not ask for it again, and do not get the same \
                            effect another way. Do as much of the task as you can without it.";

/// Copilot says this itself after a denial.
const COPILOT_CANCELLED: &str = "Info: Operation cancelled by user";

/// The connection's handlers only forward these, since the connection reads nothing while a handler runs.
pub(super) enum Incoming {
    Update(Box<SessionUpdate>),
    Permission(Box<RequestPermissionRequest>, Box<Responder<RequestPermissionResponse>>),
    OnSubscription,
    /// The tokens that a resumed session had already used.
    UsedBefore(Tokens),
    /// The session is open, and the first prompt is about to be sent.
    Opened,
    /// Send the next prompt here, or drop the sender to end the session.
    TurnEnded(Box<PromptResponse>, oneshot::Sender<String>),
}

struct Listener<'a> {
    session: &'a Session<'a>,
    calls: tools::ToolCalls,
    has_model_error: bool,
    last_message: String,
    /// For an agent that reports a running total of tokens: the last total.
    counted: Tokens,
}

/// Runs until the connection closes. Returns an error that the agent flagged but that its reply will not show.
/// Sets `stalled` if the agent only keeps calling a model that fails.
pub(super) async fn listen(
    mut incoming: mpsc::Receiver<Incoming>,
    session: &Session<'_>,
    stalled: &SetOnce<String>,
) -> Option<String> {
    let mut listener = Listener {
        session,
        calls: tools::ToolCalls::default(),
        has_model_error: false,
        last_message: String::new(),
        counted: Tokens::default(),
    };
    // Whether a request was denied in this turn, and whether that was the last thing to happen.
    let (was_denied, ended_on_denial) = (&AtomicBool::new(false), &AtomicBool::new(false));
    let mut permission_requests = FuturesUnordered::new();
    let mut retries = RetryWatcher::default();
    let checks_retries = session.input.launch.preset().is_some_and(|preset| preset.retry_log.is_some());
    let mut retry_check = tokio::time::interval(Duration::from_secs(1));
    loop {
        let message = tokio::select! {
            message = incoming.recv() => message,
            Some(()) = permission_requests.next() => continue,
            _ = retry_check.tick(), if checks_retries => {
                let is_busy = !(permission_requests.is_empty() && listener.calls.is_empty());
                retries.check(session, is_busy).map(|error| stalled.set(error));
                continue;
            }
        };
        match message {
            // Codex sends the error's text as its last piece of message.
            None => return listener.has_model_error.then_some(listener.last_message),
            Some(Incoming::OnSubscription) => session.state().usage.is_list_price = true,
            Some(Incoming::UsedBefore(tokens)) => listener.counted = tokens,
            Some(Incoming::Opened) => retries.begin(session),
            Some(Incoming::Update(update)) => {
                if is_model_output(&update) || matches!(*update, SessionUpdate::AgentThoughtChunk(_)) {
                    retries.model_answered();
                }
                ended_on_denial.fetch_and(!is_model_output(&update), Ordering::Relaxed);
                listener.handle_update(*update).await;
            }
            Some(Incoming::Permission(request, responder)) => {
                let permission_request =
                    listener.calls.permission_request(request.tool_call.clone(), &session.environment.dir);
                permission_requests.push(async move {
                    let is_allowed = session.ask_permission(permission_request).await;
                    was_denied.fetch_or(!is_allowed, Ordering::Relaxed);
                    ended_on_denial.store(!is_allowed, Ordering::Relaxed);
                    responder.respond(RequestPermissionResponse::new(pick_option(&request, is_allowed))).ok();
                });
            }
            Some(Incoming::TurnEnded(response, next)) => {
                retries.model_answered();
                let [in_turn, last] =
                    [was_denied, ended_on_denial].map(|it| it.swap(false, Ordering::Relaxed));
                let stopped_by_denial = last || (in_turn && response.stop_reason == StopReason::Cancelled);
                let prompt = listener.after_turn(&response, stopped_by_denial).await;
                prompt.map(|prompt| next.send(prompt));
            }
        }
    }
}

impl Listener<'_> {
    async fn after_turn(&mut self, response: &PromptResponse, stopped_by_denial: bool) -> Option<String> {
        let launch = self.session.input.launch;
        if let Some(usage) = &response.usage {
            let (input, output, total) = (usage.input_tokens, usage.output_tokens, usage.total_tokens);
            let mut tokens = Tokens { input, output, total };
            if launch.has(Quirk::SumsTokens) {
                tokens = tokens.beyond(std::mem::replace(&mut self.counted, tokens));
            }
            self.session.state().usage.add(tokens);
        }
        self.has_model_error |=
            launch.has(Quirk::EndsTurnOnError) && self.last_message.starts_with("Error: ");
        match response.stop_reason {
            // Codex, opencode and Qwen take a denial as an order to stop and wait for instructions.
            StopReason::Cancelled | StopReason::EndTurn if stopped_by_denial && !self.has_model_error => {
                let note = "Denied; the agent was told to go on without it";
                self.session.log(LogEntry::new(EntryKind::Note, note)).await;
                Some(PROMPT_AFTER_DENIAL.to_owned())
            }
            StopReason::EndTurn if !self.has_model_error => {
                let prompt = self.session.next_prompt().await?;
                self.session.update_usage(|_| ()).await;
                Some(prompt)
            }
            _ => None,
        }
    }

    async fn handle_update(&mut self, update: SessionUpdate) {
        let Self { session, calls, .. } = self;
        let text_entry =
            |kind, text: Option<&str>| Some(LogEntry::new(kind, text.filter(|it| !it.is_empty())?));
        let entry = match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                if let Some(tokens) = chunk.meta.as_ref().and_then(tokens_of_call) {
                    session.update_usage(|usage| usage.add(tokens)).await;
                }
                text_entry(EntryKind::Message, tools::text(&chunk.content))
            }
            SessionUpdate::AgentThoughtChunk(chunk) => {
                text_entry(EntryKind::Thought, tools::text(&chunk.content))
            }
            SessionUpdate::ToolCall(call) => calls.entry(call.into(), &session.environment.dir),
            SessionUpdate::ToolCallUpdate(update) => calls.entry(update, &session.environment.dir),
            SessionUpdate::Plan(plan) => {
                return session.send(AgentEvent::Planned(to_dos(plan, session))).await;
            }
            SessionUpdate::UsageUpdate(update) => {
                let limit = update.meta.as_ref().and_then(|meta| meta.get("_claude/rateLimit"));
                limit.into_iter().for_each(|limit| note_usage_limit(session, limit));
                let cost = update.cost.filter(|cost| cost.currency == "USD").map(|cost| cost.amount);
                // A cost below the session's earlier cost means that the agent has restarted its count.
                let earlier = session.state().earlier_cost_usd;
                let cost = cost.map(|whole| if whole < earlier { whole } else { whole - earlier });
                let spent = session.update_usage(|usage| {
                    (usage.cost_usd, usage.context_tokens) = (cost.or(usage.cost_usd), update.used);
                });
                return spent.await;
            }
            SessionUpdate::SessionInfoUpdate(info) => {
                let codex = info.meta.as_ref().and_then(|meta| meta.get("codex"));
                self.has_model_error |=
                    codex.is_some_and(|codex| codex.to_string().contains("\"systemError\""));
                None
            }
            _ => None,
        };
        let Some(entry) = entry else { return };
        if entry.kind == EntryKind::Message {
            self.last_message = self.session.environment.mask.whole(&entry.text);
        }
        self.session.log(entry).await;
    }
}

/// Whether the update shows that the model kept working, and so was not stopped by a denial.
fn is_model_output(update: &SessionUpdate) -> bool {
    match update {
        SessionUpdate::AgentMessageChunk(chunk) => {
            tools::text(&chunk.content).is_some_and(|it| !it.is_empty() && it != COPILOT_CANCELLED)
        }
        update => matches!(update, SessionUpdate::ToolCall(_)),
    }
}

/// Claude reports each window of its limits with a `status`, and the second at which it `resetsAt`.
pub(super) fn note_usage_limit(session: &Session<'_>, limit: &Value) {
    if let Some(seconds) = limit["resetsAt"].as_f64() {
        let is_reached = limit["status"].as_str().is_none_or(|status| status == "rejected");
        session.state().usage.resets_at = is_reached.then_some((seconds * 1000.0) as api::Timestamp);
    }
}

/// Vibe sends this with a `usage_update` while it replays a session.
pub(super) fn tokens_so_far(meta: &Value) -> Option<Tokens> {
    let count = |name| meta.get(name)?.as_u64();
    Some(Tokens {
        input: count("promptTokens")?,
        output: count("completionTokens")?,
        total: count("totalTokens")?,
    })
}

/// Qwen reports the tokens of each model call with a message, and nothing at the end of the turn.
fn tokens_of_call(meta: &Map<String, Value>) -> Option<Tokens> {
    let count = |name| meta.get("usage")?.get(name)?.as_u64();
    Some(Tokens {
        input: count("inputTokens")?,
        output: count("outputTokens")?,
        total: count("totalTokens")?,
    })
}

fn to_dos(plan: Plan, session: &Session<'_>) -> Vec<(String, ItemStatus)> {
    let status = |status| match status {
        PlanEntryStatus::Completed => ItemStatus::Completed,
        PlanEntryStatus::InProgress => ItemStatus::InProgress,
        _ => ItemStatus::Pending,
    };
    let entries = plan.entries.into_iter();
    entries.map(|entry| (session.environment.mask.whole(&entry.content), status(entry.status))).collect()
}

/// Picks by kind, because ids and order differ between agents. "Always" is never picked, since the engine could
/// not revoke it.
fn pick_option(request: &RequestPermissionRequest, is_allowed: bool) -> RequestPermissionOutcome {
    let kind = if is_allowed { PermissionOptionKind::AllowOnce } else { PermissionOptionKind::RejectOnce };
    match request.options.iter().find(|option| option.kind == kind) {
        Some(option) => {
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()))
        }
        None => RequestPermissionOutcome::Cancelled,
    }
}
