//! The pages outside any workspace.

use domain::api::NewWorkspace;
use leptos::html::Input;
use leptos::prelude::*;
use leptos_router::components::Redirect;

use crate::place::Panel;
use crate::widgets::{Button, Command, Empty, Glyph, Refusal};
use crate::{api, browser};

/// Goes to the default workspace, or asks for a first one.
#[component]
pub(crate) fn Home() -> impl IntoView {
    let known = Resource::new_blocking(|| (), |()| api::workspaces());
    let page = move || {
        Suspend::new(async move {
            match known.await.ok().and_then(|list| list.workspaces.into_iter().find(|entry| entry.is_default))
            {
                Some(entry) => view! { <Redirect path=Panel::Now.href(&entry.id) /> }.into_any(),
                None => view! { <AddDirectory /> }.into_any(),
            }
        })
    };
    view! { <Suspense>{page}</Suspense> }
}

#[component]
pub(crate) fn AddDirectory() -> impl IntoView {
    let (command, path) = (Command::new(), NodeRef::<Input>::new());
    let add = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let path = path.get().map(|input| input.value()).unwrap_or_default();
        command.send(api::add_workspace(NewWorkspace::at(path)), |added| {
            browser::go_to(&Panel::Now.href(&added.id))
        });
    };
    view! {
        <main class="narrow">
            <form class="card stack" on:submit=add>
                <img src="/icon.svg" alt="" width="32" height="32" />
                <h1>"Which repository should agents work on?"</h1>
                <p class="muted">
                    "Agents work in copies of it, and your checkout stays as it is. "
                    "Add only a repository that you trust: its config and its tests will run on this machine."
                </p>
                <label class="field">
                    "Directory"
                    <input node_ref=path class="mono" placeholder="~/code/my-project" autofocus spellcheck="false" />
                </label>
                <div class="actions">
                    <Button command primary=true>"Add directory"</Button>
                    <Refusal command />
                </div>
            </form>
        </main>
    }
}

#[component]
pub(crate) fn NoSuchPage() -> impl IntoView {
    view! {
        <Empty glyph=Glyph::Search title="There is no such page">
            <a href="/" rel="external">"Go to the dashboard"</a>
        </Empty>
    }
}
