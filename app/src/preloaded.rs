//! Data that the server fetched for the first render, so that a page is readable before the wasm loads.

use api::{BoardQuery, Columns, TaskDetail, TaskId};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::browser;

/// The task or the search results that the URL names. Used only until the page is hydrated.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Preloaded {
    pub task: Option<TaskDetail>,
    pub board: Option<(BoardQuery, Columns)>,
}

impl Preloaded {
    pub fn task(id: TaskId) -> Option<TaskDetail> {
        Self::before_hydration()?.task.filter(|detail| detail.task.id == id)
    }

    pub fn board(query: &BoardQuery) -> Option<Columns> {
        Self::before_hydration()?
            .board
            .filter(|(preloaded_query, _)| preloaded_query == query)
            .map(|(_, columns)| columns)
    }

    fn before_hydration() -> Option<Self> {
        use_context().filter(|_| !browser::Hydrated::signal().get_untracked())
    }
}
