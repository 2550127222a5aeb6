//! A run's checklist, which the agent updates as it works.

use api::Run;
use api::checklist::{Item, ItemStatus};
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::widgets::{Glyph, Icon};

/// `only_unfinished` leaves out completed items, for a reviewer.
#[component]
pub(crate) fn Checklist(run: Memo<Run>, #[prop(optional)] only_unfinished: bool) -> impl IntoView {
    let items = move || {
        let mut items = run.read().checklist.items.clone();
        items.retain(|item| !only_unfinished || item.status != ItemStatus::Completed);
        items
    };
    let list = |items: Vec<Item>| {
        view! {
            <ul class="run-checklist" aria-label="Checklist">{items.into_iter().map(row).collect_view()}</ul>
        }
    };
    when(items, move |items| (!items.is_empty()).then(|| list(items)))
}

fn row(Item { description, status, note, .. }: Item) -> impl IntoView {
    let (tone, glyph, label) = match status {
        ItemStatus::Pending => ("is-backlog", Glyph::Dashed, "Open"),
        ItemStatus::InProgress => ("is-in_progress", Glyph::Play, "In progress"),
        ItemStatus::Completed => ("is-done", Glyph::CircleTick, "Done"),
        ItemStatus::Failed => ("is-failed", Glyph::CircleCross, "Failed"),
    };
    view! {
        <li class=tone>
            <Icon glyph />
            <span class="unseen">{label} ": "</span>
            <span>{description} {note.map(|note| view! { <span class="muted">{note}</span> })}</span>
        </li>
    }
}
