//! One task in a list.

use api::TaskView;
use leptos::prelude::*;

use super::TimeAgo;
use super::badge::{RiskBadge, StateBadge};
use crate::boxed::view;
use crate::control_flow::when;
use crate::navigation::Navigation;

#[component]
pub(crate) fn TaskRow(task: Memo<TaskView>) -> impl IntoView {
    let (nav, id) = (Navigation::current(), task.read_untracked().id);
    let waiting = move || task.with(|task| task.waiting_on.map(|_| task.progress().label()));
    view! {
        <li>
            <a
                class="task-row"
                href=move || nav.task_href(id)
                aria-current=move || (nav.task() == Some(id)).then_some("true")
                data-noscroll
            >
                <span class="id">{id.to_string()}</span>
                <span class="title">{move || task.read().title.clone()}</span>
                <span class="waiting">{waiting}</span>
                {when(move || task.read().risk, |risk| risk.map(|risk| view! { <RiskBadge risk /> }))}
                {when(move || task.read().state, |state| view! { <StateBadge state /> })}
                <TimeAgo at=Signal::derive(move || task.read().updated_at) />
            </a>
        </li>
    }
}
