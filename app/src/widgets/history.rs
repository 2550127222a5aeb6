//! A list of events.

use api::{Event, EventKind};
use leptos::prelude::*;

use super::text::inline_code;
use super::time_ago::TimeAgo;
use crate::boxed::view;
use crate::control_flow::each;
use crate::navigation::Navigation;

/// The newest `limit` events, newest first, without plain updates and Planner messages.
#[component]
pub(crate) fn History(
    events: Signal<Vec<Event>>,
    limit: usize,
    #[prop(optional)] with_tasks: bool,
) -> impl IntoView {
    let nav = Navigation::current();
    let shown = move || {
        events
            .get()
            .into_iter()
            .rev()
            .filter(|event| !matches!(event.kind, EventKind::Updated | EventKind::PlannerMessage))
            .take(limit)
            .collect()
    };
    let line = move |event: Memo<Event>| {
        let Event { task_id, message, at, .. } = event.get();
        let link = |id: api::TaskId| {
            view! {
                <a class="id" href=move || nav.task_href(id) data-noscroll>{id.to_string()}</a>
            }
        };
        view! {
            <li>
                <span>{task_id.filter(|_| with_tasks).map(link)} {inline_code(&message)}</span>
                <TimeAgo at />
            </li>
        }
    };
    view! { <ol class="history" data-empty="Nothing yet.">{each(shown, |event: &Event| event.id, line)}</ol> }
}
