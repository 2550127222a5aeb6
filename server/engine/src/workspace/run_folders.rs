//! The folder of each run, and the files in it that repeat the run's row: `tasks.json` and `summary.json`.

use std::path::PathBuf;

use anyhow::Result;
use api::{Run, RunId};
use domain::checklist;
use runner::{DataDir, write_whole};
use serde_json::{Value, json};

#[derive(Clone)]
pub(crate) struct RunFolders {
    data: DataDir,
    workspace: String,
}

impl RunFolders {
    pub fn new(data: DataDir, workspace: String) -> Self {
        Self { data, workspace }
    }

    pub fn parent(&self) -> PathBuf {
        self.data.runs(&self.workspace)
    }

    pub fn of(&self, run: RunId) -> PathBuf {
        self.data.run(&self.workspace, run)
    }

    /// As a run's row holds it.
    pub fn text_of(&self, run: RunId) -> String {
        self.of(run).display().to_string()
    }

    pub fn write_files(&self, run: &Run) -> Result<()> {
        let dir = self.of(run.id);
        let mut summary = json!(run);
        summary["taskCounts"] = json!(checklist::counts(&run.checklist));
        summary.as_object_mut().map(|fields| fields.shift_remove("checklist"));
        std::fs::create_dir_all(&dir)?;
        write_whole(&dir.join("tasks.json"), &format!("{:#}\n", checklist_json(run)))?;
        write_whole(&dir.join("summary.json"), &format!("{summary:#}\n"))
    }
}

pub(crate) fn checklist_json(run: &Run) -> Value {
    json!({"task": run.id.task, "tasks": run.checklist.items})
}
