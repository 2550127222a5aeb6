//! The section that sets the reviewer's PIN.

use leptos::prelude::*;

use super::section::Section;
use crate::boxed::view;
use crate::control_flow::when;
use crate::pin;
use crate::pin::{PinBox, PinForm};

#[component]
pub(super) fn PinSection() -> impl IntoView {
    let state = pin::use_pin_state();
    let is_unlocked = move || state.value.get().is_some_and(|pin| pin.unlocked_until.is_some());
    view! {
        <Section title="Reviewer's PIN"
            about="It unlocks verdicts for 15 minutes. Once it is set, changing agents, gates or review needs it too.">
            <PinBox state />
            {when(is_unlocked, move |is_unlocked| is_unlocked.then(|| view! {
                <PinForm state is_new=true />
            }))}
        </Section>
    }
}
