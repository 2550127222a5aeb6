//! A plan: steps, and what each waits for. The `plans` crate reads and writes the file formats.

mod steps;
mod warnings;

pub use steps::{MAX_EDGES, Plan, PlanStep, containers, too_many_edges};
pub use warnings::Warnings;
