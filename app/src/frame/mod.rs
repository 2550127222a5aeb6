//! What surrounds every panel of a workspace.

mod cannot_open;
mod first_page;
mod header;
mod notifications;
mod page;
mod panels;
mod shortcuts;

pub(crate) use page::WorkspacePage;
pub(crate) use panels::PARTS;
