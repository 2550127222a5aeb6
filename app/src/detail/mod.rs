//! One task in full, beside the list or the map. Now and Review reuse some of its parts.

mod actions;
mod breakdown;
mod cancel;
mod checklist;
mod collapsible;
mod decision;
mod edit;
mod forge;
mod gates;
mod links;
mod load;
mod log;
mod message;
mod panel;
mod plan;
mod proof;
mod report;
mod revert;
mod runs;
mod status_line;
mod stepper;
mod take_over;

pub(crate) use actions::{QUEUE_AND_RUN, action_label};
pub(crate) use breakdown::BreakdownForm;
pub(crate) use cancel::{PARTS, cancel_button};
pub(crate) use checklist::Checklist;
pub(crate) use collapsible::Collapsible;
pub(crate) use decision::DecisionForm;
pub(crate) use forge::pull_request;
pub(crate) use gates::Gates;
pub(crate) use load::load_task;
pub(crate) use panel::TaskPanel;
pub(crate) use proof::proof;
pub(crate) use report::Report;
pub(crate) use status_line::StatusLine;
pub(crate) use take_over::{TakeButton, TakenOver, TakenOverCard};
