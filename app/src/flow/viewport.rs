//! The map's SVG, which pans and zooms by pointer and keyboard.

use api::TaskId;
use api::layout::{Band, Layout};
use leptos::ev::{KeyboardEvent, PointerEvent, WheelEvent};
use leptos::html::Div;
use leptos::prelude::*;

use super::camera::ZOOM_STEP;
use super::map_state::MapState;
use super::shapes::{Edge, Node};
use crate::boxed::view;
use crate::control_flow::{each, when};

/// Bands reach this far to each side, so that they fill the view wherever it is panned.
const BAND_HALF_WIDTH: i32 = 200_000;

#[component]
pub(super) fn Viewport(map: MapState, layout: Memo<Layout<TaskId>>) -> impl IntoView {
    let (frame, last) = (NodeRef::<Div>::new(), StoredValue::new(None::<(f64, f64)>));
    let pan = move |dx: f64, dy: f64| {
        let Some(size) = frame.get_untracked().map(|frame| frame.get_bounding_client_rect()) else { return };
        map.adjust(|camera| {
            let scale = camera.scale((size.width(), size.height()));
            camera.panned(dx * scale, dy * scale)
        });
    };
    let position = |event: &PointerEvent| (f64::from(event.client_x()), f64::from(event.client_y()));
    let grab = move |event: PointerEvent| {
        map.dragged.set_value(0.0);
        last.set_value(Some(position(&event)));
    };
    let drag = move |event: PointerEvent| {
        let (x, y) = position(&event);
        if let Some((from_x, from_y)) = last.get_value().filter(|_| event.buttons() == 1) {
            last.set_value(Some((x, y)));
            map.dragged.update_value(|dragged| *dragged += (x - from_x).abs() + (y - from_y).abs());
            pan(from_x - x, from_y - y);
        }
    };
    // A pinch arrives as a wheel with Ctrl held. A plain wheel is left to scroll the page.
    let wheel = move |event: WheelEvent| {
        if event.ctrl_key() || event.meta_key() {
            event.prevent_default();
            map.adjust(|camera| camera.zoomed((-event.delta_y().clamp(-50.0, 50.0) / 200.0).exp()));
        }
    };
    let key = move |event: KeyboardEvent| {
        match event.key().as_str() {
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
            "+" | "=" => map.adjust(|camera| camera.zoomed(ZOOM_STEP)),
            "-" => map.adjust(|camera| camera.zoomed(1.0 / ZOOM_STEP)),
            "0" => map.moved.set(None),
            "ArrowLeft" => pan(-60.0, 0.0),
            "ArrowRight" => pan(60.0, 0.0),
            "ArrowUp" => pan(0.0, -60.0),
            "ArrowDown" => pan(0.0, 60.0),
            _ => return,
        }
        event.prevent_default();
    };
    let edges = move || layout.read().edges.clone();
    let bands = |bands: Vec<Band>| bands.into_iter().enumerate().map(band).collect_view();
    view! {
        <div class="viewport" node_ref=frame on:pointerdown=grab on:pointermove=drag on:wheel=wheel
            on:keydown=key
            on:pointerup=move |_| last.set_value(None) on:pointerleave=move |_| last.set_value(None)>
            <svg class="map" class:far=move || map.is_zoomed_out.get()
                viewBox=move || map.camera.get().view_box()
                role="group" aria-label="Task graph" tabindex="0">
                <g aria-hidden="true">{when(move || layout.read().bands.clone(), bands)}</g>
                <g>
                    {each(edges, |edge| (edge.from, edge.to), move |edge| view! {
                        <Edge map edge />
                    })}
                </g>
                <g>
                    {each(move || layout.read().nodes.clone(), |node| node.id, move |node| view! {
                        <Node map node />
                    })}
                </g>
            </svg>
        </div>
    }
}

fn band((index, band): (usize, Band)) -> impl IntoView {
    view! {
        <g class="band">
            <rect x=-BAND_HALF_WIDTH y=band.y width=2 * BAND_HALF_WIDTH height=band.height />
            <text x="12" y=band.y + 22>{format!("Stage {}", index + 1)}</text>
        </g>
    }
}
