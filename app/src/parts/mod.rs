//! The parts of the dashboard that Now can do without. Their wasm is fetched apart, so that Now answers sooner.
//!
//! A page fetches the parts that it shows before it hydrates, and all others afterwards.

mod fetch;
mod list;
mod split;
mod view;

pub(crate) use fetch::fetch_all;
pub use fetch::fetch_those_shown;
pub(crate) use list::*;
