//! Now: the most useful next step with the button that does it, and whatever else is waiting.

mod base_check;
mod goal;
mod land;
mod panel;
mod setup;
mod step;
mod summary;
mod usage_limits;
mod welcome;

pub(crate) use goal::GOAL_BOX;
pub(crate) use panel::NowPanel;
pub(crate) use step::PARTS as STEP_PARTS;
pub(crate) use summary::PARTS as SUMMARY_PARTS;
