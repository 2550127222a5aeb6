//! The form that reverts a merged task.

use api::{Action, ActionKind, TaskId, TaskLink};
use leptos::prelude::*;

use super::links::links;
use crate::boxed::view;
use crate::navigation::Navigation;
use crate::widgets::{Button, Command, CommandError};

#[component]
pub(super) fn RevertForm(
    id: TaskId,
    dependents: Vec<TaskLink>,
    #[prop(into)] on_done: Callback<()>,
) -> impl IntoView {
    let (nav, command) = (Navigation::current(), Command::new());
    // Confirm only if dependents are listed below. Otherwise the server must still refuse if it finds any.
    let action = Action { confirm: !dependents.is_empty(), ..Action::new(ActionKind::Revert, Some(id)) };
    let revert = move || command.act(nav, action.clone(), move || on_done.run(()));
    view! {
        <div class="inset stack">
            <p>"A new task takes this change back out, if the gates pass without it."</p>
            {dependents.is_empty().then(|| view! { <p class="muted">"No other task depends on it."</p> })}
            {links("These depend on it, and stay as they are", dependents)}
            <div class="actions">
                <Button command primary=true on_press=revert>"Revert " {id.to_string()}</Button>
                <CommandError command />
            </div>
        </div>
    }
}
