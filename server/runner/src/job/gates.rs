//! A job that runs gates on one commit, and its report.

use std::collections::BTreeSet;
use std::path::PathBuf;

use api::config::{Config, Gate};
use api::{CommitId, Failure, GateResult, GateStatus};
use domain::gate_order::{Chain, Purpose, Turn};
use domain::limits::{self, Machine};
use serde::{Deserialize, Serialize};

use super::{Preparation, Reuse};
use crate::logs::LiveOutput;

#[derive(Clone, Serialize, Deserialize)]
pub struct GateJob {
    pub commit: CommitId,
    pub preparation: Preparation,
    pub reuse: Reuse,
    pub gates: Vec<Gate>,
    pub artifacts: PathBuf,
    /// The prefix of each log's name, such as `gate` or `merge`.
    pub label: String,
    /// Its place among the jobs that wait on the server.
    #[serde(skip)]
    pub turn: Turn,
    /// How many gates of the config come before these.
    pub earlier: usize,
    /// The files of the change. A gate that edits one of them ends the job. Its edits to any other are dropped.
    #[serde(default)]
    pub own_files: BTreeSet<String>,
    /// For a proof: the failed tests are named, and a gate that only misses its coverage threshold passes.
    #[serde(default)]
    pub judges_only_tests: bool,
    /// Receives the output as it is written, for a person who watches. It is not sent to workers.
    #[serde(skip)]
    pub live: Option<LiveOutput>,
}

impl GateJob {
    pub fn new(
        config: &Config,
        commit: CommitId,
        artifacts: PathBuf,
        purpose: Purpose,
        machine: Machine,
    ) -> Self {
        let spare = u32::from(limits::has_spare_gate_slot(&config.execution, machine));
        Self {
            commit,
            preparation: config.into(),
            reuse: Reuse::up_to(limits::gate_slots(&config.execution, machine) + spare, config),
            gates: config.gates.clone(),
            artifacts,
            label: purpose.to_string(),
            turn: Turn::new(purpose, Chain::default()),
            earlier: 0,
            own_files: BTreeSet::new(),
            judges_only_tests: false,
            live: None,
        }
    }

    /// For a job whose worktree could not be set up.
    pub(crate) fn not_run(&self, failure: Option<Failure>) -> GateReport {
        GateReport { results: self.skipped(), failure, ..GateReport::default() }
    }

    pub fn skipped(&self) -> Vec<GateResult> {
        self.gates.iter().map(|gate| GateResult::skipped(gate.name.clone())).collect()
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct GateReport {
    pub results: Vec<GateResult>,
    /// Set when a gate or a setup command failed.
    pub failure: Option<Failure>,
    /// Set when the failure is that a gate edited the change's own files.
    #[serde(default)]
    pub edit: Option<GateEdit>,
    #[serde(default)]
    pub failed_tests: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct GateEdit {
    pub paths: Vec<String>,
    /// Applies to the job's commit.
    pub patch: Vec<u8>,
    /// The gate's command itself succeeded.
    #[serde(default)]
    pub has_passed: bool,
}

impl GateReport {
    pub fn failed_gate(&self) -> Option<&str> {
        self.results.iter().find(|result| result.status == GateStatus::Fail).map(|result| &*result.gate)
    }
}
