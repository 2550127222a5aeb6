//! Flow: the live map of the task graph, and the figures around it.

mod figures;
mod lists;
mod map;
mod panel;
mod plan_map;
mod task_map;

pub(crate) use panel::FlowPanel;
