//! Settings: the workspace's config, this machine's agent, the PIN, and notifications.

mod editor;
mod field;
mod field_text;
mod form;
mod host;
mod lists;
mod notifications;
mod panel;
mod pin;
mod rebase;
mod sandbox;
mod section;
#[cfg(test)]
mod tests;
mod unsaved;
mod workspace;

pub(crate) use panel::SettingsPanel;
pub(crate) use sandbox::sandbox_effect;
pub(crate) use workspace::RemoveWorkspace;
