//! A run's gate results.

use api::{GateResult, Run, RunId, text};
use leptos::prelude::*;

use super::collapsible::Collapsible;
use super::log::Log;
use crate::boxed::view;
use crate::control_flow::{each, when};
use crate::widgets::GateMark;

/// Each gate's result on the run's commit and on the merged tree, opening to its output.
#[component]
pub(crate) fn Gates(run: Memo<Run>) -> impl IntoView {
    let id = run.read_untracked().id;
    let results = move || {
        let Run { gates, merge_gates, .. } = run.get();
        // Leave out gates that did not run again on the merged tree.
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
        Some(log) => {
            view! { <Collapsible open=false summary><Log run file=Some(log.clone()) /></Collapsible> }
        }
        None => view! { <div class="unfolded">{summary()}</div> },
    }
}
