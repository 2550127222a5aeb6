//! One change of `sdlc/proposed`.

use anyhow::Result;
use api::{CommitId, RunId, Work};
use domain::flaky::Reruns;
use domain::gate_order::Purpose;

use crate::pipeline::gates::GateRun;
use crate::pipeline::job::Job;
use crate::workspace::Flakes;

pub(super) struct Member {
    pub job: Job,
    pub work: Work,
    pub beneath: Vec<RunId>,
}

impl Member {
    pub fn stands_on(&self, other: &Self) -> bool {
        self.beneath.contains(&other.work.run)
    }

    /// The gates on `commit`, which holds `tip` and, last of all, this change. A failure is not run again.
    pub async fn gates(&self, purpose: Purpose, commit: &CommitId, tip: &CommitId) -> Result<GateRun<'_>> {
        let mut gates = GateRun::affected(&self.job, self.work.run, purpose, commit, tip).await?;
        gates.flakes = Flakes { reruns: Reruns::OnlyIfKnownFlaky, suspect: None };
        Ok(gates)
    }
}
