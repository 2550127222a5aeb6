//! The map's SVG, which pans and zooms by pointer and keyboard.

use std::collections::BTreeMap;

use api::TaskId;
use api::layout::Band;
use leptos::ev::{FocusEvent, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};
use leptos::prelude::*;

use super::camera::{Point, ZOOM_STEP};
use super::shapes::{Edge, Node, task_at};
use super::state::MapState;
use crate::boxed::view;
use crate::control_flow::{each, when};

/// Bands reach this far to each side, so that they fill the view wherever it is panned.
const BAND_HALF_WIDTH: i32 = 200_000;

#[component]
pub(super) fn Viewport(map: MapState, on_open: Option<Callback<TaskId>>) -> impl IntoView {
    let MapState { frame, layout, .. } = map;
    let pan = move |dx: f64, dy: f64| {
        map.adjust(|camera| {
            let scale = camera.scale(map.size());
            camera.panned(dx * scale, dy * scale)
        });
    };
    let zoom = move |factor: f64, (x, y): Point| {
        let Some(area) = frame.get_untracked().map(|frame| frame.get_bounding_client_rect()) else { return };
        let offset = (x - area.x() - area.width() / 2.0, y - area.y() - area.height() / 2.0);
        map.adjust(|camera| camera.zoomed_at(factor, offset, map.size()));
    };
    let position = |event: &MouseEvent| (f64::from(event.client_x()), f64::from(event.client_y()));
    // Where each pointer that is down was last.
    let pointers = StoredValue::new(BTreeMap::<i32, Point>::new());
    let grab = move |event: PointerEvent| {
        if event.is_primary() {
            pointers.set_value(BTreeMap::new());
            map.dragged.set_value(0.0);
        }
        pointers.write_value().insert(event.pointer_id(), position(&event));
    };
    let release =
        move |event: PointerEvent| _ = pointers.try_update_value(|all| all.remove(&event.pointer_id()));
    let drag = move |event: PointerEvent| {
        let (id, to, mut others) = (event.pointer_id(), position(&event), pointers.get_value());
        let Some(from) = others.remove(&id).filter(|_| event.buttons() == 1) else { return };
        pointers.write_value().insert(id, to);
        *map.dragged.write_value() += distance(from, to);
        match others.into_values().next() {
            Some(finger) => zoom(distance(to, finger).max(1.0) / distance(from, finger).max(1.0), finger),
            None => pan(from.0 - to.0, from.1 - to.1),
        }
    };
    // A pinch on a touchpad arrives as a wheel with Ctrl held. A plain wheel is left to scroll the page.
    let wheel = move |event: WheelEvent| {
        if event.ctrl_key() || event.meta_key() {
            event.prevent_default();
            zoom((-event.delta_y().clamp(-50.0, 50.0) / 200.0).exp(), position(&event));
        }
    };
    let open = move |event: &web_sys::Event| {
        if let Some((on_open, id)) = on_open.zip(task_at(event)) {
            on_open.run(id);
        }
    };
    let focus = move |event: FocusEvent| {
        map.focused.set(task_at(&event));
        // A press of the pointer gives a node the focus too, and it must not move away under that.
        if event_target::<web_sys::Element>(&event).matches(":focus-visible") == Ok(true) {
            task_at(&event).into_iter().for_each(|id| map.bring_into_view(id));
        }
    };
    let key = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "Enter" => return open(&event),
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
    let (nodes, edges) = (move || layout.read().nodes.clone(), move || layout.read().edges.clone());
    let bands = |bands: Vec<Band>| bands.into_iter().enumerate().map(band).collect_view();
    view! {
        <div class="viewport" node_ref=frame on:pointerdown=grab on:pointermove=drag on:wheel=wheel
            on:keydown=key on:click=move |event| if map.dragged.get_value() < 5.0 { open(&event) }
            on:focusin=focus on:focusout=move |_| { map.focused.try_set(None); }
            on:pointerover=move |event| { map.hovered.try_set(task_at(&event)); }
            on:pointerout=move |_| { map.hovered.try_set(None); }
            on:pointerup=release on:pointerleave=release on:pointercancel=release>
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
                    {each(nodes, |node| node.id, move |placed| view! {
                        <Node map placed is_link=on_open.is_some() />
                    })}
                </g>
            </svg>
        </div>
    }
}

fn distance(a: Point, b: Point) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

fn band((index, band): (usize, Band)) -> impl IntoView {
    view! {
        <g class="band">
            <rect x=-BAND_HALF_WIDTH y=band.y width=2 * BAND_HALF_WIDTH height=band.height />
            <text x="12" y=band.y + 22>{format!("Stage {}", index + 1)}</text>
        </g>
    }
}
