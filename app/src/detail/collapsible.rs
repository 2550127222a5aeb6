//! A section that opens and closes.

use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::widgets::{Glyph, Icon};

/// Builds its content only while it is open, so that a closed log is never fetched.
#[component]
pub(crate) fn Collapsible(open: bool, #[prop(into)] summary: ViewFn, children: ChildrenFn) -> impl IntoView {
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
