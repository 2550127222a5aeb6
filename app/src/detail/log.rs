//! A transcript or a gate's output. One page is in the document at a time, however long the log is.

use std::collections::HashMap;

use api::{EntryKind, LogEntry, LogPage, LogQuery, RunId};
use leptos::html::Div;
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::each;
use crate::load::load;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::snapshot::Snapshot;
use crate::widgets::{Glyph, Icon};

#[derive(Clone, Copy, PartialEq)]
enum Position {
    /// The last page, which is fetched again while the run lasts.
    End,
    From(u64),
    Before(u64),
}

#[component]
pub(super) fn Log(run: RunId, file: Option<String>) -> impl IntoView {
    let (snapshot, nav, position) =
        (Snapshot::current(), Navigation::current(), RwSignal::new(Position::End));
    let label = if file.is_some() { "Gate output" } else { "Transcript" };
    let page = load(None, move || {
        let query = LogQuery { html: Some(true), ..LogQuery::of(run, file.clone()) };
        let query = match position.get() {
            Position::End => LogQuery { tail: Some(true), ..query },
            Position::From(offset) => LogQuery { offset: Some(offset), ..query },
            Position::Before(end) => LogQuery { before: Some(end), ..query },
        };
        server_fns::log(nav.workspace(), query)
    });
    Effect::watch(
        move || snapshot.now.get(),
        move |_, _, _| {
            let may_grow = page.value.read_untracked().as_ref().is_some_and(|page: &LogPage| page.live);
            if may_grow && position.get_untracked() == Position::End {
                page.reload();
            }
        },
        false,
    );
    page.view(move |page| {
        // The box starts at its end, but a page that was reached by going forward is read from its start.
        let (scroller, start) = (NodeRef::<Div>::new(), Memo::new(move |_| page.read().start));
        let scroll = move || {
            let top =
                if matches!(position.try_get_untracked(), Some(Position::From(_))) { i32::MIN } else { 0 };
            scroller
                .try_get_untracked()
                .flatten()
                .into_iter()
                .for_each(|scroller| scroller.set_scroll_top(top));
        };
        Effect::watch(move || start.get(), move |_, _, _| request_animation_frame(scroll), false);
        let page_button =
            move |name: &'static str, to: fn(&LogPage) -> Position, is_possible: fn(&LogPage) -> bool| {
                view! {
                    <button type="button" class="button" disabled=move || !page.with(is_possible)
                        on:click=move |_| position.set(page.with(to))>{name}</button>
                }
            };
        let nothing = move || if page.read().live { "Waiting for output…" } else { "There was no output." };
        view! {
            <div node_ref=scroller class="output from-end log" role="group" aria-label=label tabindex="0">
                <div data-empty=nothing>
                    {each(move || keyed(&page.read()), |(key, _)| key.clone(), entry)}
                </div>
            </div>
            <div class="actions pager"
                hidden=move || page.with(|page| page.start == 0 && page.end == page.size)>
                <span class="muted">
                    {move || page.with(|page| {
                        format!("{} to {} of {} kB", page.start / 1000, page.end / 1000, page.size / 1000)
                    })}
                </span>
                {page_button("Start", |_| Position::From(0), |page| page.start > 0)}
                {page_button("Earlier", |page| Position::Before(page.start), |page| page.start > 0)}
                {page_button("Later", |page| Position::From(page.end), |page| page.end < page.size)}
                {page_button("End", |_| Position::End, |page| page.end < page.size || page.live)}
            </div>
        }
    })
}

/// Keys that stay the same as the log grows, so that an opened tool call stays open.
fn keyed(page: &LogPage) -> Vec<((String, usize), LogEntry)> {
    let mut seen = HashMap::<_, usize>::new();
    let with_key = |entry: &LogEntry| {
        let name = entry
            .tool
            .as_ref()
            .map_or_else(|| format!("{} {:?}", entry.kind, entry.at), |tool| tool.id.clone());
        let repeat = *seen.entry(name.clone()).and_modify(|count| *count += 1).or_default();
        ((name, repeat), entry.clone())
    };
    page.entries.iter().map(with_key).collect()
}

/// The HTML was escaped or sanitised on the server.
fn entry(keyed: Memo<((String, usize), LogEntry)>) -> AnyView {
    let html = Memo::new(move |_| keyed.read().1.html.clone().unwrap_or_default());
    let tool = move || keyed.read().1.tool.clone();
    let status = move || match tool().map(|tool| tool.status).as_deref() {
        Some("completed") => "done",
        Some("failed") => "failed",
        _ => "running",
    };
    match keyed.read().1.kind {
        EntryKind::Message => view! { <div class="markdown" inner_html=html></div> },
        EntryKind::Output => view! { <pre inner_html=html></pre> },
        EntryKind::Note => view! { <p class="remark" inner_html=html></p> },
        EntryKind::Thought => view! {
            <details>
                <summary><Icon glyph=Glyph::Chevron /><span class="title">"Thinking"</span></summary>
                <div class="markdown" inner_html=html></div>
            </details>
        },
        EntryKind::Tool => view! {
            <details>
                <summary>
                    <Icon glyph=Glyph::Chevron />
                    <span class="title">{move || tool().map(|tool| tool.title)}</span>
                    <span class="muted">{status}</span>
                </summary>
                <pre inner_html=html></pre>
            </details>
        },
    }
}
