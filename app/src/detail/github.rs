//! A task's issue and pull request.

use domain::api::{PullRequest, PullStatus, Thread};
use leptos::prelude::*;

pub(super) fn link(noun: &str, Thread { number, url, .. }: Thread) -> AnyView {
    view! { <a href=url rel="external noreferrer" target="_blank">{format!("{noun} #{number}")}</a> }
        .into_any()
}

pub(crate) fn pull_request(PullRequest { status, thread, .. }: PullRequest) -> AnyView {
    let standing = match status {
        PullStatus::Opening => "Its pull request is being gated",
        PullStatus::Failed => "Its pull request could not be opened",
        PullStatus::Open => " is open",
        PullStatus::Merged => " is merged",
        PullStatus::Closed => " is closed",
    };
    view! { <span class="muted">{thread.map(|thread| link("Pull request", thread))}{standing}</span> }
        .into_any()
}
