//! Takes in what the agent sends, in the order in which it was sent.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use agent_client_protocol::v1::Responder;
use agent_client_protocol::v1::schema::{
    PermissionOptionKind, Plan, PlanEntryStatus, PromptResponse, RequestPermissionOutcome,
    RequestPermissionRequest, RequestPermissionResponse, SelectedPermissionOutcome, SessionUpdate,
    StopReason,
};
use domain::agents::Quirk;
use domain::api::{EntryKind, LogEntry};
use domain::checklist::ItemStatus;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use serde_json::{Map, Value};
use tokio::sync::{SetOnce, mpsc, oneshot};

use super::retries::Retries;
use super::tools;
use crate::executor::session::Session;
use crate::executor::{AgentEvent, Tokens};

const AFTER_DENIAL: &str = "Permission for that was denied. Do not ask for it again, and do not get the same \
                            effect another way. Do as much of the task as you can without it.";

/// Copilot says this itself after a denial.
const CANCELLED: &str = "Info: Operation cancelled by user";

/// The connection's handlers only forward these, since they block it.
pub(super) enum Incoming {
    Update(Box<SessionUpdate>),
    Permission(Box<RequestPermissionRequest>, Box<Responder<RequestPermissionResponse>>),
    OnSubscription,
    /// What a loaded session had used before.
    UsedBefore(Tokens),
    /// The session is open, and the first prompt is about to be sent.
    Opened,
    /// Takes the next prompt, if there is to be one.
    TurnEnded(Box<PromptResponse>, oneshot::Sender<String>),
}

struct Listener<'a> {
    session: &'a Session<'a>,
    calls: tools::Calls,
    has_trouble: bool,
    last_words: String,
    /// For an agent that sums its turns: the sum so far.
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
        calls: tools::Calls::default(),
        has_trouble: false,
        last_words: String::new(),
        counted: Tokens::default(),
    };
    // In this turn, and as the last thing that happened.
    let (was_denied, ended_on_denial) = (&AtomicBool::new(false), &AtomicBool::new(false));
    let mut questions = FuturesUnordered::new();
    let mut retries = Retries::default();
    let is_watched = session.terms.launch.preset().is_some_and(|preset| preset.retry_log.is_some());
    let mut watch = tokio::time::interval(Duration::from_secs(1));
    loop {
        let message = tokio::select! {
            message = incoming.recv() => message,
            Some(()) = questions.next() => continue,
            _ = watch.tick(), if is_watched => {
                let is_busy = !(questions.is_empty() && listener.calls.is_empty());
                retries.check(session, is_busy).map(|words| stalled.set(words));
                continue;
            }
        };
        match message {
            // Codex sends the error's text as its last piece of message.
            None => return listener.has_trouble.then_some(listener.last_words),
            Some(Incoming::OnSubscription) => session.notes().usage.is_list_price = true,
            Some(Incoming::UsedBefore(tokens)) => listener.counted = tokens,
            Some(Incoming::Opened) => retries.begin(session),
            Some(Incoming::Update(update)) => {
                if goes_on(&update) || matches!(*update, SessionUpdate::AgentThoughtChunk(_)) {
                    retries.model_answered();
                }
                ended_on_denial.fetch_and(!goes_on(&update), Ordering::Relaxed);
                listener.take(*update).await;
            }
            Some(Incoming::Permission(request, responder)) => {
                let question = listener.calls.question(request.tool_call.clone(), &session.room.dir);
                questions.push(async move {
                    let is_allowed = session.ask(question).await;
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
        let launch = self.session.terms.launch;
        if let Some(usage) = &response.usage {
            let (input, output, total) = (usage.input_tokens, usage.output_tokens, usage.total_tokens);
            let mut tokens = Tokens { input, output, total };
            if launch.has(Quirk::SumsTokens) {
                tokens = tokens.beyond(std::mem::replace(&mut self.counted, tokens));
            }
            self.session.notes().usage.add(tokens);
        }
        self.has_trouble |= launch.has(Quirk::EndsTurnOnError) && self.last_words.starts_with("Error: ");
        match response.stop_reason {
            // Codex, opencode and Qwen take a denial as an order to stop and wait for instructions.
            StopReason::Cancelled | StopReason::EndTurn if stopped_by_denial && !self.has_trouble => {
                let note = "Denied; the agent was told to go on without it";
                self.session.say(LogEntry::new(EntryKind::Note, note)).await;
                Some(AFTER_DENIAL.to_owned())
            }
            StopReason::EndTurn if !self.has_trouble => {
                let prompt = self.session.next_turn().await?;
                self.session.spend(|_| ()).await;
                Some(prompt)
            }
            _ => None,
        }
    }

    async fn take(&mut self, update: SessionUpdate) {
        let Self { session, calls, .. } = self;
        let words = |kind, text: Option<&str>| Some(LogEntry::new(kind, text.filter(|it| !it.is_empty())?));
        let entry = match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                if let Some(tokens) = chunk.meta.as_ref().and_then(tokens_of_call) {
                    session.spend(|usage| usage.add(tokens)).await;
                }
                words(EntryKind::Message, tools::text(&chunk.content))
            }
            SessionUpdate::AgentThoughtChunk(chunk) => words(EntryKind::Thought, tools::text(&chunk.content)),
            SessionUpdate::ToolCall(call) => calls.entry(call.into(), &session.room.dir),
            SessionUpdate::ToolCallUpdate(update) => calls.entry(update, &session.room.dir),
            SessionUpdate::Plan(plan) => {
                return session.tell(AgentEvent::Planned(to_dos(plan, session))).await;
            }
            SessionUpdate::UsageUpdate(update) => {
                let cost = update.cost.filter(|cost| cost.currency == "USD").map(|cost| cost.amount);
                // An agent that reports less than the session had cost has started to count afresh.
                let earlier = session.notes().earlier_cost_usd;
                let cost = cost.map(|whole| if whole < earlier { whole } else { whole - earlier });
                let spent = session.spend(|usage| {
                    (usage.cost_usd, usage.context_tokens) = (cost.or(usage.cost_usd), update.used);
                });
                return spent.await;
            }
            SessionUpdate::SessionInfoUpdate(info) => {
                let codex = info.meta.as_ref().and_then(|meta| meta.get("codex"));
                self.has_trouble |= codex.is_some_and(|codex| codex.to_string().contains("\"systemError\""));
                None
            }
            _ => None,
        };
        let Some(entry) = entry else { return };
        if entry.kind == EntryKind::Message {
            self.last_words = self.session.room.mask.whole(&entry.text);
        }
        self.session.say(entry).await;
    }
}

/// The agent's model has had its say since, so it was not stopped by a denial.
fn goes_on(update: &SessionUpdate) -> bool {
    match update {
        SessionUpdate::AgentMessageChunk(chunk) => {
            tools::text(&chunk.content).is_some_and(|it| !it.is_empty() && it != CANCELLED)
        }
        update => matches!(update, SessionUpdate::ToolCall(_)),
    }
}

/// Vibe tells this beside a `usage_update` while it replays a session.
pub(super) fn tokens_so_far(meta: &Value) -> Option<Tokens> {
    let count = |name| meta.get(name)?.as_u64();
    Some(Tokens {
        input: count("promptTokens")?,
        output: count("completionTokens")?,
        total: count("totalTokens")?,
    })
}

/// Qwen reports each call to its model beside a message, and nothing at the end of the turn.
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
    entries.map(|entry| (session.room.mask.whole(&entry.content), status(entry.status))).collect()
}

/// By kind, because ids and order differ between agents. The agent's own "always" is never granted, since
/// the engine could not take it back.
fn pick_option(request: &RequestPermissionRequest, is_allowed: bool) -> RequestPermissionOutcome {
    let kind = if is_allowed { PermissionOptionKind::AllowOnce } else { PermissionOptionKind::RejectOnce };
    match request.options.iter().find(|option| option.kind == kind) {
        Some(option) => {
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()))
        }
        None => RequestPermissionOutcome::Cancelled,
    }
}
