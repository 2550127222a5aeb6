//! The lines in the server's own log that say when a job started and how it ended.
//!
//! They name failures by code only. A failure's detail and evidence may quote a command or its output.

use std::time::Instant;

use anyhow::Result;
use git::Stopped;
use tracing::info;

use super::{AgentJob, AgentReport, Detached, Ending, GateJob, GateReport};

/// Made when a job starts, and consumed when it ends.
pub(crate) struct JobLog {
    began: Instant,
}

impl JobLog {
    pub fn agent_started(job: &AgentJob) -> Self {
        info!(run = %job.result.run, profile = %job.launch.profile, start = %job.start.short(), "Agent job started");
        Self { began: Instant::now() }
    }

    #[cfg(feature = "temporal")]
    pub fn agent_rejoined(run: api::RunId) -> Self {
        info!(%run, "Agent job rejoined after a restart");
        Self { began: Instant::now() }
    }

    pub fn gates_started(job: &GateJob) -> Self {
        info!(label = %job.label, gates = job.gates.len(), commit = %job.commit.short(), "Gate job started");
        Self { began: Instant::now() }
    }

    pub fn agent_ended(self, result: &Result<AgentReport>) {
        let outcome = result.as_ref().map_or_else(describe_error, |report| describe_ending(&report.ending));
        info!(duration_ms = self.duration_ms(), "Agent job ended: {outcome}");
    }

    pub fn gates_ended(self, result: &Result<GateReport>) {
        let outcome = result.as_ref().map_or_else(describe_error, describe_gates);
        info!(duration_ms = self.duration_ms(), "Gate job ended: {outcome}");
    }

    fn duration_ms(&self) -> u64 {
        self.began.elapsed().as_millis() as u64
    }
}

fn describe_ending(ending: &Ending) -> String {
    match ending {
        Ending::Finished => "finished".to_owned(),
        Ending::TryLater(outage) => format!("to be tried later ({outage:?})"),
        Ending::OutOfCredit(_) => "out of credit".to_owned(),
        Ending::Stopped => "stopped".to_owned(),
        Ending::OverBudget(limit) => format!("over the limit {limit}"),
        Ending::Failed(failure) => format!("failed with {}", failure.code),
    }
}

fn describe_gates(report: &GateReport) -> String {
    match (report.failed_gate(), &report.failure) {
        (Some(gate), _) => format!("the {gate} gate failed"),
        (None, Some(failure)) => format!("failed with {}", failure.code),
        (None, None) => "passed".to_owned(),
    }
}

fn describe_error(error: &anyhow::Error) -> String {
    if error.is::<Stopped>() {
        "stopped".to_owned()
    } else if error.is::<Detached>() {
        "left to its worker, since the server is stopping".to_owned()
    } else {
        format!("error: {error:#}")
    }
}
