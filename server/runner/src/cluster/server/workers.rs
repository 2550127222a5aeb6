//! Keeps track of the workers. Temporal knows those that poll for jobs, and the server knows those that hold one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use api::Worker;
use api::config::USUAL_QUEUE;
use parking_lot::Mutex;

use super::remote_job::RemoteJob;
use crate::cluster::identity;
use crate::cluster::temporal::{JobKind, Temporal};
use crate::executor::WorkerPool;

const REFRESH_INTERVAL: Duration = Duration::from_secs(2);

/// For each queue that Temporal was asked about, the identities that poll it.
type Pollers = BTreeMap<String, BTreeSet<String>>;

#[derive(Default)]
pub(super) struct Workers {
    pollers: Mutex<Pollers>,
}

impl Workers {
    /// Asks Temporal for each queue's pollers for ever, and logs each worker that joins or is lost.
    pub async fn watch(&self, temporal: &Temporal, jobs: impl Fn() -> Vec<Arc<RemoteJob>>) {
        let mut known = BTreeSet::new();
        loop {
            self.refresh(temporal, jobs().iter().map(|job| job.queue.clone()).collect()).await;
            let workers = list(&self.pollers.lock().clone(), &jobs());
            let current = BTreeSet::from_iter(workers.into_iter().map(|worker| (worker.name, worker.queue)));
            for (worker, queue) in current.difference(&known) {
                tracing::info!(%worker, %queue, "A worker joined");
            }
            for (worker, queue) in known.difference(&current) {
                tracing::info!(%worker, %queue, "A worker was lost");
            }
            known = current;
            tokio::time::sleep(REFRESH_INTERVAL).await;
        }
    }

    async fn refresh(&self, temporal: &Temporal, mut queues: BTreeSet<String>) {
        queues.extend(self.pollers.lock().keys().cloned().chain([USUAL_QUEUE.into()]));
        for queue in queues {
            let of = |kind| temporal.pollers(&queue, kind);
            if let Ok((agents, gates)) = tokio::try_join!(of(JobKind::Agents), of(JobKind::Gates)) {
                self.pollers.lock().insert(queue, agents.into_iter().chain(gates).collect());
            }
        }
    }

    /// All workers, and those of the jobs whose id starts with `prefix` that wait in a queue with no worker.
    pub fn pool(&self, jobs: &[Arc<RemoteJob>], prefix: &str) -> WorkerPool {
        let pollers = self.pollers.lock().clone();
        let workers = list(&pollers, jobs);
        let is_unserved =
            |queue: &String| pollers.contains_key(queue) && workers.iter().all(|it| it.queue != *queue);
        let unserved: Vec<_> =
            jobs.iter().filter(|job| job.id.starts_with(prefix) && is_unserved(&job.queue)).collect();
        let queues: BTreeSet<_> = unserved.iter().map(|job| job.queue.clone()).collect();
        let count = |kind| unserved.iter().filter(|job| job.kind == kind).count();
        WorkerPool {
            unserved_queues: queues.into_iter().collect(),
            unserved_agents: count(JobKind::Agents),
            unserved_gates: count(JobKind::Gates),
            workers,
        }
    }
}

/// Each worker that polls or holds a job, with the number of agents that it runs.
fn list(pollers: &Pollers, jobs: &[Arc<RemoteJob>]) -> Vec<Worker> {
    let mut active = BTreeMap::new();
    for (queue, identities) in pollers {
        active.extend(identities.iter().map(|identity| ((queue.clone(), identity.clone()), 0)));
    }
    for job in jobs {
        if let Some(holder) = job.holder() {
            *active.entry((job.queue.clone(), holder)).or_default() += u32::from(job.kind == JobKind::Agents);
        }
    }
    active.iter().filter_map(|((queue, identity), &count)| identity::parse(queue, identity, count)).collect()
}
