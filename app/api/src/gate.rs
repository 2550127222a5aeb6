//! The result of one gate, and the gates that have flaked. Stored as this JSON.

use crate::{TaskId, Timestamp, text};

string_enums! {
    pub enum GateStatus { Pass = "pass", Fail = "fail", Skipped = "skipped" }
}

camel_case_types! {
    pub struct GateResult {
        pub gate: String,
        pub status: GateStatus,
        pub duration_ms: Option<u64>,
        /// This tree had passed this gate before, so it did not run again.
        pub cached: bool,
        /// The log's name in the run's folder.
        pub log: Option<String>,
        /// It was skipped because the change touches none of its `paths`.
        #[serde(default)]
        pub unaffected: bool,
        /// It failed, and then passed on the same tree.
        #[serde(default)]
        pub flaky: bool,
        /// The logs of the failed tries before the one in `log`.
        #[serde(default)]
        pub earlier_logs: Vec<String>,
        /// It did not run on this merge. It passed on that task's, which is later in the same batch.
        #[serde(default)]
        pub gated_with_batch: Option<TaskId>,
        /// The tracked files that it edited. Those edits were dropped.
        #[serde(default)]
        pub dropped_edits: Vec<String>,
    }

    pub struct FlakyGate {
        pub gate: String,
        /// How often it has failed and then passed on the same tree.
        pub count: u32,
        pub last_at: Timestamp,
        /// The task on whose change it first flaked. Null if that was on the base or in a merge.
        pub first_task: Option<TaskId>,
    }
}

impl GateResult {
    pub fn skipped(gate: String) -> Self {
        Self {
            gate,
            status: GateStatus::Skipped,
            duration_ms: None,
            cached: false,
            log: None,
            unaffected: false,
            flaky: false,
            earlier_logs: Vec::new(),
            gated_with_batch: None,
            dropped_edits: Vec::new(),
        }
    }

    /// For a gate that this tree has passed before.
    pub fn cached_pass(gate: String) -> Self {
        Self { status: GateStatus::Pass, cached: true, ..Self::skipped(gate) }
    }

    /// How it came to its status: the time that it took, or why it did not run.
    pub fn remark(&self) -> Option<String> {
        let tries = self.earlier_logs.len() + 1;
        match self.gated_with_batch {
            Some(last) => Some(format!("gated with its batch, at {last}")),
            None if self.cached => Some("same tree as before".to_owned()),
            None if self.unaffected => Some("none of its paths changed".to_owned()),
            None if self.flaky => Some(format!("flaky: passed on try {tries}")),
            None if tries > 1 => Some(format!("in all {tries} tries")),
            None => self.duration_ms.map(text::duration),
        }
    }
}
