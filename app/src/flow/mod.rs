//! Flow: the live map of the task graph, and the figures around it.

mod camera;
mod map;
mod summary;

use leptos::prelude::*;

pub(crate) use self::map::fit;

use self::map::Map;
use self::summary::{Attention, Figures, Setup};
use crate::live::Live;
use crate::load::when;
use crate::tasks::NoTasksYet;
use crate::widgets::History;

#[component]
pub(crate) fn FlowPanel() -> impl IntoView {
    let live = Live::here();
    let map = |has_tasks| {
        if has_tasks { view! { <Map /> }.into_any() } else { view! { <NoTasksYet /> }.into_any() }
    };
    view! {
        <div class="flow">
            <h1 class="unseen">"Flow"</h1>
            <Figures />
            <section class="card map-card" aria-label="Map">
                {when(move || live.totals.read().tasks > 0, map)}
            </section>
            <div class="around">
                <Attention />
                <Setup />
                <section class="card">
                    <h2>"Decisions"</h2>
                    <History events=Signal::derive(move || live.flow.read().decisions.clone()) most=5
                        with_tasks=true />
                </section>
                <section class="card">
                    <h2>"Activity"</h2>
                    <History events=Signal::derive(move || live.flow.read().events.clone()) most=10
                        with_tasks=true />
                </section>
            </div>
        </div>
    }
}
