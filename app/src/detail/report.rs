//! The output of a task that writes a report.

use api::TaskDetail;
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;

/// The agent's final message, for a task whose output is a report. It was sanitised on the server.
#[component]
pub(crate) fn Report(detail: Memo<TaskDetail>) -> impl IntoView {
    let report = |html| {
        view! {
            <section class="card" aria-label="Report">
                <div class="markdown report" inner_html=html></div>
            </section>
        }
    };
    when(move || detail.read().report_html.clone(), move |html| html.map(report))
}
