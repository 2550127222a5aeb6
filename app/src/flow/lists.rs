//! The lists below the map: what needs the user, and how the workspace is set up.

use api::{FlakyGate, NextKind, NextStep, Project, text};
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::navigation::Navigation;
use crate::panel::Panel;
use crate::settings::sandbox_effect;
use crate::snapshot::Snapshot;
use crate::widgets::TimeAgo;

#[component]
pub(super) fn NeedsYou() -> impl IntoView {
    let (snapshot, nav) = (Snapshot::current(), Navigation::current());
    let steps = move || {
        snapshot
            .flow
            .read()
            .status
            .next_action
            .steps()
            .filter(|step| step.kind < NextKind::Watch)
            .take(8)
            .cloned()
            .collect()
    };
    let line = move |step: NextStep| {
        let href = move || match step.task_id.filter(|_| step.kind.needs_person()) {
            Some(id) if step.kind == NextKind::Review => nav.review_href(id),
            Some(id) => nav.task_href(id),
            None => nav.href(Panel::Now),
        };
        view! { <li class:urgent=step.kind.needs_person()><a href=href>{step.title}</a></li> }
    };
    view! {
        <section class="card">
            <h2>"Needs you"</h2>
            <ul class="attention" data-empty="Nothing right now.">
                {when(steps, move |steps: Vec<_>| steps.into_iter().map(line).collect_view())}
            </ul>
        </section>
    }
}

#[component]
pub(super) fn Setup() -> impl IntoView {
    let project = Snapshot::current().project;
    let flaky = |FlakyGate { gate, count, last_at, first_task }| {
        let first = first_task.map(|task| format!(", first with {task}")).unwrap_or_default();
        view! { <dt>{gate}</dt><dd>{text::count(count as usize, "flake")}{first}". Last: "<TimeAgo at=last_at /></dd> }
    };
    let lists = move |Project { gates, flaky_gates, routing, sandboxed, .. }| {
        let gates = gates
            .into_iter()
            .map(|gate| view! { <dt>{gate.name}</dt><dd><code>{gate.command.to_string()}</code></dd> });
        let pin = routing.first().and_then(|route| route.pinned_by.clone());
        let pin = pin.map(|key| view! { <p class="muted"><code>{key}</code> " overrides the tiers."</p> });
        let routes = routing.into_iter().map(|route| {
            view! {
                <dt>{route.tier}</dt><dd>{route.profile}{route.model.map(|model| format!(", {model}"))}</dd>
            }
        });
        view! {
            <h2>"Gates"</h2>
            <dl class="facts" data-empty="None, so every change waits for a review.">
                {gates.collect_view()}
            </dl>
            {(!flaky_gates.is_empty()).then(|| view! {
                <h2>"Flaky gates"</h2>
                <dl class="facts" aria-label="Flaky gates">{flaky_gates.into_iter().map(flaky).collect_view()}</dl>
            })}
            <h2>"Sandbox"</h2>
            <dl class="facts">
                <dt>{if sandboxed { "On" } else { "Off" }}</dt><dd>{sandbox_effect(sandboxed)}</dd>
            </dl>
            <h2>"Routing"</h2>
            <dl class="facts" data-empty="No agent is installed.">{routes.collect_view()}</dl>
            {pin}
        }
    };
    view! { <section class="card">{when(move || project.get(), lists)}</section> }
}
