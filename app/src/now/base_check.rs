//! Setup and the gates, while they run on the base before any agent starts.

use leptos::prelude::*;

use crate::live::Live;
use crate::load::when;

#[component]
pub(super) fn BaseCheckCard() -> impl IntoView {
    let project = Live::here().project;
    let check = move || project.read().base_check.clone().unwrap_or_default();
    let card = move || {
        view! {
            <section class="card stack" aria-label="Checking the base">
                <h2>"Checking " {move || project.read().base_branch.clone()} ": " {move || check().step}</h2>
                <p class="muted">"Setup and the gates must pass there once before an agent starts."</p>
                <div class="output from-end" tabindex="0"><pre>{move || check().output}</pre></div>
            </section>
        }
    };
    when(move || project.read().base_check.is_some(), move |is_running| is_running.then(card))
}
