//! Gates that fail and then pass on the same tree: how often a failed gate runs again, and what a flake means.

use api::config::Gate;
use api::{FlakyGate, GateResult, Risk, TaskId, Timestamp};
use serde::{Deserialize, Serialize};

use crate::risk::Assessment;

/// A gate that has not flaked for this long counts as mended.
const REMEMBERED_MS: Timestamp = 14 * 24 * 60 * 60 * 1000;
/// A gate that fails a fifth of the time fails five times in a row once in 3,000 tries.
const RETRIES_OF_A_FLAKY_GATE: u32 = 4;
const RETRIES_BEFORE_BLAMING_THE_BASE: u32 = 2;

/// How sure a failure must be before it counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reruns {
    /// The caller runs the gates again itself, if a failure turns out to matter.
    OnlyIfKnownFlaky,
    Usual,
    /// A failure would stop all work.
    OnTheBase,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FlakyGates(Vec<FlakyGate>);

impl FlakyGates {
    pub fn recent(&self, now: Timestamp) -> impl Iterator<Item = &FlakyGate> {
        self.0.iter().filter(move |known| now - known.last_at < REMEMBERED_MS)
    }

    /// `task` is the one whose own change the gates ran on, if any.
    pub fn record(&mut self, results: &[GateResult], task: Option<TaskId>, now: Timestamp) {
        self.0 = self.recent(now).cloned().collect();
        for result in results.iter().filter(|result| result.flaky) {
            match self.0.iter_mut().find(|known| known.gate == result.gate) {
                Some(known) => (known.count, known.last_at) = (known.count + 1, now),
                None => self.0.push(FlakyGate {
                    gate: result.gate.clone(),
                    count: 1,
                    last_at: now,
                    first_task: task,
                }),
            }
        }
    }

    /// A gate with `retries: 0` never runs again.
    pub fn retries(&self, gate: &Gate, reruns: Reruns, now: Timestamp) -> u32 {
        match reruns {
            _ if gate.retries == 0 => 0,
            _ if self.recent(now).any(|known| known.gate == gate.name) => {
                gate.retries.max(RETRIES_OF_A_FLAKY_GATE)
            }
            Reruns::OnlyIfKnownFlaky => 0,
            Reruns::Usual => gate.retries,
            Reruns::OnTheBase => gate.retries.max(RETRIES_BEFORE_BLAMING_THE_BASE),
        }
    }

    /// The change may be what made the gate flaky.
    pub fn raise_risk(&self, assessment: &mut Assessment, task: TaskId) {
        for FlakyGate { gate, .. } in self.0.iter().filter(|known| known.first_task == Some(task)) {
            assessment.raise(Risk::R2, format!("The {gate} gate first flaked with this change"));
        }
    }
}

/// Marks the gates that failed in `first`, and passed in a second run on the same tree.
pub fn join_runs(first: &[GateResult], second: &mut [GateResult]) {
    for failed in first.iter().filter(|result| result.status == api::GateStatus::Fail) {
        if let Some(again) = second.iter_mut().find(|again| again.gate == failed.gate && again.log.is_some())
        {
            again.earlier_logs.splice(..0, failed.earlier_logs.iter().chain(&failed.log).cloned());
            again.flaky = again.status == api::GateStatus::Pass;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_flaky_gate_gets_more_tries_until_it_has_been_steady_for_two_weeks() {
        let (gate, mut known) = (Gate::new("test".into(), "npm test".into()), FlakyGates::default());
        let retries = |known: &FlakyGates, now| {
            [Reruns::OnlyIfKnownFlaky, Reruns::Usual, Reruns::OnTheBase]
                .map(|reruns| known.retries(&gate, reruns, now))
        };
        assert_eq!(retries(&known, 0), [0, 1, 2]);
        known.record(&[GateResult { flaky: true, ..GateResult::cached_pass("test".into()) }], None, 0);
        assert_eq!(retries(&known, REMEMBERED_MS - 1), [4, 4, 4]);
        assert_eq!(known.retries(&Gate { retries: 0, ..gate.clone() }, Reruns::OnTheBase, 0), 0);
        assert_eq!(retries(&known, REMEMBERED_MS), [0, 1, 2]);
    }
}
