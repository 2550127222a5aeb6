//! Two runs of one task side by side.

use api::{CompareQuery, Comparison, GateChange, Measure, Run, RunId, State, TaskDetail};
use leptos::prelude::*;

use super::diff::Diff;
use crate::boxed::view;
use crate::control_flow::when;
use crate::load::load;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::snapshot::Snapshot;
use crate::widgets::{GateMark, Select, StateBadge};

#[component]
pub(super) fn Compare(detail: Memo<TaskDetail>, pair: Memo<Option<(RunId, RunId)>>) -> impl IntoView {
    let (snapshot, nav, task) = (Snapshot::current(), Navigation::current(), detail.read_untracked().task.id);
    let options = Signal::derive(move || {
        let option = |run: &Run| {
            (run.id.to_string(), format!("{} · attempt {} · {}", run.id, run.attempt, run.status.label()))
        };
        detail.read().runs.iter().map(option).collect::<Vec<_>>()
    });
    let picker = move |side: usize, label: &'static str| {
        let sides = move || pair.get().map(|(a, b)| [a.to_string(), b.to_string()]).unwrap_or_default();
        let pick = move |run| {
            let mut sides = sides();
            sides[side] = run;
            nav.go(format!("{}&a={}&b={}", nav.review_href(task), sides[0], sides[1]));
        };
        view! {
            <label class="field">
                {label}<Select options value=Signal::derive(move || sides()[side].clone()) on_pick=pick />
            </label>
        }
    };
    let compared = move |(a, b)| {
        let comparison = load(None, move || {
            snapshot.track_events();
            server_fns::compare(nav.workspace(), CompareQuery { task, a, b })
        });
        comparison.view(move |compared| {
            let commits = move || compared.with(|both| [both.a.commit.is_some(), both.b.commit.is_some()]);
            (when(move || compared.get(), table), when(commits, move |commits| diffs(a, b, commits)))
        })
    };
    view! {
        <div class="side-by-side">{picker(0, "Run A")}{picker(1, "Run B")}</div>
        {when(move || pair.get(), move |pair| pair.map(compared))}
    }
}

fn table(compared: Comparison) -> impl IntoView {
    let measure = |Measure { name, a, b, change }| {
        view! {
            <tr><th scope="row">{name}</th><td>{a}</td><td>{b}</td><td>{change}</td></tr>
        }
    };
    let gate = |GateChange { gate, a, b, changed }| {
        view! {
            <tr class:changed=changed>
                <th scope="row">"Gate " {gate}</th>
                <td><GateMark status=a /></td>
                <td><GateMark status=b /></td>
                <td>{if changed { "changed" } else { "no change" }}</td>
            </tr>
        }
    };
    let trace = |states: &[State]| {
        view! {
            <ol class="trace">
                {states.iter().map(|&state| view! { <li><StateBadge state /></li> }).collect_view()}
            </ol>
        }
    };
    let agent =
        |run: &Run| [&run.profile, &run.model].into_iter().flatten().cloned().collect::<Vec<_>>().join(", ");
    view! {
        <div class="card scrolls" tabindex="0" role="group" aria-label="Comparison">
            <table class="comparison">
                <thead>
                    <tr>
                        <td></td>
                        <th scope="col">{format!("A: {}", compared.a.id)}</th>
                        <th scope="col">{format!("B: {}", compared.b.id)}</th>
                        <th scope="col">"B minus A"</th>
                    </tr>
                </thead>
                <tbody>
                    <tr>
                        <th scope="row">"Agent"</th>
                        <td>{agent(&compared.a)}</td>
                        <td>{agent(&compared.b)}</td>
                        <td></td>
                    </tr>
                    {compared.measures().map(measure).collect_view()}
                    {compared.all_gates().into_iter().map(gate).collect_view()}
                    <tr>
                        <th scope="row">"Path"</th>
                        <td>{trace(&compared.trace.a)}</td>
                        <td>{trace(&compared.trace.b)}</td>
                        <td></td>
                    </tr>
                </tbody>
            </table>
        </div>
    }
}

fn diffs(a: RunId, b: RunId, [has_a, has_b]: [bool; 2]) -> impl IntoView {
    let own = |run, has_commit, label: &'static str| match has_commit {
        true => view! { <Diff run against=None label compact=true /> },
        false => {
            view! { <p class="muted">{format!("{run} has no commit, so it has no diff.")}</p> }
        }
    };
    view! {
        {(has_a && has_b).then(|| view! { <Diff run=b against=Some(a) label="From A to B" /> })}
        <div class="side-by-side">
            {own(a, has_a, "The change of run A")}{own(b, has_b, "The change of run B")}
        </div>
    }
}
