//! What surrounds every panel of a workspace.

mod cannot_open;
mod first_page;
mod header;
mod notifications;
mod page;
mod shortcuts;

pub(crate) use cannot_open::CannotOpen;
pub(crate) use page::WorkspacePage;
