//! What people and a second agent have made of a task's change.

use api::{Assumption, RunId};
use serde::{Deserialize, Serialize};

/// A mark names a run, and passes to a later run that makes the same change. Stored as this JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReviewRecord {
    /// Why the latest change needs a verdict, if it does.
    pub reason: Option<String>,
    /// It waited for a verdict when the change began to move, so it can still be approved meanwhile.
    pub offered: Option<RunId>,
    pub viewed: Option<RunId>,
    pub approved: Option<RunId>,
    pub approved_by: Option<String>,
    /// The one that a reviewer gave with their approval.
    pub commit_message: Option<String>,
    /// The last one that got a verdict or was viewed. This mark stays behind when the change differs.
    pub read: Option<RunId>,
    pub assumptions: Vec<Assumption>,
    /// A second opinion sends a change back to its worker only once.
    pub has_sent_findings: bool,
}

impl ReviewRecord {
    pub fn marked_runs(&self) -> Vec<RunId> {
        let mut runs =
            Vec::from_iter([self.offered, self.viewed, self.approved, self.read].into_iter().flatten());
        runs.sort();
        runs.dedup();
        runs
    }

    /// `same` are the marked runs whose change equals that of `latest`.
    pub(crate) fn pass_marks_to(&mut self, latest: RunId, same: &[RunId]) {
        let passed =
            |mark: Option<RunId>| mark.filter(|run| *run == latest || same.contains(run)).map(|_| latest);
        (self.offered, self.viewed) = (passed(self.offered), passed(self.viewed));
        (self.approved, self.read) = (passed(self.approved), passed(self.read).or(self.read));
    }
}
