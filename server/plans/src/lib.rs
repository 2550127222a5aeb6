//! Reads and writes the file formats that carry a plan.

mod beads;
mod cursor;
mod detect;
mod draft;
mod encoding;
mod error;
pub mod export;
mod format;
mod json;
mod kodr;
mod limits;
mod markdown;
mod naming;
mod normalise;
mod order;
mod ralph;
mod steps;
mod structure;
mod task_folder;
mod task_list;
mod taskmaster;
#[cfg(test)]
mod tests;
mod tracker;

pub use detect::read;
pub use encoding::decode;
pub use error::ReadError;
pub use limits::MAX_BYTES;
pub use steps::parse_architect_plan;
