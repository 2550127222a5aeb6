//! A workspace's page: the header, the current panel and the open task.
use api::{Error, Flow, WorkspaceEntry};
use leptos::prelude::*;
use leptos_meta::Title;

use super::first_page::{FirstPage, first_page};
use super::header::{Header, Tabs};
use super::notifications::notify_of_new_steps;
use super::panels;
use super::shortcuts::Shortcuts;
use crate::boxed::view;
use crate::browser;
use crate::control_flow::when;
use crate::drafts::Drafts;
use crate::home::NoSuchPage;
use crate::navigation::Navigation;
use crate::now::NowPanel;
use crate::panel::Panel;
use crate::pin::{self, LockedBar};
use crate::preloaded::Preloaded;
use crate::server_fns::NestedFlow;
use crate::snapshot::Snapshot;
use crate::widgets::Notice;

#[component]
pub(crate) fn WorkspacePage() -> impl IntoView {
    let nav = Navigation::provide();
    let first = Resource::new_str_blocking(|| (), move |()| first_page(nav));
    let page = move || {
        Suspend::new(async move {
            let FirstPage { workspaces, flow, preloaded } = first.await;
            match flow {
                Ok(NestedFlow(flow)) => view! { <Dashboard workspaces flow preloaded /> },
                Err(error) => {
                    let is_known = workspaces.iter().any(|entry| entry.id == nav.workspace());
                    view! { <Header workspaces /> {panels::cannot_open(error.0, is_known)} }
                }
            }
        })
    };
    leptos::view! { <Suspense>{page}</Suspense> }
}

#[component]
fn Dashboard(workspaces: Vec<WorkspaceEntry>, flow: Flow, preloaded: Preloaded) -> impl IntoView {
    provide_context(preloaded);
    let (snapshot, nav, is_hydrated) =
        (Snapshot::provide(flow), Navigation::current(), browser::Hydrated::signal());
    pin::provide();
    Drafts::provide(&nav.workspace());
    notify_of_new_steps(snapshot);
    let title = move || {
        let count = Some(snapshot.totals.read().needs_you)
            .filter(|&count| count > 0)
            .map(|count| format!("({count}) "));
        let panel = nav.panel.get().map_or("Not found", Panel::label);
        format!("{}{panel} · {} · SDLC Flow", count.unwrap_or_default(), snapshot.project.read().name)
    };
    let panel = |panel| match panel {
        Some(Panel::Now) => view! { <NowPanel /> },
        Some(Panel::Flow) => panels::flow(),
        Some(Panel::Tasks) => panels::tasks(),
        Some(Panel::Review) => panels::review(),
        Some(Panel::Plan) => panels::planner(),
        Some(Panel::Import) => panels::import(),
        Some(Panel::Settings) => panels::settings(),
        None => view! { <NoSuchPage /> },
    };
    let open_task = Memo::new(move |_| nav.task().filter(|_| nav.panel.get().is_some_and(Panel::has_detail)));
    let stale = |error: Option<Error>| {
        error.map(|error| view! { <Notice text=format!("This is the last known state. {}", error.detail) /> })
    };
    let is_protected = move || snapshot.project.read().protected;
    let toast = move || snapshot.toast.get().map(|text| view! { <p>{text}</p> });
    view! {
        <Title text=title />
        <Header workspaces><Tabs /></Header>
        {when(is_protected, |protected| protected.then(|| view! { <LockedBar /> }))}
        <div class="body" class:with-detail=move || open_task.get().is_some()
            data-ready=move || is_hydrated.get()>
            <main>
                {when(move || snapshot.stale.get(), stale)}
                {when(move || nav.panel.get(), panel)}
            </main>
            {when(move || open_task.get(), |id| id.map(panels::task))}
        </div>
        <div class="toast" role="status">{toast}</div>
        <Shortcuts />
    }
}
