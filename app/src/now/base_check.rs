//! The card shown while setup and the gates run on the base branch, before any agent starts.

use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::snapshot::Snapshot;

#[component]
pub(super) fn BaseCheckCard() -> impl IntoView {
    let project = Snapshot::current().project;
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
