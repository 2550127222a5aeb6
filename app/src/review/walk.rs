//! Walks the waiting changes in order, from the keyboard or with buttons.

use api::{RunId, TaskId, TaskView, reading_order};
use leptos::ev::{KeyboardEvent, keydown};
use leptos::prelude::*;

use super::approve_viewed::ApproveViewed;
use crate::boxed::view;
use crate::control_flow::when;
use crate::navigation::Navigation;
use crate::snapshot::Snapshot;
use crate::widgets::{Button, Command, CommandError};
use crate::{browser, server_fns};

/// Each comes after the changes beneath it.
pub(super) fn waiting_in_order(snapshot: Snapshot) -> Vec<TaskView> {
    let mut tasks = snapshot.tasks(|task| task.progress().waits_for_review());
    tasks.sort_unstable_by_key(|task| reading_order(task.id, &task.stacked_on));
    tasks
}

#[component]
pub(super) fn Walk(shown: Memo<Option<TaskId>>, shown_run: RwSignal<Option<RunId>>) -> impl IntoView {
    let (snapshot, nav, command) = (Snapshot::current(), Navigation::current(), Command::new());
    let waiting = Memo::new(move |_| waiting_in_order(snapshot));
    let place = move || waiting.read().iter().position(|task| Some(task.id) == shown.get());
    let current = move || waiting.read().get(place()?).cloned();
    let neighbour = move |is_next: bool| {
        let count = Some(waiting.read().len()).filter(|&count| count > 0)?;
        let index = place().map_or(0, |place| (place + if is_next { 1 } else { count - 1 }) % count);
        Some(waiting.read()[index].id).filter(|&id| Some(id) != shown.get())
    };
    let go = move |id: Option<TaskId>| {
        if let Some(id) = id {
            nav.go(nav.review_href(id));
            window().scroll_to_with_x_and_y(0.0, 0.0);
        }
    };
    let toggle_viewed = move || {
        // Among candidates, approving is a pick, which no mark can stand for.
        let Some(TaskView { id, is_viewed, .. }) = current().filter(|task| task.candidates.is_empty()) else {
            return;
        };
        // The snapshot may know of a newer run than the one that was read.
        let Some(run) = shown_run.get().filter(|run| run.task == id) else { return };
        let unviewed = |task: &&TaskView| !task.is_viewed && task.id != id;
        let next = waiting
            .with(|all| all[place().unwrap_or(0)..].iter().chain(all).find(unviewed).map(|task| task.id));
        command.send(server_fns::mark_viewed(nav.workspace(), run, !is_viewed), move |()| {
            go(next.filter(|_| !is_viewed))
        });
    };
    let is_confirming = RwSignal::new(false);

    let on_key = move |event: KeyboardEvent| {
        match browser::shortcut_key(&event).as_deref() {
            Some("j") => go(neighbour(true)),
            Some("k") => go(neighbour(false)),
            // A key that is held down must not mark changes that nobody has seen.
            Some("v") if !event.repeat() => toggle_viewed(),
            Some("a") if waiting.read().iter().any(|task| task.is_viewed) => is_confirming.set(true),
            _ => return,
        }
        event.prevent_default();
    };
    Effect::new(move || {
        let listener = window_event_listener(keydown, on_key);
        on_cleanup(|| listener.remove());
    });

    let next_link = move |id: TaskId| view! { <a class="button" href=nav.review_href(id)>"Next to review: " {id.to_string()} <kbd>"j"</kbd></a> };
    let mark = move |is_viewed: bool| {
        let label = if is_viewed { "Mark as not viewed" } else { "Mark as viewed" };
        view! { <Button command on_press=toggle_viewed>{label} <kbd>"v"</kbd></Button> }
    };
    let can_be_marked =
        move || current().filter(|task| task.candidates.is_empty()).map(|task| task.is_viewed);
    view! {
        <span class="muted">{move || place().map(|place| format!("{} of {} waiting", place + 1, waiting.read().len()))}</span>
        {when(can_be_marked, move |is_viewed| is_viewed.map(mark))}
        {when(move || neighbour(true), move |id| id.map(next_link))}
        <ApproveViewed waiting is_confirming />
        <CommandError command />
    }
}
