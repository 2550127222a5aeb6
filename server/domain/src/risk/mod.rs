//! How risky a change is, read from its diff, with reasons that a person can check.
//!
//! `change` sorts the files into source, tests, settings and docs, and `assess` lists the rules. Each of the
//! other modules answers one question about a file.

mod assess;
mod base_files;
mod change;
mod changed_file;
mod comments;
mod file_kinds;
mod gate_scripts;
mod hunk;
mod inline_tests;
mod steering;
mod test_cases;
mod test_edits;
#[cfg(test)]
pub(crate) mod tests;
mod tricks;
mod unreadable;

pub use assess::{Assessment, assess};
pub use base_files::BaseFiles;
pub use change::Change;
pub use changed_file::{ChangedFile, Line, Mark};
pub(crate) use file_kinds::{is_docs, is_manifest, is_test};
pub(crate) use gate_scripts::is_run_by;
