//! The Flow panel: the map, with figures above it and lists below it.

use leptos::prelude::*;

use super::figures::Figures;
use super::lists::{NeedsYou, Setup};
use super::map::Map;
use crate::boxed::view;
use crate::control_flow::when;
use crate::snapshot::Snapshot;
use crate::tasks::NoTasksYet;
use crate::widgets::History;

#[component]
pub(crate) fn FlowPanel() -> impl IntoView {
    let snapshot = Snapshot::current();
    let map = |has_tasks| {
        if has_tasks {
            view! { <Map /> }
        } else {
            view! { <NoTasksYet /> }
        }
    };
    view! {
        <div class="flow">
            <h1 class="unseen">"Flow"</h1>
            <Figures />
            <section class="card map-card" aria-label="Map">
                {when(move || snapshot.totals.read().tasks > 0, map)}
            </section>
            <div class="around">
                <NeedsYou />
                <Setup />
                <section class="card">
                    <h2>"Decisions"</h2>
                    <History events=Signal::derive(move || snapshot.flow.read().decisions.clone()) limit=5
                        with_tasks=true />
                </section>
                <section class="card">
                    <h2>"Activity"</h2>
                    <History events=Signal::derive(move || snapshot.flow.read().events.clone()) limit=10
                        with_tasks=true />
                </section>
            </div>
        </div>
    }
}
