//! Exports a task's plan: as our plan file, or as a `plan.md` for people.

mod file;
mod report;
mod steps;

pub use file::json;
pub use report::markdown;
