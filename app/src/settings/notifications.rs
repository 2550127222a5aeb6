//! Notifications: the switch for this browser's, and those that the server sends.

use api::Delivery;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::field::{Field, FormState};
use super::section::Section;
use crate::boxed::view;
use crate::browser;
use crate::navigation::Navigation;
use crate::server_fns::{self, Settings};
use crate::widgets::{Button, Command, CommandError, Notice, Trial};

#[component]
pub(super) fn Notifications() -> impl IntoView {
    let (is_on, was_refused) = (RwSignal::new(false), RwSignal::new(false));
    Effect::new(move || is_on.set(browser::notifications_enabled()));
    let toggle = move |event| {
        let wanted = event_target_checked(&event);
        is_on.set(wanted);
        spawn_local(async move {
            let granted = browser::set_notifications_enabled(wanted).await;
            is_on.try_set(granted);
            was_refused.try_set(wanted && !granted);
        });
    };
    let refusal =
        "The browser did not allow it. Allow notifications for this site; it must be on HTTPS or localhost.";
    view! {
        <Section title="Notifications"
            about="For this browser only. The tab's title counts what needs you either way.">
            <label class="check">
                <input type="checkbox" prop:checked=is_on on:change=toggle />
                "Notify me when something needs me"
            </label>
            {move || was_refused.get().then(|| view! { <Notice text=refusal.to_owned() /> })}
        </Section>
    }
}

#[component]
pub(super) fn AwayNotifications(file: Memo<Settings>) -> impl IntoView {
    let (nav, command, FormState { form, .. }) = (Navigation::current(), Command::new(), expect_context());
    let trial = Trial::of(command, move || (file.get().version, form.read().texts["notify.command"].clone()));
    let send = move || trial.run(command, |_| server_fns::try_notifications(nav.workspace()));
    let outcome = |Delivery { channel, error }| match error {
        Some(error) => view! { <Notice text=format!("{channel}: {error}") /> },
        None => view! { <p role="status">"Sent to " <code>{channel}</code></p> },
    };
    view! {
        <Section title="While you are away"
            about="One message when only you can go on, and one when the work ends. For Slack, Discord or ntfy, start the server with SDLC_NOTIFY_URL.">
            <Field label="Program that gets each message as JSON" key="notify.command" hint="scripts/notify" />
            <div class="actions">
                <Button command on_press=send>"Send a test message"</Button>
                <p class="muted">"It uses the saved settings."</p>
                <CommandError command />
            </div>
            {move || trial.outcome().into_iter().flat_map(|trial| trial.deliveries).map(outcome).collect_view()}
        </Section>
    }
}
