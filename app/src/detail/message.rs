//! The form that sends a message to a task's agent.

use api::{Action, ActionKind, TaskId};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::boxed::view;
use crate::drafts::MessageDraft;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::widgets::{Attachable, Button, Command, CommandError, DraftBox};

#[component]
pub(super) fn MessageForm(id: TaskId, #[prop(into)] on_done: Callback<()>) -> impl IntoView {
    let (nav, command, message) =
        (Navigation::current(), Command::new(), MessageDraft::new(&format!("message {id}")));
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        let (text, attachments) = (Some(message.text.get()), message.attachments());
        let action = Action { text, attachments, ..Action::new(ActionKind::Message, Some(id)) };
        command
            .announce(message.drop_after(server_fns::act(nav.workspace(), action)), move || on_done.run(()));
    };
    view! {
        <form class="inset stack" on:submit=send>
            <Attachable message><label class="field">"Message" <DraftBox draft=message.text rows=3 /></label></Attachable>
            <p class="muted">"A running agent gets it when its turn ends. A waiting task runs again with it."</p>
            <div class="actions">
                <Button command primary=true disabled=message.is_busy()>"Send"</Button>
                <CommandError command />
            </div>
        </form>
    }
}
