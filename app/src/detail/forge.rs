//! A task's issue and pull request.

use api::{PullRequest, PullStatus, Thread};
use leptos::prelude::*;

use crate::boxed::view;

pub(super) fn thread_link(noun: &str, Thread { number, url, .. }: Thread) -> AnyView {
    view! { <a href=url rel="external noreferrer" target="_blank">{format!("{noun} #{number}")}</a> }
}

pub(crate) fn pull_request(PullRequest { status, thread, .. }: PullRequest) -> AnyView {
    let status_text = match status {
        PullStatus::Opening => "Its pull request is being gated",
        PullStatus::Failed => "Its pull request could not be opened",
        PullStatus::Open => " is open",
        PullStatus::Merged => " is merged",
        PullStatus::Closed => " is closed",
    };
    let link = thread.map(|thread| thread_link("Pull request", thread));
    view! { <span class="muted">{link}{status_text}</span> }
}
