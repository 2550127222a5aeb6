//! A text box whose text is a draft.

use leptos::html::{Input, Textarea};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;

use crate::boxed::view;
use crate::drafts::TextDraft;

/// With `rows`, it takes several lines.
#[component]
pub(crate) fn DraftBox(draft: TextDraft, #[prop(optional)] rows: Option<u32>) -> impl IntoView {
    let (line, area) = (NodeRef::<Input>::new(), NodeRef::<Textarea>::new());
    // Both elements have the same `value` property.
    let element = move || line.get().or_else(|| area.get().map(JsCast::unchecked_into::<HtmlInputElement>));
    Effect::new(move |was_mounted: Option<bool>| {
        let Some(element) = element() else { return false };
        let shown = element.value();
        if was_mounted != Some(true) && !shown.is_empty() {
            // It was typed before the wasm loaded.
            draft.set(shown.clone());
        }
        // Setting it to the same text would move the caret.
        if draft.get() != shown {
            element.set_value(&draft.get());
        }
        true
    });
    let typed = move |event| draft.set(event_target_value(&event));
    match rows {
        Some(rows) => view! { <textarea node_ref=area rows=rows on:input=typed></textarea> },
        None => view! { <input node_ref=line on:input=typed /> },
    }
}
