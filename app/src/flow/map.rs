//! The map of the workspace's tasks, or of the plan that the URL names.

use std::collections::BTreeSet;

use api::{MapGraph, TaskId, text};
use leptos::prelude::*;

use super::plan_map::PlanMap;
use super::task_map::TaskMap;
use crate::boxed::view;
use crate::control_flow::when;
use crate::navigation::Navigation;
use crate::panel::Panel;
use crate::snapshot::Snapshot;

const MAX_PLAN_LINKS: usize = 5;

#[component]
pub(super) fn Map() -> impl IntoView {
    let nav = Navigation::current();
    when(
        move || nav.param("plan"),
        |plan| match plan {
            Some(plan) => view! { <PlanMap plan /> },
            None => view! { <WorkspaceMap /> },
        },
    )
}

#[component]
fn WorkspaceMap() -> impl IntoView {
    let (snapshot, nav, unfolded) = (Snapshot::current(), Navigation::current(), RwSignal::new(false));
    let drawn = Memo::new(move |_| MapGraph::of(&snapshot.flow.read().tasks, unfolded.get()));
    let folded = move |(plans, steps): (usize, usize)| {
        (steps > 0).then(|| {
            let (plans, steps) = (text::count(plans, "finished plan"), text::count(steps, "step"));
            view! {
                <span>{format!("Folded: {plans} with {steps}.")}</span>
                <button type="button" class="button" on:click=move |_| unfolded.set(true)>"Unfold"</button>
            }
        })
    };
    let omitted = move || {
        let flow = snapshot.flow.read();
        (flow.cut.tasks, BTreeSet::from_iter(flow.tasks.iter().filter_map(|task| task.parent_id)))
    };
    let left_out = move |(cut, plans): (usize, BTreeSet<TaskId>)| {
        let link = |plan| view! { <a href=nav.plan_href(plan)>{format!("Draw the plan of {plan}")}</a> };
        (cut > 0).then(|| {
            view! {
                <span>{format!("Not drawn: {}.", text::count(cut, "more task"))}</span>
                <a href=nav.href(Panel::Tasks)>"Find them in Tasks"</a>
                {plans.into_iter().rev().take(MAX_PLAN_LINKS).map(link).collect_view()}
            }
        })
    };
    view! {
        <TaskMap tasks=Signal::derive(move || snapshot.flow.read().tasks.clone()) drawn />
        <div class="actions map-note">
            {when(move || drawn.with(|drawn| (drawn.folded_plans, drawn.folded_steps)), folded)}
            {when(omitted, left_out)}
        </div>
    }
}
