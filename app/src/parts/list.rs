//! Each part, after the name of its file. Whatever only parts reach is left out of the main file.
//!
//! Parts share a few files, since the code that any two files have in common makes one more.

use api::{Error, PinState, Report, SetupNeed, TaskId, TaskView};
use leptos::prelude::*;

use super::split::parts;
use crate::boxed::view;
use crate::load::Loaded;

parts! {
    summary: summary(report: Loaded<Report>) => view! { <crate::now::SummaryCard report /> };
    tasks: task(id: TaskId) => view! { <crate::detail::TaskPanel id /> };
    tasks: tasks() => view! { <crate::tasks::TasksPanel /> };
    tasks: taken_over(id: TaskId, taken: api::TakeOver) => view! { <crate::detail::TakenOver id taken /> };
    tasks: breakdown(candidates: Signal<Vec<TaskView>>, is_open: RwSignal<bool>) =>
        view! { <crate::detail::BreakdownForm candidates on_done=move || is_open.set(false) /> };
    tasks: cancel_effect(task: TaskId) => view! { <crate::detail::CancelEffect task /> };
    flow: flow() => view! { <crate::flow::FlowPanel /> };
    review: review() => view! { <crate::review::ReviewPanel /> };
    plans: planner() => view! { <crate::planner::PlannerPanel /> };
    plans: import() => view! { <crate::import::ImportPanel /> };
    settings: settings() => view! { <crate::settings::SettingsPanel /> };
    settings: setup(need: SetupNeed) => view! { <crate::now::SetupBody need /> };
    settings: unlock(state: Loaded<PinState>) => view! { <crate::pin::PinForm state is_new=false /> };
    settings: cannot_open(error: Error, is_known: bool) => view! { <crate::frame::CannotOpen error is_known /> };
    settings: add_directory(create: bool) => view! { <crate::add_directory::AddDirectory create /> };
    settings: clone() => view! { <crate::clone::ClonePage /> };
}

/// Returns whether it has arrived.
pub(crate) async fn fetch_summary() -> bool {
    (summary::PART.fetch)().await
}
