//! The map's nodes and edges.

use api::TaskId;
use api::layout::{NODE_HEIGHT, NODE_WIDTH, PlacedEdge, PlacedNode};
use leptos::prelude::*;

use super::graph::MapNode;
use super::state::MapState;
use crate::boxed::view;
use crate::widgets::{Glyph, state_class};

#[component]
pub(super) fn Edge(map: MapState, edge: Memo<PlacedEdge<TaskId>>) -> impl IntoView {
    let PlacedEdge { from, to, .. } = edge.get_untracked();
    let drawn = move || map.graph.read().edges.get(&(from, to)).copied();
    view! {
        <path
            class="edge"
            class:inferred=move || drawn().is_some_and(|edge| edge.is_inferred)
            class:dimmed=move || map.is_dimmed(&[from, to])
            data-look=move || drawn().map(|edge| edge.look)
            data-edge=format!("{from}-{to}")
            d=move || edge.read().path.clone()
        />
    }
}

#[component]
pub(super) fn Node(
    map: MapState,
    placed: Memo<PlacedNode<TaskId>>,
    on_open: Option<Callback<TaskId>>,
) -> impl IntoView {
    let id = placed.read_untracked().id;
    // A node that has left the graph is read until its elements are unmounted.
    let first = map.graph.read_untracked().nodes[&id].clone();
    let node = Memo::new(move |_| map.graph.read().nodes.get(&id).unwrap_or(&first).clone());
    let class = move || {
        let MapNode { state, is_running, is_parent, is_stacked, .. } = *node.read();
        let classes = [
            (is_running, "running"),
            (is_parent, "parent"),
            (is_stacked, "stacked"),
            (map.selected.get() == Some(id), "selected"),
            (map.is_dimmed(&[id]), "dimmed"),
        ];
        let classes =
            Vec::from_iter(classes.into_iter().filter_map(|(applies, class)| applies.then_some(class)));
        format!("node {} {}", state_class(state), classes.join(" "))
    };
    let open = move || on_open.into_iter().for_each(|on_open| on_open.run(id));
    let focus = move |event: leptos::ev::FocusEvent| {
        map.focused.set(Some(id));
        // A press of the pointer gives it the focus too, and the node must not move away under that.
        if event_target::<web_sys::Element>(&event).matches(":focus-visible") == Ok(true) {
            map.bring_into_view(id);
        }
    };
    let name = move || node.with(|node| format!("{}: {}. {}", node.name, node.title, node.status));
    let labels = move || {
        view! {
            <text class="node-title" x="12" y="26">{move || truncate_title(&node.read().title)}</text>
            <text class="node-state" x="32" y="49">{move || node.read().status}</text>
            <text class="node-id" x=NODE_WIDTH - 10 y="49">{move || String::from_iter(node.read().name.chars().take(14))}</text>
        }
    };
    let beneath =
        || view! { <path class="node-beneath" d=format!("M8 {}h{}", NODE_HEIGHT + 4, NODE_WIDTH - 16) /> };

    view! {
        <g
            class=class
            role=if on_open.is_some() { "link" } else { "img" }
            tabindex=on_open.map(|_| "0")
            data-task=id.to_string()
            transform=move || placed.with(|placed| format!("translate({} {})", placed.x, placed.y))
            on:click=move |_| if map.dragged.get_value() < 5.0 { open() }
            on:keydown=move |event| if event.key() == "Enter" { open() }
            on:pointerenter=move |_| map.hovered.set(Some(id))
            on:pointerleave=move |_| { map.hovered.try_set(None); }
            on:focus=focus
            on:blur=move |_| { map.focused.try_set(None); }
        >
            // `view!` would read `<title>` as the HTML element, not the SVG one.
            {leptos::svg::title().child(name)}
            {move || node.read().is_stacked.then(beneath)}
            <rect width=NODE_WIDTH height=NODE_HEIGHT rx="8" />
            <path class="node-icon" transform="translate(11 37)" d=move || Glyph::from(node.read().state).path() />
            {move || (!map.is_zoomed_out.get()).then(labels)}
        </g>
    }
}

/// SVG has no text overflow, so cut the title to fit a node.
/// CJK characters and emoji are about twice as wide as Latin ones.
fn truncate_title(title: &str) -> String {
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
