//! A task's issue and pull request.

use crate::navigation::Navigation;
use crate::widgets::{Glyph, Icon};
use api::{CheckStatus, PullCheck, PullRequest, PullReview, PullStatus, TaskId, Thread};
use leptos::prelude::*;

use crate::boxed::view;

pub(super) fn thread_link(noun: &str, thread: Thread) -> AnyView {
    let text = format!("{noun} {thread}");
    view! { <a href=thread.url rel="external noreferrer" target="_blank">{text}</a> }
}

pub(crate) fn pull_request(PullRequest { status, thread, chain, .. }: PullRequest) -> AnyView {
    let status_text = match status {
        PullStatus::Opening => "Its pull request is being gated",
        PullStatus::Failed => "Its pull request could not be opened",
        PullStatus::Open if !chain.is_empty() => "It has a chain of pull requests",
        PullStatus::Open => " is open",
        PullStatus::Merged => " is merged",
        PullStatus::Closed => " is closed",
    };
    let link = thread.map(|thread| thread_link("Pull request", thread));
    view! { <span class="muted">{link}{status_text}</span> }
}

/// Its checks, reviews and repairs, or the steps of its chain.
pub(super) fn pull_request_details(
    PullRequest { checks, reviews, repairs, chain, .. }: PullRequest,
) -> Option<AnyView> {
    let nav = Navigation::current();
    let check = |PullCheck { name, status, url }| {
        let (class, glyph) = match status {
            CheckStatus::Passed => ("state is-done", Glyph::CircleTick),
            CheckStatus::Failed => ("state is-failed", Glyph::CircleCross),
            CheckStatus::Pending | CheckStatus::Skipped => ("state is-backlog", Glyph::Dashed),
        };
        let href = Some(url).filter(|url| !url.is_empty());
        view! {
            <li class="standing">
                <span class=class><Icon glyph />{status.as_str()}</span>
                <a href=href rel="external noreferrer" target="_blank">{name}</a>
            </li>
        }
    };
    let review = |PullReview { author, status }| view! { <li>{format!("{author} {}", status.verb())}</li> };
    let link = move |id: TaskId| view! { <a class="id" href=move || nav.task_href(id)>{id.to_string()}</a> };
    let tasks = |label: &'static str, ids: Vec<TaskId>| {
        (!ids.is_empty())
            .then(|| view! { <li class="standing">{label}{ids.into_iter().map(link).collect_view()}</li> })
    };
    (checks.len() + reviews.len() + repairs.len() + chain.len() > 0).then(|| {
        view! {
            <ul class="plain" aria-label="On its pull request">
                {checks.into_iter().map(check).collect_view()}
                {reviews.into_iter().map(review).collect_view()}
                {tasks("Repairs:", repairs)}
                {tasks("One for each of:", chain)}
            </ul>
        }
    })
}
