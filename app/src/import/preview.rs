//! What an import would add: its warnings, and its graph.

use api::layout::{NODE_HEIGHT, NODE_WIDTH, PlacedEdge, PlacedNode, layout};
use api::{FLOW_TASKS, Imported, ImportedTask, TaskId};
use leptos::prelude::*;

use crate::boxed::view;
use crate::flow::truncate_title;
use crate::widgets::{Glyph, Icon, inline_code, state_class};

#[component]
pub(super) fn Preview(plan: Imported, children: Children) -> impl IntoView {
    let warning = |text: &String| {
        view! {
            <li class="caution"><Icon glyph=Glyph::Warning /><p>{inline_code(text)}</p></li>
        }
    };
    let cut = plan.tasks.len().saturating_sub(FLOW_TASKS);
    view! {
        <section class="card stack" aria-label="Preview">
            <div class="actions">
                <div class="origin"><h2>{plan.title.clone()}</h2><p class="muted">{plan.summary()}</p></div>
                {children()}
            </div>
            <ul class="plain warnings" aria-label="Warnings" tabindex="0" hidden=plan.warnings.is_empty()>
                {plan.warnings.iter().map(warning).collect_view()}
            </ul>
            {(!plan.tasks.is_empty()).then(|| graph(&plan))}
            <p class="muted">
                "A dashed edge is inferred: the plan does not state it. "
                {(cut > 0).then(|| format!("The last {cut} tasks are not drawn."))}
            </p>
        </section>
    }
}

fn graph(plan: &Imported) -> AnyView {
    let tasks = &plan.tasks[..plan.tasks.len().min(FLOW_TASKS)];
    let find = |id: TaskId| tasks.iter().find(|task| task.id == id);
    let ids: Vec<_> = tasks.iter().map(|task| task.id).collect();
    let edges: Vec<_> = plan.edges.iter().filter(|edge| ids.binary_search(&edge.to).is_ok()).collect();
    let drawn = layout(&ids, &Vec::from_iter(edges.iter().map(|edge| (edge.from, edge.to))));
    let edge = |PlacedEdge { from, to, path }| {
        let is_inferred = edges.iter().any(|edge| (edge.from, edge.to, edge.inferred) == (from, to, true));
        view! { <path class="edge" class:inferred=is_inferred d=path /> }
    };
    let node = |PlacedNode { id, x, y }| {
        let ImportedTask { title, source_id, state, .. } = find(id)?;
        Some(view! {
            <g class=format!("node {}", state_class(*state)) transform=format!("translate({x} {y})")>
                <rect width=NODE_WIDTH height=NODE_HEIGHT rx="8" />
                <text class="node-title" x="12" y="26">{truncate_title(title)}</text>
                <text class="node-state" x="12" y="49">{state.label()}</text>
                <text class="node-id" x=NODE_WIDTH - 10 y="49">
                    {source_id.chars().take(16).collect::<String>()}
                </text>
            </g>
        })
    };
    view! {
        <div class="plan-graph" tabindex="0" role="img" aria-label="The plan as a graph">
            <svg width=drawn.width height=drawn.height>
                {drawn.edges.into_iter().map(edge).collect_view()}
                {drawn.nodes.into_iter().map(node).collect_view()}
            </svg>
        </div>
    }
}
