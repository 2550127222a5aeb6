//! The map with its zoom controls.

use api::TaskId;
use leptos::prelude::*;

use super::camera::{Camera, ZOOM_STEP};
use super::graph::Graph;
use super::state::MapState;
use super::viewport::Viewport;
use crate::boxed::view;
use crate::widgets::{Glyph, Icon};

/// Without `on_open`, its nodes are not links.
#[component]
pub(crate) fn GraphMap(
    graph: Memo<Graph>,
    #[prop(optional, into)] selected: Signal<Option<TaskId>>,
    #[prop(optional, into)] on_open: Option<Callback<TaskId>>,
) -> impl IntoView {
    let map = MapState::new(graph, selected);
    // Once for the server's HTML, and again when the map's size is known.
    map.open();
    map.frame.on_load(move |_| {
        request_animation_frame(move || {
            if !map.moved.is_disposed() {
                map.open()
            }
        })
    });
    // Opening a task narrows the map, so this waits for the new size.
    let follow = move || {
        selected
            .try_get_untracked()
            .flatten()
            .filter(|_| !map.moved.is_disposed())
            .into_iter()
            .for_each(|id| map.bring_into_view(id))
    };
    Effect::watch(
        move || selected.get(),
        move |new, old, _| {
            if Some(new) != old {
                request_animation_frame(follow)
            }
        },
        false,
    );

    let control = move |glyph, label: &'static str, camera: fn(Camera) -> Option<Camera>| {
        view! {
            <button type="button" class="quiet" aria-label=label title=label
                on:click=move |_| map.moved.set(camera(map.camera.get()))>
                <Icon glyph />
            </button>
        }
    };
    view! {
        <Viewport map on_open />
        <div class="map-controls">
            {control(Glyph::Plus, "Zoom in", |camera| Some(camera.zoomed(ZOOM_STEP)))}
            {control(Glyph::Minus, "Zoom out", |camera| Some(camera.zoomed(1.0 / ZOOM_STEP)))}
            {control(Glyph::Fit, "Fit", |_| None)}
        </div>
    }
}
