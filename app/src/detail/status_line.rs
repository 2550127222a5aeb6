//! The line under a task's title: its state, its risk and related tasks.

use api::{TaskId, TaskView};
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::navigation::Navigation;
use crate::widgets::{RiskBadge, StateBadge};

#[component]
pub(crate) fn StatusLine(task: Memo<TaskView>) -> impl IntoView {
    let nav = Navigation::current();
    let link = move |(words, id): (&'static str, Option<TaskId>)| {
        id.map(|id| view! { <a class="muted" href=move || nav.task_href(id)>{words} {id.to_string()}</a> })
    };
    when(
        move || {
            task.with(|task| {
                let links = [
                    ("Step of ", task.parent_id),
                    ("Stacked on ", task.stacked_on.last().copied()),
                    ("Reverted by ", task.reverted_by),
                    ("Proposed by ", task.created_by.map(|run| run.task)),
                ];
                (
                    task.state,
                    task.waiting_on.map(|_| task.progress().label()),
                    task.risk,
                    links,
                    task.imported,
                    task.base_branch.clone(),
                )
            })
        },
        move |(state, waiting, risk, links, is_imported, base_branch)| {
            view! {
                <p class="standing">
                    <StateBadge state />
                    {waiting.map(|waiting| view! { <span class="muted">{waiting}</span> })}
                    {risk.map(|risk| view! { <RiskBadge risk /> })}
                    {is_imported.then(|| view! { <span class="muted">"Imported as finished"</span> })}
                    {base_branch.map(|name| view! { <span class="muted">"For " <code>{name}</code></span> })}
                    {links.map(link).collect_view()}
                </p>
            }
        },
    )
}
