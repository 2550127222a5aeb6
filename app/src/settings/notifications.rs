//! The switch for this browser's notifications.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::section::Section;
use crate::boxed::view;
use crate::browser;
use crate::widgets::Notice;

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
