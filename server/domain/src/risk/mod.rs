//! How risky a change is, read from its diff, with reasons that a person can check. The rules are listed in `assess`.

mod assess;
mod changed_file;
mod file_kinds;
mod gate_scripts;
mod test_changes;
#[cfg(test)]
pub(crate) mod tests;

pub use assess::{Assessment, assess};
pub use changed_file::{ChangedFile, needs_whole_text};
pub(crate) use file_kinds::is_manifest;
pub(crate) use gate_scripts::is_run_by;
