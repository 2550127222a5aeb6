//! The bar at the top: the workspace selector and the tabs.

use api::{State, WorkspaceEntry};
use leptos::prelude::*;

use crate::boxed::view;
use crate::browser;
use crate::navigation::Navigation;
use crate::panel::Panel;
use crate::snapshot::Snapshot;
use crate::widgets::{Glyph, Icon, Select};

#[component]
pub(super) fn Header(
    workspaces: Vec<WorkspaceEntry>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let nav = Navigation::current();
    let current = nav.workspace();
    let label = |entry: &WorkspaceEntry| {
        if entry.is_protected && entry.id != current {
            format!("{} (locked)", entry.id)
        } else {
            entry.id.clone()
        }
    };
    let mut options: Vec<_> = workspaces.iter().map(|entry| (entry.id.clone(), label(entry))).collect();
    if options.iter().all(|(id, _)| *id != current) {
        options.insert(0, (current.clone(), "Choose a workspace".to_owned()));
    }
    options.extend(
        [("/clone", "Clone a repository…"), ("/add", "Add directory…"), ("/create", "Create new project…")]
            .map(|(url, name)| (url.to_owned(), name.to_owned())),
    );
    let pick = move |picked: String| {
        // Stay on New task when switching workspace. From any other panel, go to Now.
        let panel = nav.panel.get().filter(|&panel| panel == Panel::Plan).unwrap_or(Panel::Now);
        browser::go_to(&if picked.starts_with('/') { picked } else { panel.href(&picked) });
    };
    view! {
        <header class="bar">
            <img src="/icon.svg" alt="SDLC Flow" width="22" height="22" />
            <Select options value=current on_pick=pick attr:aria-label="Workspace" />
            {children.map(|children| children())}
        </header>
    }
}

#[component]
pub(super) fn Tabs() -> impl IntoView {
    let (snapshot, nav) = (Snapshot::current(), Navigation::current());
    let current = move |panel| move || (nav.panel.get() == Some(panel)).then_some("page");
    let tab = move |panel: Panel| {
        let count = Memo::new(move |_| {
            let totals = snapshot.totals.read();
            match panel {
                Panel::Now => totals.needs_you,
                Panel::Flow => totals.in_flight,
                Panel::Review => totals.in_review,
                _ => totals.tasks - totals.in_state(State::Done) - totals.in_state(State::Cancelled),
            }
        });
        let is_urgent = matches!(panel, Panel::Now | Panel::Review);
        view! {
            <a href=nav.href(panel) aria-current=current(panel)>
                {panel.label()}
                {move || (count.get() > 0).then(|| view! {
                    <span class="count" class:urgent=is_urgent>{count.get()}</span>
                })}
            </a>
        }
    };
    let is_stale = move || snapshot.stale.read().is_some();
    view! {
        <span class="state" role="img" aria-label="Protected"
            hidden=move || !snapshot.project.read().protected>
            <Icon glyph=Glyph::Lock />
        </span>
        <nav class="tabs" aria-label="Panels">{Panel::ALL[..4].iter().copied().map(tab).collect_view()}</nav>
        <a class="tag paused" href=nav.href(Panel::Now) hidden=move || !snapshot.project.read().paused>"Paused"</a>
        <span class="pulse" class:stale=is_stale role="status">
            {move || if is_stale() { "Stale" } else { "Live" }}
        </span>
        <a class="button" href=nav.href(Panel::Plan) aria-label="New task">
            <Icon glyph=Glyph::Plus />
            <span class="wide-only">"New task"</span>
        </a>
        <button type="button" class="quiet" aria-label="Switch between light and dark"
            on:click=|_| browser::switch_theme()>
            <Icon glyph=Glyph::Theme />
        </button>
        <a class="quiet" href=nav.href(Panel::Settings) aria-label="Settings"
            aria-current=current(Panel::Settings)>
            <Icon glyph=Glyph::Gear />
        </a>
    }
}
