//! A folder with `plan.md` and a `task-NN-slug.md` for each task, or Backlog.md's task files.

mod backlog;
mod front_matter;
mod names;
mod read;

pub(crate) use backlog::{is_set_aside, plan_folder};
pub(crate) use read::{FORMAT, has_task_name, is_overview, is_task, read};
