//! Lays out the task graph for the Flow map.
//!
//! `graph` gives each node a stage, `layers` orders each stage to reduce crossings, `align` moves nodes
//! towards their neighbours, and `draw` turns the result into pixels. Only ids and edges go in, so a
//! change of state moves nothing.

mod align;
mod draw;
mod geometry;
mod graph;
mod layers;
#[cfg(test)]
mod tests;
mod trace;

pub use draw::layout;
pub use geometry::{Band, Layout, NODE_HEIGHT, NODE_WIDTH, PlacedEdge, PlacedNode};
pub use trace::trace;
