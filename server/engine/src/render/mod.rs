//! Turns untrusted text (gate output, agents' messages, patches) into what the dashboard shows.
//!
//! Every piece of HTML that leaves this module is escaped or sanitised, and styled by class alone.

mod ansi;
mod diff;
mod escape;
mod highlight;
mod markdown;
mod patch;
mod words;

pub(crate) use ansi::ansi_html;
pub(crate) use diff::{RowRequest, file_diff};
pub(crate) use highlight::Highlighter;
pub(crate) use markdown::markdown_html;
