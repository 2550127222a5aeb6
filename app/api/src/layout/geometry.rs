//! The sizes of the map in pixels, and the types of a finished layout.

pub const NODE_WIDTH: i32 = 208;

pub const NODE_HEIGHT: i32 = 64;

pub(super) const NODE_GAP: i32 = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct Layout<K> {
    pub width: i32,
    pub height: i32,
    /// One per dependency stage, top to bottom, touching.
    pub bands: Vec<Band>,
    /// In reading order, which is also the order of keyboard focus.
    pub nodes: Vec<PlacedNode<K>>,
    pub edges: Vec<PlacedEdge<K>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Band {
    pub y: i32,
    pub height: i32,
}

/// A node, by its top left corner.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedNode<K> {
    pub id: K,
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlacedEdge<K> {
    pub from: K,
    pub to: K,
    /// An SVG path from the bottom of `from` to the top of `to`.
    pub path: String,
}
