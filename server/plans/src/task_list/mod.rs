//! Markdown task lists in any dialect: checkboxes, task headings, or numbered steps.

mod ids;
mod label;
mod outline;
mod plain_steps;
mod read;
mod references;
mod sections;
mod select;
mod text;

pub(crate) use read::TaskList;
