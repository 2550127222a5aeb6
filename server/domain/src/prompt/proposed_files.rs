//! The files that a task is expected to edit, for its checklist.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::Task;
use crate::paths::PathSet;

/// The files that a task is expected to edit: the plain names among its `paths`, and its share of its plan's `files`.
pub fn proposed_files(task: &Task, parent: Option<&Task>, plan_files: Option<&Value>) -> Vec<String> {
    let is_only_step =
        task.scope.paths().is_empty() && parent.is_some_and(|parent| parent.planning.shape.step_count() == 1);
    let scope = PathSet::new(task.scope.paths()).ok();
    let planned = plan_files.and_then(Value::as_array).into_iter().flatten();
    let planned = planned.filter_map(|file| file.as_str().or(file["path"].as_str()));
    let planned = planned.filter(|path| is_only_step || scope.as_ref().is_some_and(|it| it.contains(path)));
    let named = task.scope.paths().iter().map(String::as_str).filter(|path| !path.ends_with(['/', '.']));
    let files = named.chain(planned).filter(|path| !path.contains(['*', '?', '{']));
    let mut seen = BTreeSet::new();
    files
        .map(|path| path.trim().trim_start_matches("./"))
        .filter(|path| seen.insert(*path))
        .map(str::to_owned)
        .collect()
}
