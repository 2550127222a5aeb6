//! Spec Kit's `tasks.md`: checkboxes with ids, under phase headings, mostly without stated dependencies.

mod ids;
mod outline;
mod read;
mod task_line;

pub(crate) use read::{FORMAT, matches, read};
