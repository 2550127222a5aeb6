//! A drop-down list.

use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::each;

/// A `select`, from pairs of value and label.
#[component]
pub(crate) fn Select(
    #[prop(into)] options: Signal<Vec<(String, String)>>,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_pick: Callback<String>,
) -> impl IntoView {
    let option = move |option: Memo<(String, String)>| {
        let is_picked = move || option.read().0 == *value.read();
        view! {
            <option value=option.get().0 selected=is_picked prop:selected=is_picked>
                {move || option.get().1}
            </option>
        }
    };
    view! {
        <select on:change=move |event| on_pick.run(event_target_value(&event))>
            {each(move || options.get(), |option: &(String, String)| option.0.clone(), option)}
        </select>
    }
}
