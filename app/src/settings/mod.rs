//! Settings: the workspace's config, this machine's agent, the PIN, and notifications.

mod editor;
mod field;
mod form;
mod host;
mod lists;
mod notifications;
mod panel;
mod pin;
mod sandbox;
mod section;
mod workspace;

pub(crate) use panel::SettingsPanel;
pub(crate) use sandbox::sandbox_effect;
