//! Turns untrusted text (gate output, agents' messages, patches) into what the dashboard shows.
//!
//! All HTML that this crate returns is escaped or sanitised, and is styled only through classes.

mod ansi;
mod diff;
mod escape;
mod highlight;
mod line_moves;
mod markdown;
mod patch;
mod words;

pub use ansi::ansi_html;
pub use diff::{RowRequest, file_diff};
pub use highlight::Highlighter;
pub use line_moves::follow_line;
pub use markdown::markdown_html;
