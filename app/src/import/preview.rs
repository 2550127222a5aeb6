//! What an import would add: its warnings, its graph and its steps.

use std::collections::BTreeMap;

use api::{FLOW_TASKS, Imported, ImportedTask, text};
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::map::{Graph, GraphMap, MapEdge, MapNode, PagePicker};
use crate::widgets::{Glyph, Icon, inline_code};

#[component]
pub(super) fn Preview(plan: Imported, children: Children) -> impl IntoView {
    let warning = |text: &String| view! { <li class="caution"><Icon glyph=Glyph::Warning /><p>{inline_code(text)}</p></li> };
    let (page, steps, whole) = (RwSignal::new(0), plan.tasks.len(), plan.clone());
    let part = move |page: usize| {
        let tasks = whole.tasks.chunks(FLOW_TASKS).nth(page)?;
        let drawn = graph(&whole, tasks);
        Some(view! {
            <div class="plan-graph"><GraphMap graph=Memo::new(move |_| drawn.clone()) /></div>
            <p class="muted">"A dashed edge is inferred: the plan does not state it."</p>
            {step_list(&whole, tasks)}
        })
    };
    view! {
        <section class="card stack" aria-label="Preview">
            <div class="actions">
                <div class="origin"><h2>{plan.title.clone()}</h2><p class="muted">{plan.summary()}</p></div>
                <PagePicker steps page on_pick=move |picked| page.set(picked) />
                {children()}
            </div>
            <ul class="plain warnings" aria-label="Warnings" tabindex="0" hidden=plan.warnings.is_empty()>
                {plan.warnings.iter().map(warning).collect_view()}
            </ul>
            {when(move || page.get(), part)}
        </section>
    }
}

fn graph(plan: &Imported, tasks: &[ImportedTask]) -> Graph {
    let node = |task: &ImportedTask| MapNode {
        name: task.source_id.clone(),
        title: task.title.clone(),
        state: task.state,
        status: task.state.label(),
        is_running: false,
        is_parent: false,
        is_stacked: false,
    };
    let nodes = BTreeMap::from_iter(tasks.iter().map(|task| (task.id, node(task))));
    let edges =
        plan.edges.iter().filter(|edge| nodes.contains_key(&edge.from) && nodes.contains_key(&edge.to));
    let edges = edges
        .map(|edge| ((edge.from, edge.to), MapEdge { look: "idle", is_inferred: edge.inferred }))
        .collect();
    Graph { nodes, edges }
}

/// With whole titles, and with the prerequisites that are on other pages.
fn step_list(plan: &Imported, tasks: &[ImportedTask]) -> AnyView {
    let names = BTreeMap::from_iter(plan.tasks.iter().map(|task| (task.id, &task.source_id)));
    let mut prerequisites = BTreeMap::<_, Vec<_>>::new();
    for edge in &plan.edges {
        let name = names.get(&edge.from).map_or_else(|| edge.from.to_string(), ToString::to_string);
        prerequisites.entry(edge.to).or_default().push(name);
    }
    let row = |task: &ImportedTask| {
        let after = prerequisites.get(&task.id).map(|names| format!("after {}", text::list(names)));
        view! { <li><span class="id">{task.source_id.clone()}</span> " " {task.title.clone()} " " <span class="muted">{after}</span></li> }
    };
    view! { <ol class="plain plan-steps" aria-label="Steps" tabindex="0">{tasks.iter().map(row).collect_view()}</ol> }
}
