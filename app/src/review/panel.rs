//! The Review panel, which picks the task to show.

use api::{PreviewQuery, TaskId, TaskView};
use leptos::prelude::*;

use super::preview::{PreviewButton, PreviewPane, open_preview};
use super::task::TaskReview;
use super::walk::{Walk, waiting_in_order};
use crate::boxed::view;
use crate::control_flow::when;
use crate::detail::load_task;
use crate::navigation::Navigation;
use crate::snapshot::Snapshot;
use crate::widgets::{ClickGuard, EmptyState, Glyph, Select};

#[component]
pub(crate) fn ReviewPanel() -> impl IntoView {
    let (snapshot, nav) = (Snapshot::current(), Navigation::current());
    let first_waiting =
        move || waiting_in_order(snapshot).into_iter().min_by_key(|task| task.is_viewed).map(|task| task.id);
    // Keep showing the same task after its verdict, until the user picks another.
    let default_task =
        Memo::new(move |shown: Option<&Option<TaskId>>| shown.copied().flatten().or_else(first_waiting));
    let shown = Memo::new(move |_| nav.task().or_else(|| default_task.get()));
    let guard = ClickGuard::new();
    guard.hold_on_change(move || shown.get());
    // Another task's app beside this diff would mislead.
    let preview = Memo::new(move |_| {
        open_preview(nav).filter(|query| query.task.is_none() || query.task == shown.get())
    });
    let all_together = || view! { <PreviewButton query=PreviewQuery { task: None, run: None } label="Preview all that waits" /> };
    let options = Signal::derive(move || {
        let mut tasks = snapshot.tasks(|task| task.work.is_some());
        tasks.sort_unstable_by_key(|task| (!task.progress().waits_for_review(), std::cmp::Reverse(task.id)));
        let label = |task: &TaskView| format!("{} · {} · {}", task.id, task.progress().label(), task.title);
        let mut options: Vec<_> = tasks.iter().map(|task| (task.id.to_string(), label(task))).collect();
        let current = shown.get().map(|id| id.to_string()).unwrap_or_default();
        if options.iter().all(|(id, _)| *id != current) {
            options.insert(
                0,
                (current.clone(), if current.is_empty() { "Choose a task".to_owned() } else { current }),
            );
        }
        options
    });
    let value = Signal::derive(move || shown.get().map(|id| id.to_string()).unwrap_or_default());
    let pick = move |id: String| id.parse().into_iter().for_each(|id| nav.go(nav.review_href(id)));
    let shown_run = RwSignal::new(None);
    let body = move |id: Option<TaskId>| match id {
        Some(id) => load_task(id).view(move |detail| view! { <TaskReview detail shown_run /> }),
        None => nothing_to_review(),
    };
    guard.over(move || view! {
        <div class="review stack">
            <h1 class="unseen">"Review"</h1>
            <div class="toolbar">
                <Select options value on_pick=pick attr:aria-label="Task" />
                <Walk shown shown_run />
                {when(move || snapshot.totals.read().in_review > 1, move |several| several.then(all_together))}
            </div>
            <div class="review-body" class:with-preview=move || preview.read().is_some()>
                <div class="stack">{when(move || shown.get(), body)}</div>
                {when(move || preview.get(), |query| query.map(|query| view! { <PreviewPane query /> }))}
            </div>
        </div>
    })
}

fn nothing_to_review() -> AnyView {
    view! {
        <EmptyState glyph=Glyph::Eye title="Nothing waits for review">
            "A change that is too risky to merge by itself appears here. \
             Choose any task above to read its runs."
        </EmptyState>
    }
}
