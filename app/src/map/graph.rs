//! What a map draws.

use std::collections::BTreeMap;

use api::{State, TaskId};

#[derive(Clone, PartialEq)]
pub(crate) struct Graph {
    pub nodes: BTreeMap<TaskId, MapNode>,
    pub edges: BTreeMap<(TaskId, TaskId), MapEdge>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct MapNode {
    /// The id that it is shown under.
    pub name: String,
    pub title: String,
    pub state: State,
    pub status: &'static str,
    pub is_running: bool,
    pub is_parent: bool,
    pub is_stacked: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct MapEdge {
    /// The stylesheet's name for how it looks.
    pub look: &'static str,
    pub is_inferred: bool,
}
