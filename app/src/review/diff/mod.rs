//! A diff: its file tree, and its files, each loaded when it is opened.

mod comments;
mod counts;
mod file;
mod line_edits;
mod pictures;
mod rows;
mod state;
mod tree;
mod view;

pub(crate) use view::Diff;
