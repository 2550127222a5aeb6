//! What is stored of a job that workers run, so that a restarted server can rejoin it.

use std::path::Path;

use anyhow::Result;
use api::CommitId;
use serde::{Deserialize, Serialize};

use crate::atomic_write::write_whole;
use crate::cluster::protocol::Work;
use crate::cluster::temporal::JobKind;
use crate::job::{AgentJob, Usage};

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub queue: String,
    pub kind: JobKind,
    pub work: Work,
    pub claim: Option<CurrentClaim>,
    pub checkpoint: Option<CommitId>,
    /// The usage of earlier workers that were lost.
    pub earlier_usage: Usage,
    pub usage: Usage,
}

#[derive(Serialize, Deserialize)]
pub(super) struct CurrentClaim {
    pub delivery: u32,
    pub worker: String,
    pub token_hash: String,
    pub tools_token: String,
}

impl Record {
    pub fn new(queue: Option<&str>, kind: JobKind, work: Work) -> Self {
        let queue = queue.unwrap_or(api::config::USUAL_QUEUE).to_owned();
        let [earlier_usage, usage] = Default::default();
        Self { queue, kind, work, claim: None, checkpoint: None, earlier_usage, usage }
    }

    pub fn write(&self, file: &Path, id: &str) -> Result<()> {
        write_whole(file, &serde_json::to_string(&(id, self))?)
    }

    /// The job's id, and its record.
    pub fn read(file: &Path) -> Option<(String, Self)> {
        serde_json::from_slice(&std::fs::read(file).ok()?).ok()
    }

    pub fn agent(&self) -> Result<&AgentJob> {
        match &self.work {
            Work::Agent(job) => Ok(job),
            Work::Gates(_) => Err(api::ErrorCode::Forbidden.because("A gate job writes no commit.").into()),
        }
    }

    /// Records the current worker's usage, and returns the run's total.
    pub fn update_usage(&mut self, by_worker: Usage) -> Usage {
        self.usage = by_worker;
        self.earlier_usage.tokens.into_iter().for_each(|tokens| self.usage.add(tokens));
        let costs = [self.usage.cost_usd, self.earlier_usage.cost_usd];
        self.usage.cost_usd = costs.into_iter().flatten().reduce(|a, b| a + b);
        self.usage.clone()
    }
}
