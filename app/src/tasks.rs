//! Tasks: searched on the server, and grouped by state.

use api::{BoardQuery, Column, Columns, Filter, State, window_rank};
use leptos::html::Input;
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::{each, when};
use crate::load::load;
use crate::navigation::Navigation;
use crate::panel::Panel;
use crate::preloaded::Preloaded;
use crate::server_fns;
use crate::snapshot::Snapshot;
use crate::widgets::{EmptyState, Glyph, Icon, StateBadge, TaskRow};

pub(crate) const SEARCH_BOX: &str = "search";
const PAGE: u32 = 25;

pub(crate) fn query(nav: Navigation) -> BoardQuery {
    let (q, filter, state, offset) =
        (nav.param("q"), nav.param("filter"), nav.param("state"), nav.param("offset"));
    BoardQuery { q, filter, state, limit: Some(PAGE), offset }
}

#[component]
pub(crate) fn TasksPanel() -> impl IntoView {
    let (snapshot, nav) = (Snapshot::current(), Navigation::current());
    let search = Memo::new(move |_| query(nav));
    let board = load(Preloaded::board(), move || {
        snapshot.track_events();
        server_fns::board(nav.workspace(), search.get())
    });
    let filter = move |(filter, label): (Option<Filter>, &'static str)| {
        let href =
            move || nav.with([("filter", filter.map(|f| f.to_string())), ("state", None), ("offset", None)]);
        let is_current =
            move || search.with(|search| search.filter == filter && search.state.is_none()).then_some("true");
        view! { <a href=href aria-current=is_current>{label}</a> }
    };
    let only_state = move |state: State| {
        view! {
            <a class="button" href=move || nav.with([("state", None), ("offset", None)]) title="Show every state">
                "Only " {state.label()} <Icon glyph=Glyph::Cross />
            </a>
        }
    };
    let filters = [
        (None, "All"),
        (Some(Filter::Active), "Active"),
        (Some(Filter::Blocked), "Blocked"),
        (Some(Filter::Done), "Done"),
    ];
    view! {
        <div class="tasks stack">
            <h1 class="unseen">"Tasks"</h1>
            <div class="toolbar">
                <SearchBox />
                <nav class="segments" aria-label="Filter">{filters.map(filter).collect_view()}</nav>
                {when(move || search.read().state, move |state| state.map(only_state))}
                <a class="button" href=nav.href(Panel::Import)>"Import a plan"</a>
            </div>
            {board.view(|board| view! { <Groups board /> })}
        </div>
    }
}

#[component]
fn SearchBox() -> impl IntoView {
    let (nav, input) = (Navigation::current(), NodeRef::<Input>::new());
    let words = Memo::new(move |_| nav.param::<String>("q").unwrap_or_default());
    // Back and Forward change the words too. What was typed before the wasm loaded is left alone.
    Effect::watch(
        move || words.get(),
        move |words, _, _| {
            if let Some(input) = input.get_untracked().filter(|input| input.value() != *words) {
                input.set_value(words);
            }
        },
        false,
    );
    let search = move |event| {
        let words = Some(event_target_value(&event)).filter(|words| !words.is_empty());
        nav.replace(nav.with([("q", words), ("state", None), ("offset", None)]));
    };
    view! {
        <label class="search">
            <Icon glyph=Glyph::Search />
            <input id=SEARCH_BOX node_ref=input type="search" aria-label="Search tasks"
                placeholder="Search tasks"
                value=words.get_untracked() on:input=search />
            <kbd aria-hidden="true">"/"</kbd>
        </label>
    }
}

#[component]
fn Groups(board: Memo<Columns>) -> impl IntoView {
    let (snapshot, nav) = (Snapshot::current(), Navigation::current());
    let groups = Memo::new(move |_| {
        let mut groups: Vec<_> = board.get().columns.into_iter().filter(|column| column.total > 0).collect();
        groups.sort_by_key(|column| (window_rank(column.state), !column.state.is_stuck()));
        groups
    });
    let nothing = move |(is_empty, has_tasks)| match (is_empty, has_tasks) {
        (false, _) => ().into_any(),
        (true, true) => view! {
            <EmptyState glyph=Glyph::Search title="No task matches">
                <a href=nav.href(Panel::Tasks)>"Show all tasks"</a>
            </EmptyState>
        },
        (true, false) => view! { <NoTasksYet /> },
    };
    view! {
        {when(move || (groups.read().is_empty(), snapshot.totals.read().tasks > 0), nothing)}
        <p class="muted" hidden=move || !board.read().more>
            "1,000+ tasks match, and these are the newest. Add words to narrow the search."
        </p>
        {each(move || groups.get(), |column| column.state, |column| view! { <Group column /> })}
    }
}

#[component]
pub(crate) fn NoTasksYet() -> impl IntoView {
    let [goal, import] = [Panel::Now, Panel::Import].map(|panel| Navigation::current().href(panel));
    view! {
        <EmptyState glyph=Glyph::Graph title="No tasks yet">
            <a href=goal>"Start from a goal"</a>
            ", or "
            <a href=import>"bring a plan from another tool"</a>
            "."
        </EmptyState>
    }
}

#[component]
fn Group(column: Memo<Column>) -> impl IntoView {
    let (nav, state): (_, State) = (Navigation::current(), column.read_untracked().state);
    let pages = move |(offset, total): (u32, usize)| {
        let link = move |offset: u32, label| {
            let href =
                move || nav.with([("state", Some(state.to_string())), ("offset", Some(offset.to_string()))]);
            view! { <a class="button" href=href>{label}</a> }
        };
        let end = offset.saturating_add(PAGE) as usize;
        (offset > 0 || end < total).then(|| {
            view! {
                <div class="actions pager">
                    <span class="muted">
                        {format!("{} to {} of {total}", (offset as usize + 1).min(total), end.min(total))}
                    </span>
                    {(offset > 0).then(|| link(offset.saturating_sub(PAGE), "Newer"))}
                    {(end < total).then(|| link(offset + PAGE, "Older"))}
                </div>
            }
        })
    };
    view! {
        <section class="group" aria-label=state.label()>
            <h2><StateBadge state /><span class="count">{move || column.read().total}</span></h2>
            <ul class="rows">
                {each(move || column.get().tasks, |task| task.id, |task| view! { <TaskRow task /> })}
            </ul>
            {when(move || (nav.param("offset").unwrap_or(0), column.read().total), pages)}
        </section>
    }
}
