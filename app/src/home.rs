//! The pages outside any workspace.

use leptos::prelude::*;
use leptos_router::components::Redirect;

use crate::boxed::view;
use crate::panel::Panel;
use crate::parts;
use crate::server_fns;
use crate::widgets::{EmptyState, Glyph};

/// Goes to the default workspace, or asks for a first one.
#[component]
pub(crate) fn Home() -> impl IntoView {
    let known = Resource::new_blocking(|| (), |()| server_fns::workspaces());
    let page = move || {
        Suspend::new(async move {
            match known.await.ok().and_then(|list| list.workspaces.into_iter().find(|entry| entry.is_default))
            {
                Some(entry) => view! { <Redirect path=Panel::Now.href(&entry.id) /> },
                None => parts::add_directory(false),
            }
        })
    };
    leptos::view! { <Suspense>{page}</Suspense> }
}

#[component]
pub(crate) fn NoSuchPage() -> impl IntoView {
    view! {
        <EmptyState glyph=Glyph::Search title="There is no such page">
            <a href="/" rel="external">"Go to the dashboard"</a>
        </EmptyState>
    }
}
