//! The open conversation, shared by the chat, the checklist and the summary.

use api::{Conversation, SpecEdit, Turn};
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::load::Loaded;
use crate::server_fns;
use crate::widgets::Command;

#[derive(Clone, Copy)]
pub(super) struct Session {
    pub conversation: Memo<Conversation>,
    pub loaded: Loaded<Conversation>,
    /// How many edits of fields the server has not confirmed yet.
    unsaved: StoredValue<u32>,
    pub edits: Command,
}

impl Session {
    pub fn new(conversation: Memo<Conversation>, loaded: Loaded<Conversation>) -> Self {
        Self { conversation, loaded, unsaved: StoredValue::new(0), edits: Command::new() }
    }

    pub fn id(self) -> String {
        self.conversation.read_untracked().session_id.clone()
    }

    pub fn edit(self, fields: SpecEdit) {
        let request = server_fns::planner_turn(self.id(), Turn { message: None, fields: Some(fields) });
        self.unsaved.update_value(|count| *count += 1);
        spawn_local(async move {
            let response = request.await;
            if self.unsaved.try_update_value(|count| *count -= 1).is_some() {
                let saved = response.map(|conversation| self.loaded.value.set(Some(conversation)));
                self.edits.error.set(saved.err().map(|error| error.0));
            }
        });
    }

    /// Delays `request` until edits are saved. Clicking a button blurs a field, whose edit must arrive first.
    pub async fn after_edits<T>(self, request: impl Future<Output = T>) -> T {
        while self.unsaved.try_get_value().is_some_and(|count| count > 0) {
            TimeoutFuture::new(20).await;
        }
        request.await
    }
}
