//! `tasks.json` and `summary.json`, which mirror a run's row in its folder.

use std::path::Path;

use anyhow::Result;
use domain::Run;
use serde_json::{Value, json};

use crate::data_dir::write_whole;

pub(crate) fn checklist(run: &Run) -> Value {
    json!({"task": run.id.task, "tasks": run.checklist.items})
}

pub(crate) fn write(run: &Run, dir: &Path) -> Result<()> {
    let mut summary = json!(run);
    summary["taskCounts"] = json!(run.checklist.counts());
    summary.as_object_mut().map(|fields| fields.shift_remove("checklist"));
    std::fs::create_dir_all(dir)?;
    write_whole(&dir.join("tasks.json"), &format!("{:#}\n", checklist(run)))?;
    write_whole(&dir.join("summary.json"), &format!("{summary:#}\n"))
}

/// An agent may write in its run's folder, and the engine must never follow a link that it left there.
pub(crate) fn remove_links(dir: &Path) -> Result<()> {
    for entry in std::fs::read_dir(dir).into_iter().flatten() {
        let entry = entry?;
        match entry.file_type()? {
            kind if kind.is_dir() && entry.file_name() != ".git" => remove_links(&entry.path())?,
            kind if kind.is_dir() || kind.is_file() => {}
            _ => std::fs::remove_file(entry.path())?,
        }
    }
    Ok(())
}
