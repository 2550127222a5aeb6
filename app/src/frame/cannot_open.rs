//! Shown in place of the panels when the workspace cannot be opened.

use api::{Error, ErrorCode, SetupAnswer};
use leptos::prelude::*;

use crate::boxed::view;
use crate::navigation::Navigation;
use crate::settings::RemoveWorkspace;
use crate::widgets::{Button, Command, CommandError, inline_code};
use crate::{browser, pin, server_fns};

#[component]
pub(super) fn CannotOpen(error: Error, is_known: bool) -> impl IntoView {
    let (command, removal, nav) = (Command::new(), Command::new(), Navigation::current());
    let has_no_marker = error.code == ErrorCode::NoProject;
    let go_on = move || {
        command.send(server_fns::answer_setup(nav.workspace(), SetupAnswer::GoOnWithoutGates), |()| {
            browser::reload()
        })
    };
    let pin_state = crate::load::load(None, server_fns::pin_state);
    let needs_pin = move || {
        let is_locked = pin_state.value.get().is_some_and(|pin| pin.unlocked_until.is_none());
        is_locked
            && [command, removal]
                .iter()
                .any(|it| it.error.get().is_some_and(|error| error.code == ErrorCode::PinRequired))
    };
    let offer = has_no_marker.then(|| {
        view! { <Button command primary=true on_press=go_on>"Go on without gates"</Button> }
    });
    view! {
        <main class="narrow">
            <section class="card stack">
                <h1>
                    {if has_no_marker { "No tests were found" } else { "This workspace cannot be opened" }}
                </h1>
                <p>{inline_code(&error.detail)}</p>
                {has_no_marker.then(|| view! {
                    <p class="muted">
                        "Without gates, every change waits for your review. Gates are proposed once a merge brings a marker."
                    </p>
                })}
                <div class="actions">
                    {offer}
                    <Button command on_press=browser::reload>"Check again"</Button>
                    {is_known.then(|| view! { <RemoveWorkspace command=removal /> })}
                    <CommandError command />
                </div>
                <Show when=needs_pin><pin::PinForm state=pin_state is_new=false /></Show>
            </section>
        </main>
    }
}
