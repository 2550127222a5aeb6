//! The chat with the Planner: its messages and the message box.

use api::{ChatMessage, Speaker, Turn};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::session::Session;
use crate::boxed::view;
use crate::control_flow::each;
use crate::widgets::{Button, Command, CommandError};
use crate::{browser, server_fns};

const MESSAGE_BOX: &str = "message";

#[component]
pub(super) fn Chat(session: Session) -> impl IntoView {
    let (command, text) = (Command::new(), RwSignal::new(String::new()));
    Effect::new(|| browser::focus(MESSAGE_BOX));
    // The text stays in the box until the server has it.
    let send = move |message: Option<String>| {
        let request = server_fns::planner_turn(session.id(), Turn { message: message.clone(), fields: None });
        command.send(session.after_edits(request), move |conversation| {
            session.loaded.value.set(Some(conversation));
            let rest = text.read_untracked().strip_prefix(&message.unwrap_or_default()).map(str::to_owned);
            rest.into_iter().for_each(|rest| text.set(rest));
        });
    };
    let is_blank = Signal::derive(move || text.read().trim().is_empty());
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Enter" && !event.shift_key() && !event.is_composing() {
            event.prevent_default();
            if !is_blank.get() {
                send(Some(text.get()));
            }
        }
    };
    let is_unanswered = move || {
        let conversation = session.conversation.read();
        conversation
            .messages
            .iter()
            .rfind(|message| message.speaker != Speaker::System)
            .is_some_and(|message| message.speaker == Speaker::User)
    };
    let row = |numbered: Memo<(usize, ChatMessage)>| bubble(numbered.get().1);
    let messages = move || session.conversation.get().messages.into_iter().enumerate().collect();
    view! {
        <section class="card stack" aria-label="Conversation">
            <div class="messages from-end" role="log" aria-label="Messages" tabindex="0">
                <div class="stack">
                    {each(messages, |(index, _)| *index, row)}
                </div>
            </div>
            <textarea id=MESSAGE_BOX rows="2" aria-label="Message" bind:value=text
                on:keydown=on_key></textarea>
            <div class="actions">
                <p class="muted origin">"Enter sends. Shift and Enter starts a new line."</p>
                <Show when=is_unanswered>
                    <Button command on_press=move || send(None)>"Try again"</Button>
                </Show>
                <Button command disabled=is_blank on_press=move || send(Some(text.get()))>"Send"</Button>
                <CommandError command />
            </div>
        </section>
    }
}

fn bubble(ChatMessage { speaker, text, .. }: ChatMessage) -> impl IntoView {
    let name = match speaker {
        Speaker::User => "You",
        Speaker::Planner => "Planner",
        Speaker::System => "Note",
    };
    view! {
        <div class="message" data-speaker=speaker.as_str()><b>{name}</b><p class="prose">{text}</p></div>
    }
}
