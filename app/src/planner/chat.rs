//! The chat with the Planner: its messages and the message box.

use api::{ChatMessage, Speaker, Turn};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::session::Session;
use crate::boxed::view;
use crate::control_flow::each;
use crate::widgets::{Attachable, Button, CommandError, DraftBox};
use crate::{browser, server_fns};

const MESSAGE_BOX: &str = "message";

#[component]
pub(super) fn Chat(session: Session) -> impl IntoView {
    let Session { chat: command, message, .. } = session;
    Effect::new(|| browser::focus(MESSAGE_BOX));
    let ask = move |turn: Turn| session.after_edits(server_fns::planner_turn(session.id(), turn));
    // The text stays in the box until the server has it.
    let send = move || {
        let turn =
            Turn { message: Some(message.text.get()), fields: None, attachments: message.attachments() };
        command.send(message.drop_after(ask(turn)), move |conversation| session.show(conversation));
    };
    let try_again =
        move || command.send(ask(Turn::default()), move |conversation| session.show(conversation));
    let is_busy = message.is_busy();
    let cannot_send = Signal::derive(move || message.is_blank() || is_busy.get());
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Enter" && !event.shift_key() && !event.is_composing() {
            event.prevent_default();
            if !cannot_send.get() {
                send();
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
            <Attachable message>
                <DraftBox draft=message.text rows=2 attr:id=MESSAGE_BOX attr:aria-label="Message" on:keydown=on_key />
            </Attachable>
            <div class="actions">
                <p class="muted origin">"Enter sends. Shift and Enter starts a new line."</p>
                <Show when=is_unanswered>
                    <Button command on_press=try_again>"Try again"</Button>
                </Show>
                <Button command disabled=cannot_send on_press=send>"Send"</Button>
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
