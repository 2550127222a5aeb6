//! The card for a new workspace: what was detected, and the question of what may merge without a review.

use api::config::{AutoAccept, Gate};
use api::{Project, SetupAnswer};
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::snapshot::Snapshot;
use crate::widgets::{Button, Command, CommandError};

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
    let (snapshot, nav, command) = (Snapshot::current(), Navigation::current(), Command::new());
    let picked = RwSignal::new(snapshot.project.read_untracked().auto_accept_up_to);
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
        command.send(server_fns::answer_setup(nav.workspace(), SetupAnswer::AutoAccept(picked.get())), drop)
    };
    view! {
        <section class="card stack" aria-label="This workspace">
            <h2>"This workspace is set up"</h2>
            {when(move || snapshot.project.get(), detected)}
            <fieldset>
                <legend>
                    "What may merge to sdlc/integration without your review, once the gates pass?"
                </legend>
                {AutoAccept::ALL.iter().copied().map(option).collect_view()}
            </fieldset>
            <div class="actions">
                <p class="muted origin">"Your own branch moves only when you land."</p>
                <Button command on_press=save>"Save my answer"</Button>
                <CommandError command />
            </div>
        </section>
    }
}
