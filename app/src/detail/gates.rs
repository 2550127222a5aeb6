//! A run's gate results.

use api::{GateResult, Run, RunId};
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
    let remark = result.remark();
    let GateResult { gate, status, log, earlier_logs, gated_with_batch, .. } = result;
    let name = if is_merged { format!("{gate}, once merged") } else { gate };
    let summary = move || {
        view! {
            <span class="title">{name.clone()}</span>
            <span class="muted">{remark.clone()}</span>
            <GateMark status=gated_with_batch.is_none().then_some(status) />
        }
    };
    let Some(log) = log else { return view! { <div class="unfolded">{summary()}</div> } };
    let earlier = StoredValue::new(earlier_logs);
    let failed_try =
        move |(number, log): (u32, String)| log_fold(run, format!("Try {number}, which failed"), log);
    view! {
        <Collapsible open=false summary>
            <Log run file=Some(log.clone()) />
            {(1..).zip(earlier.get_value()).map(failed_try).collect_view()}
        </Collapsible>
    }
}

/// A title that opens to one of the run's logs.
pub(super) fn log_fold(run: RunId, title: String, log: String) -> AnyView {
    let summary = move || view! { <span class="title">{title.clone()}</span> };
    view! { <Collapsible open=false summary><Log run file=Some(log.clone()) /></Collapsible> }
}
