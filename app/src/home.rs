//! The pages outside any workspace.

use leptos::prelude::*;
use leptos_router::components::Redirect;

use crate::add_directory::add_directory;
use crate::boxed::view;
use crate::panel::Panel;
use crate::server_fns;
use crate::widgets::{EmptyState, Glyph};

/// Goes to the default workspace, or asks for a first one.
#[component]
pub(crate) fn Home() -> impl IntoView {
    let workspace = Resource::new_str_blocking(|| (), |()| default_workspace());
    let page = move || {
        Suspend::new(async move {
            match workspace.await.as_str() {
                "" => add_directory(false),
                id => view! { <Redirect path=Panel::Now.href(id) /> },
            }
        })
    };
    leptos::view! { <Suspense>{page}</Suspense> }
}

/// Its id, or an empty string. As plain text, it needs no JSON reader in the wasm.
async fn default_workspace() -> String {
    let known = server_fns::workspaces().await.map(|list| list.workspaces).unwrap_or_default();
    known.into_iter().find(|entry| entry.is_default).map(|entry| entry.id).unwrap_or_default()
}

#[component]
pub(crate) fn NoSuchPage() -> impl IntoView {
    view! {
        <EmptyState glyph=Glyph::Search title="There is no such page">
            <a href="/" rel="external">"Go to the dashboard"</a>
        </EmptyState>
    }
}
