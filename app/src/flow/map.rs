//! The task graph with its zoom controls.
//!
//! Positions depend on the graph alone, so a state change only recolours.

use api::{MapGraph, TaskId, layout, text};
use leptos::prelude::*;

use super::camera::{Camera, ZOOM_STEP};
use super::map_state::MapState;
use super::viewport::Viewport;
use crate::boxed::view;
use crate::control_flow::when;
use crate::navigation::Navigation;
use crate::panel::Panel;
use crate::snapshot::Snapshot;
use crate::widgets::{Glyph, Icon};

#[component]
pub(super) fn Map() -> impl IntoView {
    let (snapshot, nav, unfolded) = (Snapshot::current(), Navigation::current(), RwSignal::new(false));
    let graph = Memo::new(move |_| match nav.param::<TaskId>("plan") {
        Some(plan) => MapGraph::of(
            &snapshot.tasks(|task| {
                task.id == plan || (task.parent_id == Some(plan) && task.earlier_plan.is_none())
            }),
            true,
        ),
        None => MapGraph::of(&snapshot.flow.read().tasks, unfolded.get()),
    });
    let whole_map = move |plan: TaskId| {
        view! {
            <p class="map-note">
                {format!("Only the plan of {plan} is drawn. ")}
                <a href=move || nav.with([("plan", None)]) data-noscroll>"Show all tasks"</a>
            </p>
        }
    };
    let layout = Memo::new(move |_| graph.with(|graph| layout::layout(&graph.nodes, &graph.edges)));
    let (moved, hovered, focused) = (RwSignal::new(None), RwSignal::new(None), RwSignal::new(None));
    let camera = Memo::new(move |_| {
        moved.get().unwrap_or_else(|| layout.with(|all| Camera::fitting(all.width, all.height)))
    });
    let map = MapState {
        moved,
        camera,
        is_zoomed_out: Memo::new(move |_| camera.get().is_zoomed_out()),
        hovered,
        focused,
        traced: Memo::new(move |_| {
            let from = hovered
                .get()
                .or(focused.get())
                .or(nav.task())
                .filter(|id| graph.read().nodes.contains(id))?;
            Some(layout::trace(&graph.read().edges, from))
        }),
        dragged: StoredValue::new(0.0),
    };
    let control = move |glyph, label: &'static str, camera: fn(Camera) -> Option<Camera>| {
        view! {
            <button type="button" class="quiet" aria-label=label title=label
                on:click=move |_| moved.set(camera(map.camera.get()))>
                <Icon glyph />
            </button>
        }
    };
    view! {
        <Viewport map layout />
        <div class="map-controls">
            {control(Glyph::Plus, "Zoom in", |camera| Some(camera.zoomed(ZOOM_STEP)))}
            {control(Glyph::Minus, "Zoom out", |camera| Some(camera.zoomed(1.0 / ZOOM_STEP)))}
            {control(Glyph::Fit, "Fit", |_| None)}
        </div>
        {when(move || nav.param("plan"), move |plan| plan.map(whole_map))}
        <OmittedTasks graph unfolded />
    }
}

/// Says what the map leaves out.
#[component]
fn OmittedTasks(graph: Memo<MapGraph>, unfolded: RwSignal<bool>) -> impl IntoView {
    let (snapshot, nav) = (Snapshot::current(), Navigation::current());
    let counts =
        move || graph.with(|graph| (graph.folded_plans, graph.folded_steps, snapshot.flow.read().cut.tasks));
    when(counts, move |(plans, steps, cut)| {
        let folded = (steps > 0).then(|| {
            let (plans, steps) = (text::count(plans, "finished plan"), text::count(steps, "step"));
            view! {
                <span>{format!("Folded: {plans} with {steps}.")}</span>
                <button type="button" class="button" on:click=move |_| unfolded.set(true)>"Unfold"</button>
            }
        });
        let left_out = (cut > 0).then(|| {
            let note = format!("Not drawn: {}. ", text::count(cut, "more task"));
            view! { <span>{note}<a href=nav.href(Panel::Tasks)>"Find them in Tasks"</a></span> }
        });
        (steps + cut > 0).then(|| view! { <div class="actions map-note">{folded}{left_out}</div> })
    })
}
