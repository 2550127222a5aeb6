//! The figures above the map: progress, workers and spend.

use api::{Parallelism, State, Totals, Worker, text};
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::snapshot::Snapshot;
use crate::widgets::{StateBadge, state_class};

#[component]
pub(super) fn Figures() -> impl IntoView {
    let totals = Snapshot::current().totals;
    let spend = move || {
        let spend = totals.get().spend;
        let unpriced =
            Some(spend.runs_without_cost).filter(|&unpriced| unpriced > 0 && unpriced < spend.runs);
        let unpriced = unpriced.map(|unpriced| format!(", cost unknown for {unpriced}")).unwrap_or_default();
        let tokens = text::or_unknown(spend.tokens, |tokens| tokens.to_string());
        let figure = if spend.runs == 0 {
            "No runs yet".to_owned()
        } else {
            text::or_unknown(spend.cost_usd, text::dollars)
        };
        let detail = (spend.runs > 0)
            .then(|| format!("{}{unpriced} · tokens {tokens}", text::count(spend.runs, "run")));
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
    let work = totals.work_by_state();
    let (all, in_state) = (work.values().sum::<usize>(), |state| work.get(&state).copied().unwrap_or(0));
    let present = Vec::from_iter(work.clone().into_iter().rev().filter(|row| row.1 > 0));
    // SVG, because the content policy allows no inline style.
    let mut start = 0.0;
    let share = |&(state, count): &(State, usize)| {
        let width = 100.0 * count as f64 / all as f64;
        start += width;
        view! {
            <rect class=state_class(state) x=format!("{}%", start - width) width=format!("{width}%")
                height="6" />
        }
    };
    let legend = |&(state, count): &(State, usize)| view! { <li><StateBadge state />{count}</li> };
    let wanted = all - in_state(State::Cancelled);
    view! {
        <p class="figure">{format!("{} of {wanted} done", in_state(State::Done))}</p>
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
