//! The open conversation, shared by the chat, the checklist and the summary.

use api::{Conversation, Error, ErrorCode, SpecEdit, SpecField, Submitted, Turn};
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::drafts::{Drafts, MessageDraft};
use crate::load::Loaded;
use crate::server_fns::{self, ApiError, ApiResult};
use crate::widgets::Command;

#[derive(Clone, Copy)]
pub(super) struct Session {
    pub conversation: Memo<Conversation>,
    pub loaded: Loaded<Conversation>,
    /// The edits of fields that the server has not confirmed yet.
    unsaved: StoredValue<Vec<SpecEdit>>,
    pub edits: Command,
    drafts: Drafts,
    /// The message that is being typed, and the request that waits for its answer.
    pub message: MessageDraft,
    pub chat: Command,
}

impl Session {
    pub fn new(conversation: Memo<Conversation>, loaded: Loaded<Conversation>) -> Self {
        let message = MessageDraft::new("message to the Planner");
        let (edits, chat) = (Command::new(), Command::new());
        Self {
            conversation,
            loaded,
            unsaved: StoredValue::new(Vec::new()),
            edits,
            drafts: Drafts::current(),
            message,
            chat,
        }
    }

    pub fn id(self) -> String {
        self.conversation.read_untracked().session_id.clone()
    }

    /// The key of the field's draft.
    pub fn key(self, field: SpecField) -> String {
        format!("{field} of {}", self.id())
    }

    /// Why the spec cannot be submitted now, although it is ready.
    pub fn reason_to_wait(self) -> Option<&'static str> {
        if self.chat.is_busy.get() {
            return Some("The Planner is answering, and may change the spec. Submit once it has.");
        }
        (!self.message.is_blank())
            .then_some("Your message is not sent yet. Send it or clear it, and then submit.")
    }

    /// Saves what is typed in a field. Until the server has it, no reply can replace it.
    pub fn edit(self, field: SpecField) {
        // Removing a focused field blurs it, after the session is gone.
        if self.unsaved.is_disposed() {
            return;
        }
        let typed = self.drafts.get(&self.key(field)).map(|text| SpecEdit::typed(field, &text));
        let Some(fields) = typed.filter(|fields| !self.unsaved.read_value().contains(fields)) else { return };
        let request = self.drafts.drop_after(
            vec![self.key(field)],
            server_fns::planner_turn(self.id(), Turn { fields: Some(fields.clone()), ..Turn::default() }),
        );
        self.unsaved.update_value(|edits| edits.push(fields));
        spawn_local(async move {
            let response = request.await;
            if self.unsaved.try_update_value(|edits| edits.remove(0)).is_some() {
                let saved = response.map(|conversation| self.show(conversation));
                self.edits.error.set(saved.err().map(|error| error.0));
            }
        });
    }

    /// The answers to an edit and to a message can overtake each other, so the latest state is fetched as well.
    pub fn show(self, conversation: Conversation) {
        self.loaded.value.set(Some(conversation));
        self.loaded.reload();
    }

    /// Submits the spec as it is on the screen now. The server refuses if someone else has changed it.
    pub fn submit(self) -> impl Future<Output = ApiResult<Submitted>> {
        // An earlier attempt to save a field may have failed.
        SpecField::ALL.iter().for_each(|&field| self.edit(field));
        let Conversation { session_id, task_spec: mut shown, version, minimal, .. } =
            self.conversation.get_untracked();
        self.unsaved.get_value().into_iter().for_each(|edit| shown.apply(edit));
        self.after_edits(async move {
            let is_unsaved = |field: &&SpecField| {
                !self.unsaved.is_disposed() && self.drafts.get(&self.key(**field)).is_some()
            };
            if let Some(field) = untrack(|| SpecField::ALL.iter().find(is_unsaved)) {
                let detail =
                    format!("“{}” is not saved, so nothing was submitted. Submit again.", field.label());
                return Err(ApiError(Error::refused(detail)));
            }
            let saved = self.conversation.try_get_untracked().filter(|saved| saved.task_spec == shown);
            let version = saved.map_or(version, |saved| saved.version);
            let outcome = server_fns::submit_conversation(session_id, minimal, Some(version)).await;
            if outcome.as_ref().is_err_and(|error| error.0.code == ErrorCode::SpecChanged) {
                self.loaded.reload();
            }
            outcome
        })
    }

    /// Delays `request` until edits are saved. Clicking a button blurs a field, whose edit must arrive first.
    pub async fn after_edits<T>(self, request: impl Future<Output = T>) -> T {
        while self.unsaved.try_get_value().is_some_and(|edits| !edits.is_empty()) {
            TimeoutFuture::new(20).await;
        }
        request.await
    }
}
