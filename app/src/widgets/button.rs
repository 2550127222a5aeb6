//! Buttons that show when they are busy, cannot be sent twice, and show an error beside themselves.

use api::Action;
use leptos::prelude::*;

use super::Notice;
use super::click_guard::ClickGuard;
use super::command::Command;
use crate::boxed::view;
use crate::browser::Hydrated;
use crate::navigation::Navigation;

/// Without `on_press`, it submits its form.
/// Once hydrated it uses `aria-disabled`, because the `disabled` attribute would drop keyboard focus.
#[component]
pub(crate) fn Button(
    command: Command,
    #[prop(optional)] primary: bool,
    #[prop(optional, into)] disabled: Signal<bool>,
    #[prop(optional, into)] on_press: Option<Callback<()>>,
    children: Children,
) -> impl IntoView {
    let (is_hydrated, guard) = (Hydrated::signal(), ClickGuard::current());
    let is_guarded = move || guard.is_some_and(ClickGuard::is_holding);
    let is_disabled = move || disabled.get() || command.is_busy.get() || !is_hydrated.get();
    let press = move |event: leptos::ev::MouseEvent| match on_press {
        _ if is_disabled() => event.prevent_default(),
        // `detail` counts the clicks in a row, and is 0 for a key.
        _ if event.detail() > 1 || (event.detail() == 1 && is_guarded()) => event.prevent_default(),
        Some(on_press) => on_press.run(()),
        None => {}
    };
    view! {
        <button
            type=if on_press.is_some() { "button" } else { "submit" }
            class=if primary { "button primary" } else { "button" }
            // Stops the browser from submitting the form natively before the wasm has loaded.
            disabled=move || !is_hydrated.get()
            aria-disabled=move || (is_disabled() || is_guarded()).to_string()
            aria-busy=move || command.is_busy.get().to_string()
            on:click=press
        >
            {children()}
        </button>
    }
}

#[component]
pub(crate) fn CommandError(command: Command) -> impl IntoView {
    move || command.error.get().map(|error| view! { <Notice text=error.detail /> })
}

#[component]
pub(crate) fn ActionButton(
    #[prop(into)] action: Signal<Action>,
    label: &'static str,
    #[prop(optional)] primary: bool,
) -> impl IntoView {
    let (command, nav) = (Command::new(), Navigation::current());
    view! {
        <Button command primary on_press=move || command.act(nav, action.get_untracked(), || ())>
            {label}
        </Button>
        <CommandError command />
    }
}
