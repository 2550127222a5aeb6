//! The camera, hover and focus that the map's parts share.

use std::collections::BTreeSet;

use api::TaskId;
use leptos::prelude::*;

use super::camera::Camera;

/// What the nodes and edges share.
#[derive(Clone, Copy)]
pub(super) struct MapState {
    /// The camera once the user has moved it. `None` keeps the whole map in view as it grows.
    pub moved: RwSignal<Option<Camera>>,
    pub camera: Memo<Camera>,
    /// When zoomed far out, nodes show their state and no text.
    pub is_zoomed_out: Memo<bool>,
    pub hovered: RwSignal<Option<TaskId>>,
    pub focused: RwSignal<Option<TaskId>>,
    /// The task that is hovered, focused or open, with all that is upstream and downstream of it.
    pub traced: Memo<Option<BTreeSet<TaskId>>>,
    /// How far the pointer has moved since it went down, so that a drag is not taken for a click.
    pub dragged: StoredValue<f64>,
}

impl MapState {
    pub fn adjust(self, change: impl FnOnce(Camera) -> Camera) {
        self.moved.set(Some(change(self.camera.get_untracked())));
    }

    pub fn is_dimmed(self, ids: &[TaskId]) -> bool {
        self.traced.read().as_ref().is_some_and(|traced| ids.iter().any(|id| !traced.contains(id)))
    }
}
