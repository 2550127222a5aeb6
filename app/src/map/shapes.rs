//! The map's nodes and edges. There are hundreds, so each has few effects and no listener of its own.

use api::TaskId;
use api::layout::{NODE_HEIGHT, NODE_WIDTH, PlacedEdge, PlacedNode};
use leptos::prelude::*;

use super::graph::MapNode;
use super::state::MapState;
use crate::boxed::view;
use crate::widgets::{Glyph, state_class};

#[component]
pub(super) fn Edge(map: MapState, edge: Memo<PlacedEdge<TaskId>>) -> impl IntoView {
    move || {
        let PlacedEdge { from, to, path, .. } = edge.get();
        let drawn = map.graph.read().edges.get(&(from, to)).copied();
        view! {
            <path
                class="edge"
                class:inferred=drawn.is_some_and(|edge| edge.is_inferred)
                class:dimmed=map.is_dimmed(&[from, to])
                data-look=drawn.map(|edge| edge.look)
                data-edge=format!("{from}-{to}")
                d=path
            />
        }
    }
}

#[component]
pub(super) fn Node(map: MapState, placed: Memo<PlacedNode<TaskId>>, is_link: bool) -> impl IntoView {
    let id = placed.read_untracked().id;
    // A node that has left the graph is read until its elements are unmounted.
    let first = map.graph.read_untracked().nodes[&id].clone();
    move || {
        let node = map.graph.read().nodes.get(&id).unwrap_or(&first).clone();
        let classes = [
            (node.is_running, "running"),
            (node.is_parent, "parent"),
            (node.is_stacked, "stacked"),
            (map.selected.get() == Some(id), "selected"),
            (map.is_dimmed(&[id]), "dimmed"),
        ];
        let classes =
            Vec::from_iter(classes.into_iter().filter_map(|(applies, class)| applies.then_some(class)));
        let beneath = || {
            view! { <path class="node-beneath" d=format!("M8 {}h{}", NODE_HEIGHT + 4, NODE_WIDTH - 16) /> }
        };
        view! {
            <g
                class=format!("node {} {}", state_class(node.state), classes.join(" "))
                role=if is_link { "link" } else { "img" }
                tabindex=is_link.then_some("0")
                data-task=id.to_string()
                transform=placed.with(|placed| format!("translate({} {})", placed.x, placed.y))
            >
                // `view!` would read `<title>` as the HTML element, not the SVG one.
                {leptos::svg::title().child(format!("{}: {}. {}", node.name, node.title, node.status))}
                {node.is_stacked.then(beneath)}
                <rect width=NODE_WIDTH height=NODE_HEIGHT rx="8" />
                <path class="node-icon" transform="translate(11 37)" d=Glyph::from(node.state).path() />
                {(!map.is_zoomed_out.get()).then(|| labels(&node))}
            </g>
        }
    }
}

fn labels(node: &MapNode) -> AnyView {
    view! {
        <text class="node-title" x="12" y="26">{truncate_title(&node.title)}</text>
        <text class="node-state" x="32" y="49">{node.status}</text>
        <text class="node-id" x=NODE_WIDTH - 10 y="49">{String::from_iter(node.name.chars().take(14))}</text>
    }
}

/// The task whose node the event came from.
pub(super) fn task_at(event: &web_sys::Event) -> Option<TaskId> {
    event_target::<web_sys::Element>(event).closest(".node").ok()??.get_attribute("data-task")?.parse().ok()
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
