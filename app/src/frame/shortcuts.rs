//! Keyboard shortcuts, and the list that `?` opens.

use leptos::ev::{KeyboardEvent, keydown};
use leptos::html::Dialog;
use leptos::prelude::*;

use crate::boxed::view;
use crate::browser;
use crate::navigation::Navigation;
use crate::now::GOAL_BOX;
use crate::panel::Panel;
use crate::tasks::SEARCH_BOX;

const SHORTCUTS: [(&str, &str); 11] = [
    ("1 to 7", "Now, Flow, Tasks, Review, Settings, New task, Import"),
    ("n", "Write a goal"),
    ("Ctrl Enter", "Start the goal"),
    ("/", "Search tasks"),
    ("Esc", "Close the task"),
    ("j k", "Review: the next and the previous waiting change"),
    ("v", "Review: mark it as viewed, and go on"),
    ("a", "Review: approve those that were viewed"),
    ("+ − 0", "Zoom the map in, out, and to fit"),
    ("Arrows", "Pan the map"),
    ("?", "This list"),
];

#[component]
pub(super) fn Shortcuts() -> impl IntoView {
    let (nav, dialog) = (Navigation::current(), NodeRef::<Dialog>::new());
    let visit = move |panel, then_focus: &str| {
        if nav.panel.get_untracked() != Some(panel) {
            nav.go(nav.href(panel));
        }
        browser::focus(then_focus);
    };
    let on_key = move |event: KeyboardEvent| {
        let Some(dialog) = dialog.get_untracked() else { return };
        let Some(key) = browser::shortcut_key(&event) else { return };
        match key.as_str() {
            "?" => drop(dialog.show_modal()),
            "/" => visit(Panel::Tasks, SEARCH_BOX),
            "n" => visit(Panel::Now, GOAL_BOX),
            "Escape" if nav.task().is_some() && nav.panel.get().is_some_and(Panel::has_detail) => {
                nav.go(nav.with([("task", None)]));
            }
            key => {
                match key.parse::<usize>().ok().and_then(|number| Panel::ALL.get(number.checked_sub(1)?)) {
                    Some(&panel) => nav.go(nav.href(panel)),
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
    let rows = SHORTCUTS.map(|(key, does)| view! { <dt><kbd>{key}</kbd></dt><dd>{does}</dd> });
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
