//! The forms that steer a task which has begun: a message to its agent, and a revert.

use domain::TaskId;
use domain::api::{Action, ActionKind, TaskLink};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::place::Place;
use crate::widgets::{Button, Command, Refusal};

#[component]
pub(super) fn MessageForm(id: TaskId, #[prop(into)] on_done: Callback<()>) -> impl IntoView {
    let (place, command, text) = (Place::here(), Command::new(), RwSignal::new(String::new()));
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        let action = Action { text: Some(text.get()), ..Action::new(ActionKind::Message, Some(id)) };
        command.act(place, action, move || on_done.run(()));
    };
    view! {
        <form class="inset stack" on:submit=send>
            <label class="field">"Message" <textarea rows="3" bind:value=text></textarea></label>
            <p class="muted">
                "A running agent gets it when its turn ends. A waiting task runs again with it."
            </p>
            <div class="actions"><Button command primary=true>"Send"</Button><Refusal command /></div>
        </form>
    }
}

#[component]
pub(super) fn RevertForm(
    id: TaskId,
    dependents: Vec<TaskLink>,
    #[prop(into)] on_done: Callback<()>,
) -> impl IntoView {
    let (place, command) = (Place::here(), Command::new());
    // Confirms only what was listed here.
    let action = Action { confirm: !dependents.is_empty(), ..Action::new(ActionKind::Revert, Some(id)) };
    let revert = move || command.act(place, action.clone(), move || on_done.run(()));
    view! {
        <div class="inset stack">
            <p>"A new task takes this change out of sdlc/integration, if the gates pass without it."</p>
            {dependents.is_empty().then(|| view! { <p class="muted">"No other task depends on it."</p> })}
            {super::links("These depend on it, and stay as they are", dependents)}
            <div class="actions">
                <Button command primary=true on_press=revert>"Revert " {id.to_string()}</Button>
                <Refusal command />
            </div>
        </div>
    }
}
