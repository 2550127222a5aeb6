//! Data that the server fetched for the first render, so that a page is readable before the wasm loads.

use api::{Columns, TaskDetail, TaskId};
use leptos::prelude::*;

use serde::{Deserialize, Serialize};

use crate::{browser, json};

/// The task or the search results that the URL names. Used only until the page is hydrated.
/// Each is kept as JSON, so that the code that reads it is in the wasm of the part that shows it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Preloaded {
    task: Option<String>,
    board: Option<String>,
}

impl Preloaded {
    #[cfg(feature = "ssr")]
    pub fn new(task: Option<TaskDetail>, board: Option<Columns>) -> Self {
        Self {
            task: task.and_then(|task| serde_json::to_string(&task).ok()),
            board: board.and_then(|board| serde_json::to_string(&board).ok()),
        }
    }

    pub fn task(id: TaskId) -> Option<TaskDetail> {
        json::parse::<TaskDetail>(&Self::before_hydration()?.task?).filter(|detail| detail.task.id == id)
    }

    pub fn board() -> Option<Columns> {
        json::parse(&Self::before_hydration()?.board?)
    }

    fn before_hydration() -> Option<Self> {
        use_context().filter(|_| !browser::Hydrated::signal().get_untracked())
    }
}
