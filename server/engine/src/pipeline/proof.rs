//! Runs the test gates on two mixes of a change and its base: the old tests with the new source, and the reverse.
//!
//! Nothing is stored until both have answered, so after a crash they simply run again.

use std::collections::BTreeSet;

use anyhow::Result;
use api::config::Gate;
use api::{GateStatus, Proof, Work};
use domain::flaky::Reruns;
use domain::gate_order::Purpose;
use domain::proof::{self, Answer, Plan, Reason};
use domain::risk::Change;
use runner::GateReport;

use super::gates::{self, GateRun};
use super::job::Job;

struct Checks<'a> {
    job: &'a Job,
    work: &'a Work,
    change: &'a Change,
    test_gates: &'a [Gate],
}

/// For a change that has passed its gates.
pub(super) async fn check(job: &Job, work: &Work, change: &Change, plan: Plan) -> Result<Proof> {
    let Plan { gates, old_tests, new_tests } = plan;
    let checks = Checks { job, work, change, test_gates: &gates };
    // `try_join` would drop the other check while its gate still runs.
    let (old, new) = tokio::join!(checks.old_tests(old_tests), checks.new_tests(new_tests));
    Ok(proof::conclude(change, old?, new?))
}

impl<'a> Checks<'a> {
    async fn old_tests(&self, known: Option<Answer>) -> Result<Answer> {
        match known {
            Some(answer) => Ok(answer),
            None => Ok(answer_of(
                self.gates_without(&self.change.test_paths(), Purpose::OldTests).await?.run().await?,
            )),
        }
    }

    /// Here a failure lets the change merge, so it must not be a flake's or the base's.
    async fn new_tests(&self, known: Option<Answer>) -> Result<Answer> {
        if let Some(answer) = known {
            return Ok(answer);
        }
        let mut gates = self.gates_without(&self.change.source_paths(), Purpose::NewTests).await?;
        gates.request.gates.iter_mut().for_each(|gate| gate.retries = 0);
        let mut report = gates.run().await?;
        if report.failed_gate().is_none() || proof::blames_new_tests(&report.failed_tests, self.change) {
            return Ok(answer_of(report));
        }
        gates.request.gates = self.test_gates.to_vec();
        report = gates.run_again_after(report, Reruns::OnlyIfKnownFlaky).await?;
        let Work { run, base, .. } = self.work;
        if report.failure.is_some()
            && gates::run_on_base(self.job, *run, base, |it| self.is_test_gate(it)).await?.failure.is_some()
        {
            return Ok(Answer::NotMade(Reason::RedBase));
        }
        Ok(answer_of(report))
    }

    /// The test gates, on the change with `paths` as the base has them.
    async fn gates_without(&self, paths: &BTreeSet<String>, purpose: Purpose) -> Result<GateRun<'a>> {
        let (repo, Work { run, base, commit }) = (&self.job.workspace.repo, self.work);
        let tree = repo.tree_with(commit, base, paths).await?;
        let mixed = repo.commit(&tree, &[commit], &format!("Check the {purpose} of {run}")).await?;
        let mut gates = GateRun::new(self.job, *run, purpose, &mixed, |gate| self.is_test_gate(gate));
        gates.request.judges_only_tests = true;
        Ok(gates)
    }

    fn is_test_gate(&self, gate: &Gate) -> bool {
        self.test_gates.contains(gate)
    }
}

fn answer_of(report: GateReport) -> Answer {
    let last = report.results.iter().rfind(|result| result.status != GateStatus::Skipped);
    let log = last.and_then(|result| result.log.clone());
    match (&report.failure, report.failed_gate()) {
        (None, _) => Answer::Passed { log },
        (Some(_), None) => Answer::NotMade(Reason::SetupFailed),
        (Some(_), Some(_)) => Answer::Failed { tests: report.failed_tests, log },
    }
}
