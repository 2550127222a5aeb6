//! A graph of tasks that pans and zooms. Flow and the import preview both draw with it.

mod camera;
mod graph;
mod page_picker;
mod shapes;
mod state;
mod view;
mod viewport;

pub(crate) use graph::{Graph, MapEdge, MapNode};
pub(crate) use page_picker::PagePicker;
pub(crate) use view::GraphMap;
