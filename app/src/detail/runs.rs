//! A task's runs: who worked, what it took, what the gates said, and the transcript.

use domain::api::TaskDetail;
use domain::{GateResult, Role, Run, RunId, text};
use leptos::prelude::*;

use super::Checklist;
use super::log::Log;
use crate::load::{each, when};
use crate::widgets::{Ago, GateMark, Glyph, Icon, cautions};

#[component]
pub(super) fn Runs(detail: Memo<TaskDetail>) -> impl IntoView {
    let newest_first = move || detail.read().runs.iter().rev().cloned().collect();
    let card = move |run: Memo<Run>| {
        let latest = detail.read().runs.iter().rfind(|run| run.role != Role::Helper).map(|run| run.id);
        let is_latest = latest == Some(run.read().id);
        view! { <RunCard run is_latest /> }
    };
    view! {
        <section hidden=move || detail.read().runs.is_empty()>
            <h3>"Runs"</h3>
            <div class="folds">{each(newest_first, |run| run.id, card)}</div>
        </section>
    }
}

/// Builds its content only while it is open, so that a closed log is never fetched.
#[component]
fn Fold(open: bool, #[prop(into)] summary: ViewFn, children: ChildrenFn) -> impl IntoView {
    let is_open = RwSignal::new(open);
    let toggled = move |event| is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    view! {
        <details open=open on:toggle=toggled>
            <summary><Icon glyph=Glyph::Chevron />{summary.run()}</summary>
            {when(move || is_open.get(), move |is_open| is_open.then(|| view! {
                <div class="stack">{children()}</div>
            }))}
        </details>
    }
}

#[component]
fn RunCard(run: Memo<Run>, is_latest: bool) -> impl IntoView {
    let Run { id, attempt, started_at, role, spawned_by, candidate, .. } = run.get_untracked();
    let name = move || match (spawned_by, candidate) {
        (Some(spawner), _) => format!("Helper of {spawner}"),
        (_, Some(_)) => format!("Candidate {}", run.read().profile.as_deref().unwrap_or_default()),
        _ => format!("Attempt {attempt}"),
    };
    let summary = move || {
        view! {
            <span class="id">{id.to_string()}</span>
            <span class="title">{move || format!("{} · {}", name(), outcome(&run.read()))}</span>
            <Ago at=started_at />
        }
    };
    view! {
        <Fold open=is_latest summary>
            {when(move || run.get(), facts)}
            {when(move || run.read().warnings.clone(), cautions)}
            <Checklist run />
            <Gates run />
            {(role != Role::System).then(|| view! { <Log run=id file=None /> })}
        </Fold>
    }
}

fn outcome(run: &Run) -> String {
    run.failure.as_ref().map_or_else(|| run.status.label().to_owned(), |failure| failure.detail.clone())
}

fn facts(run: Run) -> impl IntoView {
    let has_agent = run.profile.is_some();
    let measures = [
        ("Agent", run.agent()),
        ("Time", run.duration_ms.map(text::duration)),
        ("Tokens", run.tokens.map(|tokens| tokens.to_string())),
        ("Cost", run.cost()),
    ];
    let fact = |(name, value): (&'static str, Option<String>)| {
        view! { <div><dt>{name}</dt><dd>{text::or_unknown(value, |value| value)}</dd></div> }
    };
    has_agent.then(|| view! { <dl class="figures">{measures.map(fact).collect_view()}</dl> })
}

/// Each gate's result on the run's commit and on the merged tree, opening to its output.
#[component]
pub(crate) fn Gates(run: Memo<Run>) -> impl IntoView {
    let id = run.read_untracked().id;
    let results = move || {
        let Run { gates, merge_gates, .. } = run.get();
        // A merge that changed nothing repeats the same pass.
        let merged = merge_gates
            .into_iter()
            .filter(|result| !result.cached && !result.unaffected)
            .map(|result| (result, true));
        gates.into_iter().map(|result| (result, false)).chain(merged).collect()
    };
    let line = move |result: Memo<(GateResult, bool)>| {
        when(move || result.get(), move |(result, merged)| gate(id, result, merged))
    };
    view! {
        <div class="folds gates">
            {each(results, |(result, merged)| (result.gate.clone(), *merged), line)}
        </div>
    }
}

fn gate(run: RunId, result: GateResult, is_merged: bool) -> AnyView {
    let GateResult { gate, status, duration_ms, cached, log, unaffected } = result;
    let name = if is_merged { format!("{gate}, once merged") } else { gate };
    let took = match (cached, unaffected) {
        (true, _) => Some("same tree as before".to_owned()),
        (_, true) => Some("none of its paths changed".to_owned()),
        _ => duration_ms.map(text::duration),
    };
    let summary = move || {
        view! {
            <span class="title">{name.clone()}</span>
            <span class="muted">{took.clone()}</span>
            <GateMark status=Some(status) />
        }
    };
    match log {
        Some(log) => view! { <Fold open=false summary><Log run file=Some(log.clone()) /></Fold> }.into_any(),
        None => view! { <div class="unfolded">{summary()}</div> }.into_any(),
    }
}
