//! Flow: the live map of the task graph, and the figures around it.

mod camera;
mod figures;
mod lists;
mod map;
mod map_state;
mod panel;
mod shapes;
mod viewport;

pub(crate) use panel::FlowPanel;
pub(crate) use shapes::truncate_title;
