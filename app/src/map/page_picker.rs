//! Chooses which part of a large plan is drawn.

use api::FLOW_TASKS;
use leptos::prelude::*;

use crate::boxed::view;
use crate::widgets::Select;

#[component]
pub(crate) fn PagePicker(
    steps: usize,
    #[prop(into)] page: Signal<usize>,
    #[prop(into)] on_pick: Callback<usize>,
) -> impl IntoView {
    let option = |(page, first): (usize, usize)| {
        (page.to_string(), format!("Steps {} to {} of {steps}", first + 1, steps.min(first + FLOW_TASKS)))
    };
    let options = Vec::from_iter((0..steps).step_by(FLOW_TASKS).enumerate().map(option));
    let value = Signal::derive(move || page.get().to_string());
    let pick = move |picked: String| on_pick.run(picked.parse().unwrap_or(0));
    (options.len() > 1)
        .then(|| view! { <Select options value on_pick=pick attr:aria-label="Part of the plan" /> })
}
