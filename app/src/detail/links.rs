//! A list of links to other tasks.

use api::TaskLink;
use leptos::prelude::*;

use crate::boxed::view;
use crate::navigation::Navigation;
use crate::widgets::StateBadge;

pub(super) fn links(heading: &'static str, tasks: Vec<TaskLink>) -> impl IntoView {
    let nav = Navigation::current();
    let row = move |TaskLink { id, title, state }| {
        view! {
            <li>
                <a class="task-row" href=move || nav.task_href(id) data-noscroll>
                    <span class="id">{id.to_string()}</span>
                    <span class="title">{title}</span>
                    <StateBadge state />
                </a>
            </li>
        }
    };
    (!tasks.is_empty()).then(|| {
        view! {
            <section>
                <h3>{heading}</h3><ul class="rows">{tasks.into_iter().map(row).collect_view()}</ul>
            </section>
        }
    })
}
