//! Draws tasks on the map, each as a link to its details.

use std::collections::BTreeMap;

use api::{MapGraph, State, TaskView};
use leptos::prelude::*;

use crate::boxed::view;
use crate::map::{Graph, GraphMap, MapEdge, MapNode};
use crate::navigation::Navigation;

#[component]
pub(super) fn TaskMap(tasks: Signal<Vec<TaskView>>, drawn: Memo<MapGraph>) -> impl IntoView {
    let nav = Navigation::current();
    let graph = Memo::new(move |_| {
        let (tasks, drawn) = (tasks.get(), drawn.read());
        let by_id = BTreeMap::from_iter(tasks.iter().map(|task| (task.id, task)));
        Graph {
            nodes: drawn.nodes.iter().map(|id| (*id, node(by_id[id]))).collect(),
            edges: drawn
                .edges
                .iter()
                .map(|&(from, to)| ((from, to), edge(by_id[&from], by_id[&to])))
                .collect(),
        }
    });
    view! { <GraphMap graph selected=Signal::derive(move || nav.task()) on_open=move |id| nav.go(nav.task_href(id)) /> }
}

fn node(task: &TaskView) -> MapNode {
    MapNode {
        name: task.id.to_string(),
        title: task.title.clone(),
        state: task.state,
        status: if task.state.is_stuck() { task.state.label() } else { task.progress().label() },
        is_running: task.progress().is_in_flight() && task.state != State::Ready,
        is_parent: task.is_parent(),
        is_stacked: !task.stacked_on.is_empty(),
    }
}

fn edge(from: &TaskView, to: &TaskView) -> MapEdge {
    let look = match from.state {
        before if before.is_stuck() || to.state.is_stuck() => "stuck",
        _ if to.stacked_on.contains(&from.id) => "stacked",
        State::Done if to.progress().is_in_flight() => "active",
        State::Done => "finished",
        _ => "idle",
    };
    MapEdge { look, is_inferred: to.inferred_depends_on.contains(&from.id) }
}
