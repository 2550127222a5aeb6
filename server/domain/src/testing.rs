//! Values that tests of several rules start from.

use api::config::Config;
use api::{State, TaskId};

use crate::Task;

pub(crate) fn task() -> Task {
    Task::new(TaskId(1), "A task", "/repo", State::Backlog, 0)
}

pub(crate) fn config(yaml: &str) -> Config {
    serde_saphyr::from_str::<Option<Config>>(yaml).unwrap().unwrap_or_default()
}
