//! New task: a chat with the Planner, beside the checklist and the spec that it fills.

mod chat;
mod panel;
mod session;
mod spec;

pub(crate) use panel::PlannerPanel;
