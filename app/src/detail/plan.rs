//! A parent's plan: its steps, the plan's notes, and the plans that it replaced.

use api::{EarlierPlan, TaskDetail, text};
use leptos::prelude::*;
use serde_json::{Map, Value};

use super::links::links;
use crate::boxed::view;
use crate::control_flow::when;
use crate::navigation::Navigation;
use crate::widgets::{Glyph, Icon, bullets};

#[component]
pub(super) fn Plan(detail: Memo<TaskDetail>) -> impl IntoView {
    let (nav, id) = (Navigation::current(), detail.read_untracked().task.id);
    let download = |format| nav.file_href("download", &[("id", &id.to_string()), ("format", format)]);
    let on_map =
        move |plan| view! { <p><a href=nav.step_href(plan, id)>"Show it on the map of its plan"</a></p> };
    let earlier = |(index, EarlierPlan { steps, notes: plan_notes }): (usize, EarlierPlan)| {
        view! {
            <details>
                <summary><Icon glyph=Glyph::Chevron />{format!("Earlier plan {}", index + 1)}</summary>
                <div class="stack">{links("Its steps", steps)}{notes(plan_notes)}</div>
            </details>
        }
    };
    view! {
        {when(move || detail.with(|it| it.task.parent_id.filter(|_| it.task.earlier_plan.is_none())), move |plan| plan.map(on_map))}
        {when(move || detail.read().steps.clone(), |tasks| links("Steps", tasks))}
        <p class="actions" hidden=move || detail.read().steps.is_empty()>
            <a href=nav.plan_href(id)>"Show this plan as a graph"</a>
            <a href=download("json") download>"Export as JSON"</a>
            <a href=download("md") download>"Export as plan.md"</a>
        </p>
        {when(move || detail.read().plan.clone(), notes)}
        {when(move || detail.read().earlier_plans.clone(), move |all| {
            all.into_iter().enumerate().map(earlier).collect_view()
        })}
    }
}

fn notes(notes: Option<Map<String, Value>>) -> impl IntoView {
    let note = |(name, note): (String, Value)| {
        let items = match &note {
            Value::Array(items) => items.iter().map(text::of_json).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(key, value)| format!("{key}: {}", text::of_json(value))).collect()
            }
            Value::Null => Vec::new(),
            other => vec![text::of_json(other)],
        };
        bullets(
            &format!(
                "The plan's {}",
                if name == "meta" { "details".to_owned() } else { name.replace('_', " ") }
            ),
            items,
        )
    };
    notes.into_iter().flatten().map(note).collect_view()
}
