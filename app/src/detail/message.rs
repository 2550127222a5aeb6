//! The form that sends a message to a task's agent.

use api::{Action, ActionKind, TaskId};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::boxed::view;
use crate::navigation::Navigation;
use crate::widgets::{Button, Command, CommandError};

#[component]
pub(super) fn MessageForm(id: TaskId, #[prop(into)] on_done: Callback<()>) -> impl IntoView {
    let (nav, command, text) = (Navigation::current(), Command::new(), RwSignal::new(String::new()));
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        let action = Action { text: Some(text.get()), ..Action::new(ActionKind::Message, Some(id)) };
        command.act(nav, action, move || on_done.run(()));
    };
    view! {
        <form class="inset stack" on:submit=send>
            <label class="field">"Message" <textarea rows="3" bind:value=text></textarea></label>
            <p class="muted">
                "A running agent gets it when its turn ends. A waiting task runs again with it."
            </p>
            <div class="actions"><Button command primary=true>"Send"</Button><CommandError command /></div>
        </form>
    }
}
