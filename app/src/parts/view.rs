//! Shows a part, or what is in its place until its wasm has arrived.

use futures::FutureExt;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::fetch::Part;
use crate::boxed::view;
use crate::browser;
use crate::control_flow::when;
use crate::widgets::Notice;

const FAILURE: &str = "This part of the dashboard did not load. Check that `sdlc serve` is running. If it was \
                       upgraded, reload the page.";

#[derive(Clone, Copy, PartialEq)]
enum Wasm {
    OnItsWay,
    Failed,
    Here,
}

pub(crate) fn show(part: Part, build: Box<dyn Fn() -> Option<AnyView> + Send + Sync>) -> AnyView {
    let is_here = (part.fetch)().now_or_never() == Some(true);
    let wasm = RwSignal::new(if is_here { Wasm::Here } else { Wasm::OnItsWay });
    if !is_here {
        spawn_local(async move {
            part.fetch_patiently(&|| _ = wasm.try_set(Wasm::Failed)).await;
            wasm.try_set(Wasm::Here);
        });
    }
    let content = move |wasm| match wasm {
        Wasm::Here => build().into_any(),
        Wasm::OnItsWay => view! { <p class="loading" role="status">"Loading…"</p> },
        Wasm::Failed => view! {
            <Notice text=FAILURE.to_owned()>
                <button type="button" class="button" on:click=|_| browser::reload()>"Reload"</button>
            </Notice>
        },
    };
    // The mark tells a page that is not hydrated yet which parts it shows.
    view! { {when(move || wasm.get(), content)} <span hidden data-part=part.name></span> }
}
