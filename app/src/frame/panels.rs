//! What a workspace's page shows besides Now, each as a part.

use api::{Error, TaskId};
use leptos::prelude::*;

use super::cannot_open::CannotOpen;
use crate::boxed::view;
use crate::detail::TaskPanel;
use crate::flow::FlowPanel;
use crate::import::ImportPanel;
use crate::parts::parts;
use crate::planner::PlannerPanel;
use crate::review::ReviewPanel;
use crate::settings::SettingsPanel;
use crate::tasks::TasksPanel;

parts! {
    tasks: task(id: TaskId) => view! { <TaskPanel id /> };
    tasks: tasks() => view! { <TasksPanel /> };
    flow: flow() => view! { <FlowPanel /> };
    review: review() => view! { <ReviewPanel /> };
    plans: planner() => view! { <PlannerPanel /> };
    plans: import() => view! { <ImportPanel /> };
    settings: settings() => view! { <SettingsPanel /> };
    settings: cannot_open(error: Error, is_known: bool) => view! { <CannotOpen error is_known /> };
}
