//! The figures and lists around the map.

use domain::api::{NextKind, NextStep, Parallelism, Project, Totals, Worker};
use domain::{State, text};
use leptos::prelude::*;

use crate::live::Live;
use crate::load::when;
use crate::place::{Panel, Place};
use crate::settings::sandbox_effect;
use crate::widgets::{StateBadge, state_class};

#[component]
pub(super) fn Figures() -> impl IntoView {
    let totals = Live::here().totals;
    let spend = move || {
        let spend = totals.get().spend;
        let lacking = Some(spend.runs_without_cost).filter(|&lacking| lacking > 0 && lacking < spend.runs);
        let lacking = lacking.map(|lacking| format!(", cost unknown for {lacking}")).unwrap_or_default();
        let tokens = text::or_unknown(spend.tokens, |tokens| tokens.to_string());
        let figure = if spend.runs == 0 {
            "No runs yet".to_owned()
        } else {
            text::or_unknown(spend.cost_usd, text::dollars)
        };
        let detail = (spend.runs > 0)
            .then(|| format!("{}{lacking} · tokens {tokens}", text::count(spend.runs, "run")));
        let listed = spend.list_price_usd.map(|amount| {
            let note =
                format!("{} of it is a subscription's list price, not money spent.", text::dollars(amount));
            view! { <p class="muted">{note}</p> }
        });
        view! { <p class="figure">{figure}</p><p class="muted">{detail}</p>{listed} }
    };
    view! {
        <div class="figures-row">
            <section class="card progress"><h2>"Progress"</h2>{when(move || totals.get(), progress)}</section>
            <section class="card">
                <h2>"Workers"</h2>{when(move || totals.get().parallelism, workers)}
            </section>
            <section class="card"><h2>"Spend"</h2>{spend}</section>
        </div>
    }
}

fn progress(totals: Totals) -> impl IntoView {
    let present: Vec<_> =
        totals.by_state.iter().rev().map(|(&state, &count)| (state, count)).filter(|row| row.1 > 0).collect();
    // SVG, because the content policy allows no inline style.
    let mut start = 0.0;
    let share = |&(state, count): &(State, usize)| {
        let width = 100.0 * count as f64 / totals.tasks as f64;
        start += width;
        view! {
            <rect class=state_class(state) x=format!("{}%", start - width) width=format!("{width}%")
                height="6" />
        }
    };
    let legend = |&(state, count): &(State, usize)| view! { <li><StateBadge state />{count}</li> };
    let wanted = totals.tasks - totals.in_state(State::Cancelled);
    view! {
        <p class="figure">{format!("{} of {wanted} done", totals.in_state(State::Done))}</p>
        <svg class="meter shares" aria-hidden="true">{present.iter().map(share).collect_view()}</svg>
        <ul class="legend">{present.iter().map(legend).collect_view()}</ul>
    }
}

fn workers(Parallelism { configured, effective, active, saturated, workers }: Parallelism) -> impl IntoView {
    let slot = |index| view! { <span class:is-in_progress={index < active}></span> };
    let worker = |Worker { name, queue, slots, active, .. }| {
        view! { <li>{format!("{name} ({queue}): {active} of {slots}")}</li> }
    };
    let note = match (saturated, configured) {
        (true, _) => "Every slot is taken",
        (_, None) if workers.is_some() => "The slots of all workers",
        (_, None) => "Limit set for this machine",
        (_, Some(_)) => "Limit set in the config",
    };
    view! {
        <p class="figure">{format!("{active} of {effective}")}</p>
        <div class="meter" role="meter" aria-label="Workers in use" aria-valuemin="0" aria-valuenow=active
            aria-valuemax=effective>
            {(0..effective.min(32)).map(slot).collect_view()}
        </div>
        <p class="muted">{note}</p>
        {workers.map(|all| view! {
            <ul class="muted" data-empty="No worker is connected.">
                {all.into_iter().map(worker).collect_view()}
            </ul>
        })}
    }
}

#[component]
pub(super) fn Attention() -> impl IntoView {
    let (live, place) = (Live::here(), Place::here());
    let steps = move || {
        live.flow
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
            Some(id) if step.kind == NextKind::Review => place.review_href(id),
            Some(id) => place.task_href(id),
            None => place.href(Panel::Now),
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
    let project = Live::here().project;
    let lists = |Project { gates, routing, sandboxed, .. }| {
        let gates = gates
            .into_iter()
            .map(|gate| view! { <dt>{gate.name}</dt><dd><code>{gate.command.to_string()}</code></dd> });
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
            <h2>"Sandbox"</h2>
            <dl class="facts">
                <dt>{if sandboxed { "On" } else { "Off" }}</dt><dd>{sandbox_effect(sandboxed)}</dd>
            </dl>
            <h2>"Routing"</h2>
            <dl class="facts" data-empty="No agent is installed.">{routes.collect_view()}</dl>
        }
    };
    view! { <section class="card">{when(move || project.get(), lists)}</section> }
}
