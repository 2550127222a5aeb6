//! Reads and writes the file formats that carry a plan.

mod beads;
mod detect;
mod draft;
mod error;
pub mod export;
mod json;
mod kodr;
mod limits;
mod markdown;
mod normalise;
mod order;
mod speckit;
mod steps;
mod structure;
mod task_folder;
mod taskmaster;
#[cfg(test)]
mod tests;

pub use detect::read;
pub use limits::MAX_BYTES;
pub use steps::parse_architect_plan;
