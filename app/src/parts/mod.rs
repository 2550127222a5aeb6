//! The views that Now can do without. Their wasm is fetched apart, so that Now answers sooner.
//!
//! A module declares such views with `parts!`. A page fetches the parts that it shows before it hydrates, and all others
//! afterwards.

mod fetch;
mod split;
mod view;

pub(crate) use fetch::{Part, fetch_all, fetch_those_shown};
pub(crate) use split::{NotFetched, parts};
pub(crate) use view::show;
