//! Keyboard shortcuts, and the list that `?` opens.

use leptos::ev::{KeyboardEvent, keydown};
use leptos::html::Dialog;
use leptos::prelude::*;

use crate::browser;
use crate::now::GOAL_BOX;
use crate::place::{Panel, Place};
use crate::tasks::SEARCH_BOX;

const KEYS: [(&str, &str); 8] = [
    ("1 to 7", "Now, Flow, Tasks, Review, Settings, New task, Import"),
    ("n", "Write a goal"),
    ("Ctrl Enter", "Start the goal"),
    ("/", "Search tasks"),
    ("Esc", "Close the task"),
    ("+ − 0", "Zoom the map in, out, and to fit"),
    ("Arrows", "Pan the map"),
    ("?", "This list"),
];

#[component]
pub(super) fn Keys() -> impl IntoView {
    let (place, dialog) = (Place::here(), NodeRef::<Dialog>::new());
    let visit = move |panel, then_focus: &str| {
        if place.panel.get_untracked() != Some(panel) {
            place.go(place.href(panel));
        }
        browser::focus(then_focus);
    };
    let on_key = move |event: KeyboardEvent| {
        let Some(dialog) = dialog.get_untracked() else { return };
        let fields = "input:not([type=checkbox], [type=radio]), textarea, select";
        let is_typing = event_target::<web_sys::Element>(&event).matches(fields).unwrap_or(false);
        if is_typing || dialog.open() || event.ctrl_key() || event.meta_key() || event.alt_key() {
            return;
        }
        match event.key().as_str() {
            "?" => drop(dialog.show_modal()),
            "/" => visit(Panel::Tasks, SEARCH_BOX),
            "n" => visit(Panel::Now, GOAL_BOX),
            "Escape" if place.task().is_some() && place.panel.get().is_some_and(Panel::has_detail) => {
                place.go(place.with([("task", None)]));
            }
            key => {
                match key.parse::<usize>().ok().and_then(|number| Panel::ALL.get(number.checked_sub(1)?)) {
                    Some(&panel) => place.go(place.href(panel)),
                    None => return,
                }
            }
        }
        event.prevent_default();
    };
    Effect::new(move || {
        let listener = window_event_listener(keydown, on_key);
        on_cleanup(|| listener.remove());
    });
    let rows = KEYS.map(|(key, does)| view! { <dt><kbd>{key}</kbd></dt><dd>{does}</dd> });
    view! {
        <dialog node_ref=dialog class="card" aria-label="Keyboard shortcuts">
            <form method="dialog" class="stack">
                <h2>"Keyboard shortcuts"</h2>
                <dl class="facts">{rows.collect_view()}</dl>
                <div class="actions"><button class="button">"Close"</button></div>
            </form>
        </dialog>
    }
}
