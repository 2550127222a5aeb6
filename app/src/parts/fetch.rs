//! Fetches the parts' wasm.

use futures::future::LocalBoxFuture;
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;

const RETRY_MS: u32 = 3_000;

#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub name: &'static str,
    /// Resolves to whether the wasm has arrived. Once it has, it resolves at once.
    pub fetch: fn() -> LocalBoxFuture<'static, bool>,
}

impl Part {
    /// Tries until it arrives, since the server may be restarting.
    pub(super) async fn fetch_patiently(self, on_failure: &dyn Fn()) {
        while !(self.fetch)().await {
            on_failure();
            TimeoutFuture::new(RETRY_MS).await;
        }
    }
}

pub(crate) async fn fetch_those_shown(all: &[&[Part]]) {
    for part in all.iter().copied().flatten() {
        if let Ok(Some(_)) = document().query_selector(&format!("[data-part={}]", part.name)) {
            part.fetch_patiently(&|| ()).await;
        }
    }
}

/// Call this once the page is hydrated, so that a later click seldom waits. A failure is left for that click to show.
pub(crate) fn fetch_all(all: &'static [&[Part]]) {
    spawn_local(async {
        for part in all.iter().copied().flatten() {
            (part.fetch)().await;
        }
    });
}
