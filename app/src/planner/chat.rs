//! The messages, and the box to write the next in.

use domain::api::{ChatMessage, Speaker, Turn};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::Talk;
use crate::load::each;
use crate::widgets::{Button, Command, Refusal};
use crate::{api, browser};

const MESSAGE_BOX: &str = "message";

#[component]
pub(super) fn Chat(talk: Talk) -> impl IntoView {
    let (command, text) = (Command::new(), RwSignal::new(String::new()));
    Effect::new(|| browser::focus(MESSAGE_BOX));
    // The text stays in the box until the server has it.
    let send = move |message: Option<String>| {
        let request = api::planner_turn(talk.id(), Turn { message: message.clone(), fields: None });
        command.send(talk.after_edits(request), move |now| {
            talk.loaded.value.set(Some(now));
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
        let now = talk.now.read();
        now.messages
            .iter()
            .rfind(|said| said.speaker != Speaker::System)
            .is_some_and(|said| said.speaker == Speaker::User)
    };
    let messages = move || talk.now.get().messages.into_iter().enumerate().collect();
    view! {
        <section class="card stack" aria-label="Conversation">
            <div class="messages from-end" role="log" aria-label="Messages" tabindex="0">
                <div class="stack">
                    {each(messages, |(index, _)| *index, |said: Memo<(usize, ChatMessage)>| message(said.get().1))}
                </div>
            </div>
            <textarea id=MESSAGE_BOX rows="2" aria-label="Message" bind:value=text
                on:keydown=on_key></textarea>
            <div class="actions">
                <p class="muted origin">"Enter sends. Shift and Enter starts a new line."</p>
                <Show when=is_unanswered>
                    <Button command on_press=move || send(None)>"Try again"</Button>
                </Show>
                <Button command off=is_blank on_press=move || send(Some(text.get()))>"Send"</Button>
                <Refusal command />
            </div>
        </section>
    }
}

fn message(ChatMessage { speaker, text, .. }: ChatMessage) -> impl IntoView {
    let name = match speaker {
        Speaker::User => "You",
        Speaker::Planner => "Planner",
        Speaker::System => "Note",
    };
    view! {
        <div class="message" data-speaker=speaker.as_str()><b>{name}</b><p class="prose">{text}</p></div>
    }
}
