//! Imports a plan from pasted text, a file or a folder.

mod files;
mod panel;
mod preview;

pub(crate) use panel::ImportPanel;
