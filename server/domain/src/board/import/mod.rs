//! An imported plan becomes tasks. Importing it again adds only what is new.

mod earlier;
mod links;
mod steps;

pub use steps::import;
