//! A task's runs: the agent, its time and cost, the gate results and the transcript.

use api::{Role, Run, TaskDetail, text};
use leptos::prelude::*;

use super::Checklist;
use super::collapsible::Collapsible;
use super::gates::Gates;
use super::log::Log;
use super::proof::proof;
use crate::boxed::view;
use crate::control_flow::{each, when};
use crate::widgets::{TimeAgo, warning_lines};

#[component]
pub(super) fn Runs(detail: Memo<TaskDetail>) -> impl IntoView {
    let newest_first = move || detail.read().runs.iter().rev().cloned().collect();
    let card = move |run: Memo<Run>| {
        let latest = detail
            .read()
            .runs
            .iter()
            .rfind(|run| !matches!(run.role, Role::Helper | Role::Reviewer))
            .map(|run| run.id);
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

#[component]
fn RunCard(run: Memo<Run>, is_latest: bool) -> impl IntoView {
    let Run { id, attempt, started_at, role, spawned_by, candidate, written_by, .. } = run.get_untracked();
    let name = move || match (spawned_by, candidate) {
        (Some(spawner), _) => format!("Helper of {spawner}"),
        (_, Some(_)) => format!("Candidate {}", run.read().profile.as_deref().unwrap_or_default()),
        _ if role == Role::Person => {
            format!("{}'s commit", run.read().person.as_deref().unwrap_or("A person"))
        }
        _ if role == Role::Reviewer => "Second opinion".to_owned(),
        _ if written_by.is_some() => "Moved onto a new base".to_owned(),
        _ => format!("Attempt {attempt}"),
    };
    let summary = move || {
        view! {
            <span class="id">{id.to_string()}</span>
            <span class="title">{move || format!("{} · {}", name(), outcome(&run.read()))}</span>
            <TimeAgo at=started_at />
        }
    };
    view! {
        <Collapsible open=is_latest summary>
            {when(move || run.get(), facts)}
            {when(move || run.read().warnings.clone(), warning_lines)}
            <Checklist run />
            <Gates run />
            {when(move || run.read().proof.clone(), move |found| found.map(|found| proof(id, found)))}
            {role.is_agent().then(|| view! { <Log run=id file=None /> })}
        </Collapsible>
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
