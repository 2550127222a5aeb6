//! The service traits of `api::services`, one struct for each. Every permission check is made here: a change to a
//! workspace starts with `Registry::find_to_change`.

mod actions;
mod doctor;
mod earlier_comments;
mod files;
mod land;
mod line_edits;
mod notifier;
mod overview;
mod pins;
mod plan_documents;
mod plan_files;
mod planner;
mod planner_agent;
mod previews;
mod registry;
mod remotes;
mod report;
mod reviews;
mod settings;
mod take_over;
mod tasks;
mod upkeep;
mod verdicts;
mod workspaces;

pub(crate) use files::FileService;
pub(crate) use pins::PinService;
pub(crate) use planner::PlannerService;
pub(crate) use registry::Registry;
pub(crate) use remotes::RemoteService;
pub(crate) use reviews::ReviewService;
pub(crate) use settings::SettingsService;
pub(crate) use tasks::TaskService;
pub(crate) use upkeep::UpkeepService;
pub(crate) use workspaces::WorkspaceService;
