//! The camera, hover and focus that the map's parts share.

use std::collections::BTreeSet;

use api::layout::{self, Layout, NODE_HEIGHT, NODE_WIDTH, PlacedNode};
use api::{TaskId, attention_rank};
use leptos::html::Div;
use leptos::prelude::*;

use super::camera::{Camera, Point};
use super::graph::Graph;

/// Stands in for the map's size until the browser has laid it out.
const USUAL_SIZE: Point = (900.0, 560.0);

#[derive(Clone, Copy)]
pub(super) struct MapState {
    pub graph: Memo<Graph>,
    pub layout: Memo<Layout<TaskId>>,
    pub frame: NodeRef<Div>,
    /// `None` keeps the whole map in view as it grows.
    pub moved: RwSignal<Option<Camera>>,
    pub camera: Memo<Camera>,
    /// When zoomed far out, nodes show their state and no text.
    pub is_zoomed_out: Memo<bool>,
    pub selected: Signal<Option<TaskId>>,
    pub hovered: RwSignal<Option<TaskId>>,
    pub focused: RwSignal<Option<TaskId>>,
    /// The task that is hovered, focused or open, with all that is upstream and downstream of it.
    traced: Memo<Option<BTreeSet<TaskId>>>,
    /// How far the pointer has moved since it went down, so that a drag is not taken for a click.
    pub dragged: StoredValue<f64>,
}

impl MapState {
    /// Positions depend on ids and edges alone, so a change of state only recolours.
    pub fn new(graph: Memo<Graph>, selected: Signal<Option<TaskId>>) -> Self {
        let shape = Memo::new(move |_| {
            graph.with(|it| {
                (Vec::from_iter(it.nodes.keys().copied()), Vec::from_iter(it.edges.keys().copied()))
            })
        });
        let layout = Memo::new(move |_| shape.with(|(nodes, edges)| layout::layout(nodes, edges)));
        let (moved, hovered, focused) = (RwSignal::new(None), RwSignal::new(None), RwSignal::new(None));
        let camera = Memo::new(move |_| moved.get().unwrap_or_else(|| Camera::fitting(layout.with(extent))));
        let traced = Memo::new(move |_| {
            let from = hovered.get().or(focused.get()).or(selected.get())?;
            shape.with(|(nodes, edges)| nodes.contains(&from).then(|| layout::trace(edges, from)))
        });
        let is_zoomed_out = Memo::new(move |_| camera.get().is_zoomed_out());
        let (frame, dragged) = (NodeRef::new(), StoredValue::new(0.0));
        Self {
            graph,
            layout,
            frame,
            moved,
            camera,
            is_zoomed_out,
            selected,
            hovered,
            focused,
            traced,
            dragged,
        }
    }

    /// In pixels.
    pub fn size(self) -> Point {
        let measured = self.frame.get_untracked().map(|frame| frame.get_bounding_client_rect());
        measured.map(|size| (size.width(), size.height())).filter(|size| size.0 > 0.0).unwrap_or(USUAL_SIZE)
    }

    /// Shows the whole map if it can be read so. Otherwise it shows the open step, or what is stuck or active.
    pub fn open(self) {
        let (graph, layout) = (self.graph.read_untracked(), self.layout.read_untracked());
        let rank = |placed: &&PlacedNode<TaskId>| {
            let node = &graph.nodes[&placed.id];
            (node.is_parent, self.selected.get_untracked() != Some(placed.id), attention_rank(node.state))
        };
        let subject = layout.nodes.iter().min_by_key(rank).map(centre);
        self.moved.set(subject.and_then(|subject| Camera::readable(extent(&layout), subject, self.size())));
    }

    pub fn bring_into_view(self, id: TaskId) {
        let node = self.layout.read_untracked().nodes.iter().find(|node| node.id == id).map(centre);
        if let Some((camera, node)) = self.moved.get_untracked().zip(node) {
            self.moved.set(Some(camera.showing(node, self.size())));
        }
    }

    pub fn adjust(self, change: impl FnOnce(Camera) -> Camera) {
        self.moved.set(Some(change(self.camera.get_untracked())));
    }

    pub fn is_dimmed(self, ids: &[TaskId]) -> bool {
        self.traced.read().as_ref().is_some_and(|traced| ids.iter().any(|id| !traced.contains(id)))
    }
}

fn extent(layout: &Layout<TaskId>) -> Point {
    (layout.width.into(), layout.height.into())
}

fn centre(node: &PlacedNode<TaskId>) -> Point {
    ((node.x + NODE_WIDTH / 2).into(), (node.y + NODE_HEIGHT / 2).into())
}
