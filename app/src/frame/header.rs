//! The slim bar at the top.

use domain::State;
use domain::api::WorkspaceEntry;
use leptos::prelude::*;

use crate::browser;
use crate::live::Live;

use crate::place::{Panel, Place};
use crate::widgets::{Choice, Glyph, Icon};

#[component]
pub(super) fn Header(
    workspaces: Vec<WorkspaceEntry>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let place = Place::here();
    let here = place.workspace();
    let label = |entry: &WorkspaceEntry| {
        if entry.is_protected && entry.id != here {
            format!("{} (locked)", entry.id)
        } else {
            entry.id.clone()
        }
    };
    let mut options: Vec<_> = workspaces.iter().map(|entry| (entry.id.clone(), label(entry))).collect();
    if options.iter().all(|(id, _)| *id != here) {
        options.insert(0, (here.clone(), "Choose a workspace".to_owned()));
    }
    options.extend(
        [("/clone", "Clone from GitHub…"), ("/add", "Add directory…"), ("/create", "Create new project…")]
            .map(|(url, name)| (url.to_owned(), name.to_owned())),
    );
    let pick = move |picked: String| {
        // Someone who is starting a task goes on doing so in the other workspace.
        let panel = place.panel.get().filter(|&panel| panel == Panel::Plan).unwrap_or(Panel::Now);
        browser::go_to(&if picked.starts_with('/') { picked } else { panel.href(&picked) });
    };
    view! {
        <header class="bar">
            <img src="/icon.svg" alt="SDLC Flow" width="22" height="22" />
            <Choice options value=here on_pick=pick attr:aria-label="Workspace" />
            {children.map(|children| children())}
        </header>
    }
}

#[component]
pub(super) fn Tabs() -> impl IntoView {
    let (live, place) = (Live::here(), Place::here());
    let current = move |panel| move || (place.panel.get() == Some(panel)).then_some("page");
    let tab = move |panel: Panel| {
        let count = Memo::new(move |_| {
            let totals = live.totals.read();
            match panel {
                Panel::Now => totals.needs_you,
                Panel::Flow => totals.in_flight,
                Panel::Review => totals.in_review,
                _ => totals.tasks - totals.in_state(State::Done) - totals.in_state(State::Cancelled),
            }
        });
        let is_urgent = matches!(panel, Panel::Now | Panel::Review);
        view! {
            <a href=place.href(panel) aria-current=current(panel)>
                {panel.label()}
                {move || (count.get() > 0).then(|| view! {
                    <span class="count" class:urgent=is_urgent>{count.get()}</span>
                })}
            </a>
        }
    };
    let is_stale = move || live.stale.read().is_some();
    view! {
        <span class="state" role="img" aria-label="Protected" hidden=move || !live.project.read().protected>
            <Icon glyph=Glyph::Lock />
        </span>
        <nav class="tabs" aria-label="Panels">{Panel::ALL[..4].iter().copied().map(tab).collect_view()}</nav>
        <span class="pulse" class:stale=is_stale role="status">
            {move || if is_stale() { "Stale" } else { "Live" }}
        </span>
        <a class="button" href=place.href(Panel::Plan) aria-label="New task">
            <Icon glyph=Glyph::Plus />
            <span class="wide-only">"New task"</span>
        </a>
        <button type="button" class="quiet" aria-label="Switch between light and dark"
            on:click=|_| browser::switch_theme()>
            <Icon glyph=Glyph::Theme />
        </button>
        <a class="quiet" href=place.href(Panel::Settings) aria-label="Settings"
            aria-current=current(Panel::Settings)>
            <Icon glyph=Glyph::Gear />
        </a>
    }
}
