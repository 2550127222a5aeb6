//! A folder with `plan.md` and a `task-NN-slug.md` for each task.

mod front_matter;
mod names;
mod read;

pub(crate) use read::{FORMAT, has_task_name, is_overview, is_task, read};
