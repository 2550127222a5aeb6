//! A tracker's CSV export, such as Jira's or Linear's, with an issue in each row.

mod columns;
mod read;
mod table;

pub(crate) use read::{FORMAT, read};
pub(crate) use table::Table;
