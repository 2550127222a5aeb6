//! The task graph as SVG. Positions depend on the graph alone, so a state change only recolours.

use std::collections::BTreeSet;

use domain::api::MapGraph;
use domain::layout::{self, Band, Layout, NODE_HEIGHT, NODE_WIDTH, PlacedEdge, PlacedNode};
use domain::{State, TaskId, text};
use leptos::ev::{KeyboardEvent, PointerEvent, WheelEvent};
use leptos::html::Div;
use leptos::prelude::*;

use super::camera::Camera;
use crate::live::Live;
use crate::load::{each, when};
use crate::place::{Panel, Place};
use crate::widgets::{Glyph, Icon, state_class};

const ZOOM_STEP: f64 = 1.3;
/// Bands reach this far to each side, so that they fill the view wherever it is panned.
const FAR: i32 = 200_000;

/// What the nodes and edges share.
#[derive(Clone, Copy)]
struct Scene {
    /// `None` keeps the whole map in view as it grows.
    moved: RwSignal<Option<Camera>>,
    camera: Memo<Camera>,
    /// Nodes then show their state alone.
    is_far: Memo<bool>,
    hovered: RwSignal<Option<TaskId>>,
    focused: RwSignal<Option<TaskId>>,
    /// The task that is hovered, focused or open, with all that is upstream and downstream of it.
    traced: Memo<Option<BTreeSet<TaskId>>>,
    /// How far the pointer has moved since it went down, so that a drag is not taken for a click.
    dragged: StoredValue<f64>,
}

impl Scene {
    fn adjust(self, change: impl FnOnce(Camera) -> Camera) {
        self.moved.set(Some(change(self.camera.get_untracked())));
    }

    fn is_dimmed(self, ids: &[TaskId]) -> bool {
        self.traced.read().as_ref().is_some_and(|traced| ids.iter().any(|id| !traced.contains(id)))
    }
}

#[component]
pub(super) fn Map() -> impl IntoView {
    let (live, place, unfolded) = (Live::here(), Place::here(), RwSignal::new(false));
    let graph = Memo::new(move |_| match place.param::<TaskId>("plan") {
        Some(plan) => MapGraph::of(
            &live.tasks(|task| {
                task.id == plan || (task.parent_id == Some(plan) && task.earlier_plan.is_none())
            }),
            true,
        ),
        None => MapGraph::of(&live.flow.read().tasks, unfolded.get()),
    });
    let whole_map = move |plan: TaskId| {
        view! {
            <p class="map-note">
                {format!("Only the plan of {plan} is drawn. ")}
                <a href=move || place.with([("plan", None)]) data-noscroll>"Show all tasks"</a>
            </p>
        }
    };
    let layout = Memo::new(move |_| graph.with(|graph| layout::layout(&graph.nodes, &graph.edges)));
    let (moved, hovered, focused) = (RwSignal::new(None), RwSignal::new(None), RwSignal::new(None));
    let camera = Memo::new(move |_| {
        moved.get().unwrap_or_else(|| layout.with(|all| Camera::fitting(all.width, all.height)))
    });
    let scene = Scene {
        moved,
        camera,
        is_far: Memo::new(move |_| camera.get().is_far()),
        hovered,
        focused,
        traced: Memo::new(move |_| {
            let from = hovered
                .get()
                .or(focused.get())
                .or(place.task())
                .filter(|id| graph.read().nodes.contains(id))?;
            Some(layout::trace(&graph.read().edges, from))
        }),
        dragged: StoredValue::new(0.0),
    };
    let control = move |glyph, label: &'static str, camera: fn(Camera) -> Option<Camera>| {
        view! {
            <button type="button" class="quiet" aria-label=label title=label
                on:click=move |_| moved.set(camera(scene.camera.get()))>
                <Icon glyph />
            </button>
        }
    };
    view! {
        <Viewport scene layout />
        <div class="map-controls">
            {control(Glyph::Plus, "Zoom in", |camera| Some(camera.zoomed(ZOOM_STEP)))}
            {control(Glyph::Minus, "Zoom out", |camera| Some(camera.zoomed(1.0 / ZOOM_STEP)))}
            {control(Glyph::Fit, "Fit", |_| None)}
        </div>
        {when(move || place.param("plan"), move |plan| plan.map(whole_map))}
        <Hidden graph unfolded />
    }
}

#[component]
fn Viewport(scene: Scene, layout: Memo<Layout<TaskId>>) -> impl IntoView {
    let (frame, last) = (NodeRef::<Div>::new(), StoredValue::new(None::<(f64, f64)>));
    let pan = move |dx: f64, dy: f64| {
        let Some(size) = frame.get_untracked().map(|frame| frame.get_bounding_client_rect()) else { return };
        scene.adjust(|camera| {
            let scale = camera.scale((size.width(), size.height()));
            camera.panned(dx * scale, dy * scale)
        });
    };
    let position = |event: &PointerEvent| (f64::from(event.client_x()), f64::from(event.client_y()));
    let grab = move |event: PointerEvent| {
        scene.dragged.set_value(0.0);
        last.set_value(Some(position(&event)));
    };
    let drag = move |event: PointerEvent| {
        let (x, y) = position(&event);
        if let Some((from_x, from_y)) = last.get_value().filter(|_| event.buttons() == 1) {
            last.set_value(Some((x, y)));
            scene.dragged.update_value(|dragged| *dragged += (x - from_x).abs() + (y - from_y).abs());
            pan(from_x - x, from_y - y);
        }
    };
    // A pinch arrives as a wheel with Ctrl held. A plain wheel is left to scroll the page.
    let wheel = move |event: WheelEvent| {
        if event.ctrl_key() || event.meta_key() {
            event.prevent_default();
            scene.adjust(|camera| camera.zoomed((-event.delta_y().clamp(-50.0, 50.0) / 200.0).exp()));
        }
    };
    let key = move |event: KeyboardEvent| {
        match event.key().as_str() {
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
            "+" | "=" => scene.adjust(|camera| camera.zoomed(ZOOM_STEP)),
            "-" => scene.adjust(|camera| camera.zoomed(1.0 / ZOOM_STEP)),
            "0" => scene.moved.set(None),
            "ArrowLeft" => pan(-60.0, 0.0),
            "ArrowRight" => pan(60.0, 0.0),
            "ArrowUp" => pan(0.0, -60.0),
            "ArrowDown" => pan(0.0, 60.0),
            _ => return,
        }
        event.prevent_default();
    };
    let bands = |bands: Vec<Band>| bands.into_iter().enumerate().map(band).collect_view();
    view! {
        <div class="viewport" node_ref=frame on:pointerdown=grab on:pointermove=drag on:wheel=wheel
            on:keydown=key
            on:pointerup=move |_| last.set_value(None) on:pointerleave=move |_| last.set_value(None)>
            <svg class="map" class:far=move || scene.is_far.get()
                viewBox=move || scene.camera.get().view_box()
                role="group" aria-label="Task graph" tabindex="0">
                <g aria-hidden="true">{when(move || layout.read().bands.clone(), bands)}</g>
                <g>
                    {each(move || layout.read().edges.clone(), |edge| (edge.from, edge.to), move |edge| view! {
                        <Edge scene edge />
                    })}
                </g>
                <g>
                    {each(move || layout.read().nodes.clone(), |node| node.id, move |node| view! {
                        <Node scene node />
                    })}
                </g>
            </svg>
        </div>
    }
}

fn band((index, band): (usize, Band)) -> impl IntoView {
    view! {
        <g class="band">
            <rect x=-FAR y=band.y width=2 * FAR height=band.height />
            <text x="12" y=band.y + 22>{format!("Stage {}", index + 1)}</text>
        </g>
    }
}

#[component]
fn Edge(scene: Scene, edge: Memo<PlacedEdge<TaskId>>) -> impl IntoView {
    let (live, PlacedEdge { from, to, .. }) = (Live::here(), edge.get_untracked());
    let is_inferred =
        move || live.flow.read().task(to).is_some_and(|to| to.inferred_depends_on.contains(&from));
    let look = move || {
        let flow = live.flow.read();
        let (Some(from), Some(to)) = (flow.task(from), flow.task(to)) else { return "idle" };
        match (from.state, to.state) {
            (before, after) if before.is_stuck() || after.is_stuck() => "stuck",
            (State::Done, _) if to.is_in_flight() => "active",
            (State::Done, _) => "finished",
            _ => "idle",
        }
    };
    view! {
        <path class="edge" class:inferred=is_inferred class:dimmed=move || scene.is_dimmed(&[from, to])
            data-look=look data-edge=format!("{from}-{to}")
            d=move || edge.read().path.clone() />
    }
}

#[component]
fn Node(scene: Scene, node: Memo<PlacedNode<TaskId>>) -> impl IntoView {
    let (place, id) = (Place::here(), node.read_untracked().id);
    let task = Live::here().task(id);
    let state = move || task.read().as_ref().map_or(State::Backlog, |task| task.state);
    let standing = move || {
        task.read()
            .as_ref()
            .map(|task| if task.state.is_stuck() { task.state.label() } else { task.standing() })
    };
    let title = move || task.read().as_ref().map(|task| task.title.clone()).unwrap_or_default();
    let class = move || {
        let looks = [
            (
                task.read().as_ref().is_some_and(|task| task.is_in_flight() && task.state != State::Ready),
                "running",
            ),
            (task.read().as_ref().is_some_and(|task| task.is_parent()), "parent"),
            (place.task() == Some(id), "selected"),
            (scene.is_dimmed(&[id]), "dimmed"),
        ];
        let looks: Vec<_> = looks.into_iter().filter_map(|(applies, look)| applies.then_some(look)).collect();
        format!("node {} {}", state_class(state()), looks.join(" "))
    };
    let open = move || place.go(place.task_href(id));
    let focus = move |_| {
        scene.focused.set(Some(id));
        let PlacedNode { x, y, .. } = node.get();
        let shown = scene
            .moved
            .get()
            .map(|camera| camera.showing((x + NODE_WIDTH / 2).into(), (y + NODE_HEIGHT / 2).into()));
        scene.moved.set(shown);
    };
    let name = move || format!("{id}: {}. {}", title(), standing().unwrap_or_default());
    let labels = move || {
        view! {
            <text class="node-title" x="12" y="26">{move || fit(&title())}</text>
            <text class="node-state" x="32" y="49">{standing}</text>
            <text class="node-id" x=NODE_WIDTH - 10 y="49">{id.to_string()}</text>
        }
    };
    view! {
        <g class=class role="link" tabindex="0" data-task=id.to_string()
            transform=move || node.with(|node| format!("translate({} {})", node.x, node.y))
            on:click=move |_| if scene.dragged.get_value() < 5.0 { open() }
            on:keydown=move |event| if event.key() == "Enter" { open() }
            on:pointerenter=move |_| scene.hovered.set(Some(id))
            on:pointerleave=move |_| { scene.hovered.try_set(None); }
            on:focus=focus
            on:blur=move |_| { scene.focused.try_set(None); }
        >
            // `<title>` would be taken for the HTML element.
            {leptos::svg::title().child(name)}
            <rect width=NODE_WIDTH height=NODE_HEIGHT rx="8" />
            <path class="node-icon" transform="translate(11 37)" d=move || Glyph::from(state()).path() />
            {move || (!scene.is_far.get()).then(labels)}
        </g>
    }
}

/// SVG text does not clip itself. CJK characters and emoji are about twice as wide as Latin ones.
pub(crate) fn fit(title: &str) -> String {
    let mut room = 50_i32;
    let fits = |c: &char| {
        room -= if *c >= '\u{2e80}' {
            4
        } else if c.is_uppercase() {
            3
        } else {
            2
        };
        room >= 0
    };
    let shown: String = title.chars().take_while(fits).collect();
    if shown.len() < title.len() { format!("{}…", shown.trim_end()) } else { shown }
}

/// Says what the map leaves out.
#[component]
fn Hidden(graph: Memo<MapGraph>, unfolded: RwSignal<bool>) -> impl IntoView {
    let (live, place) = (Live::here(), Place::here());
    let counts =
        move || graph.with(|graph| (graph.folded_plans, graph.folded_steps, live.flow.read().cut.tasks));
    when(counts, move |(plans, steps, cut)| {
        let folded = (steps > 0).then(|| {
            let (plans, steps) = (text::count(plans, "finished plan"), text::count(steps, "step"));
            view! {
                <span>{format!("Folded: {plans} with {steps}.")}</span>
                <button type="button" class="button" on:click=move |_| unfolded.set(true)>"Unfold"</button>
            }
        });
        let left_out = (cut > 0).then(|| {
            let sentence = format!("Not drawn: {}. ", text::count(cut, "more task"));
            view! { <span>{sentence}<a href=place.href(Panel::Tasks)>"Find them in Tasks"</a></span> }
        });
        (steps + cut > 0).then(|| view! { <div class="actions map-note">{folded}{left_out}</div> })
    })
}
