//! The map's nodes and edges.

use api::layout::{NODE_HEIGHT, NODE_WIDTH, PlacedEdge, PlacedNode};
use api::{State, TaskId};
use leptos::prelude::*;

use super::map_state::MapState;
use crate::boxed::view;
use crate::navigation::Navigation;
use crate::snapshot::Snapshot;
use crate::widgets::{Glyph, state_class};

#[component]
pub(super) fn Edge(map: MapState, edge: Memo<PlacedEdge<TaskId>>) -> impl IntoView {
    let (snapshot, PlacedEdge { from, to, .. }) = (Snapshot::current(), edge.get_untracked());
    let is_inferred =
        move || snapshot.flow.read().task(to).is_some_and(|to| to.inferred_depends_on.contains(&from));
    let style = move || {
        let flow = snapshot.flow.read();
        let (Some(from), Some(to)) = (flow.task(from), flow.task(to)) else { return "idle" };
        match (from.state, to.state) {
            (before, after) if before.is_stuck() || after.is_stuck() => "stuck",
            _ if to.stacked_on.contains(&from.id) => "stacked",
            (State::Done, _) if to.progress().is_in_flight() => "active",
            (State::Done, _) => "finished",
            _ => "idle",
        }
    };
    view! {
        <path class="edge" class:inferred=is_inferred class:dimmed=move || map.is_dimmed(&[from, to])
            data-look=style data-edge=format!("{from}-{to}")
            d=move || edge.read().path.clone() />
    }
}

#[component]
pub(super) fn Node(map: MapState, node: Memo<PlacedNode<TaskId>>) -> impl IntoView {
    let (nav, id) = (Navigation::current(), node.read_untracked().id);
    let task = Snapshot::current().task(id);
    let state = move || task.read().as_ref().map_or(State::Backlog, |task| task.state);
    let status = move || {
        task.read()
            .as_ref()
            .map(|task| if task.state.is_stuck() { task.state.label() } else { task.progress().label() })
    };
    let title = move || task.read().as_ref().map(|task| task.title.clone()).unwrap_or_default();
    let is_stacked = move || task.read().as_ref().is_some_and(|task| !task.stacked_on.is_empty());
    let class = move || {
        let classes = [
            (
                task.read()
                    .as_ref()
                    .is_some_and(|task| task.progress().is_in_flight() && task.state != State::Ready),
                "running",
            ),
            (task.read().as_ref().is_some_and(|task| task.is_parent()), "parent"),
            (is_stacked(), "stacked"),
            (nav.task() == Some(id), "selected"),
            (map.is_dimmed(&[id]), "dimmed"),
        ];
        let classes: Vec<_> =
            classes.into_iter().filter_map(|(applies, style)| applies.then_some(style)).collect();
        format!("node {} {}", state_class(state()), classes.join(" "))
    };
    let open = move || nav.go(nav.task_href(id));
    let focus = move |_| {
        map.focused.set(Some(id));
        let PlacedNode { x, y, .. } = node.get();
        let shown = map
            .moved
            .get()
            .map(|camera| camera.showing((x + NODE_WIDTH / 2).into(), (y + NODE_HEIGHT / 2).into()));
        map.moved.set(shown);
    };
    let name = move || format!("{id}: {}. {}", title(), status().unwrap_or_default());
    let labels = move || {
        view! {
            <text class="node-title" x="12" y="26">{move || truncate_title(&title())}</text>
            <text class="node-state" x="32" y="49">{status}</text>
            <text class="node-id" x=NODE_WIDTH - 10 y="49">{id.to_string()}</text>
        }
    };
    view! {
        <g class=class role="link" tabindex="0" data-task=id.to_string()
            transform=move || node.with(|node| format!("translate({} {})", node.x, node.y))
            on:click=move |_| if map.dragged.get_value() < 5.0 { open() }
            on:keydown=move |event| if event.key() == "Enter" { open() }
            on:pointerenter=move |_| map.hovered.set(Some(id))
            on:pointerleave=move |_| { map.hovered.try_set(None); }
            on:focus=focus
            on:blur=move |_| { map.focused.try_set(None); }
        >
            // `view!` would read `<title>` as the HTML element, not the SVG one.
            {leptos::svg::title().child(name)}
            {move || is_stacked().then(|| view! { <path class="node-beneath" d=format!("M8 {}h{}", NODE_HEIGHT + 4, NODE_WIDTH - 16) /> })}
            <rect width=NODE_WIDTH height=NODE_HEIGHT rx="8" />
            <path class="node-icon" transform="translate(11 37)" d=move || Glyph::from(state()).path() />
            {move || (!map.is_zoomed_out.get()).then(labels)}
        </g>
    }
}

/// SVG has no text overflow, so cut the title to fit a node.
/// CJK characters and emoji are about twice as wide as Latin ones.
pub(crate) fn truncate_title(title: &str) -> String {
    let mut width_left = 50_i32;
    let fits = |c: &char| {
        width_left -= if *c >= '\u{2e80}' {
            4
        } else if c.is_uppercase() {
            3
        } else {
            2
        };
        width_left >= 0
    };
    let shown: String = title.chars().take_while(fits).collect();
    if shown.len() < title.len() { format!("{}…", shown.trim_end()) } else { shown }
}
