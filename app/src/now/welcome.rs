//! What was detected in a new workspace, and the one question that it asks.

use domain::api::{Project, SetupAnswer};
use domain::config::{AutoAccept, Gate};
use leptos::prelude::*;

use crate::api;
use crate::live::Live;
use crate::load::when;
use crate::place::Place;
use crate::widgets::{Button, Command, Refusal};

pub(super) fn gate_list(gates: Vec<Gate>) -> impl IntoView {
    let line = |gate: Gate| view! { <li>{gate.name} " " <code>{gate.command.to_string()}</code></li> };
    view! {
        <ul class="plain" data-empty="None, so every change waits for a review.">
            {gates.into_iter().map(line).collect_view()}
        </ul>
    }
}

#[component]
pub(super) fn Welcome() -> impl IntoView {
    let (live, place, command) = (Live::here(), Place::here(), Command::new());
    let picked = RwSignal::new(live.project.read_untracked().auto_accept_up_to);
    let detected = |project: Project| {
        let agent = project.routing.get(1).map_or("None yet".to_owned(), |base| base.profile.clone());
        view! {
            <dl class="facts">
                <dt>"Agent"</dt><dd>{agent}</dd>
                <dt>"Gates"</dt><dd>{gate_list(project.gates)}</dd>
                <dt>"Base branch"</dt><dd><code>{project.base_branch}</code></dd>
            </dl>
        }
    };
    let option = move |level: AutoAccept| {
        view! {
            <label class="check">
                <input type="radio" name="auto-accept" checked=picked.get_untracked() == level
                    on:change=move |_| picked.set(level) />
                {level.label()}
            </label>
        }
    };
    let save = move || {
        command.send(api::answer_setup(place.workspace(), SetupAnswer::AutoAccept(picked.get())), drop)
    };
    view! {
        <section class="card stack" aria-label="This workspace">
            <h2>"This workspace is set up"</h2>
            {when(move || live.project.get(), detected)}
            <fieldset>
                <legend>
                    "What may merge to sdlc/integration without your review, once the gates pass?"
                </legend>
                {AutoAccept::ALL.iter().copied().map(option).collect_view()}
            </fieldset>
            <div class="actions">
                <p class="muted origin">"Your own branch moves only when you land."</p>
                <Button command on_press=save>"Save my answer"</Button>
                <Refusal command />
            </div>
        </section>
    }
}
