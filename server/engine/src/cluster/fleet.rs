//! Which workers there are. Temporal knows those that poll, and the server those that are too busy to.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use domain::api::Worker;
use domain::config::USUAL_QUEUE;

use super::dispatch::TemporalExecutor;
use super::temporal::Kind;
use crate::executor::Fleet;
use crate::locked;

const BETWEEN_LOOKS: Duration = Duration::from_secs(2);

/// For each queue that has been looked at, the identities of its pollers.
pub(super) type Pollers = BTreeMap<String, BTreeSet<String>>;

/// How a worker appears in Temporal.
pub(super) fn identity(name: &str, slots: usize, is_sandboxed: bool) -> String {
    format!("{name}/{slots}/{}", if is_sandboxed { "sandboxed" } else { "open" })
}

pub(super) fn name_in(identity: &str) -> &str {
    identity.rsplitn(3, '/').last().unwrap_or(identity)
}

fn worker(queue: &str, identity: &str, active: u32) -> Option<Worker> {
    let [mode, slots, name] = *identity.rsplitn(3, '/').collect::<Vec<_>>() else { return None };
    let (name, queue) = (name.to_owned(), queue.to_owned());
    Some(Worker { name, queue, slots: slots.parse().ok()?, active, sandboxed: mode == "sandboxed" })
}

impl TemporalExecutor {
    pub(super) async fn watch_workers(&self) {
        loop {
            let mut queues: BTreeSet<_> = locked(&self.pollers).keys().cloned().collect();
            queues.extend(
                self.postings().iter().map(|posting| posting.queue.clone()).chain([USUAL_QUEUE.into()]),
            );
            for queue in queues {
                let of = |kind| self.temporal.pollers(&queue, kind);
                if let Ok((agents, gates)) = tokio::try_join!(of(Kind::Agents), of(Kind::Gates)) {
                    locked(&self.pollers).insert(queue, agents.into_iter().chain(gates).collect());
                }
            }
            tokio::time::sleep(BETWEEN_LOOKS).await;
        }
    }

    /// `prefix` starts the id of each job of the workspace that asks.
    pub(super) fn fleet_for(&self, prefix: &str) -> Fleet {
        let (pollers, postings) = (locked(&self.pollers).clone(), self.postings());
        let mut active = BTreeMap::new();
        for (queue, identities) in &pollers {
            active.extend(identities.iter().map(|identity| ((queue.clone(), identity.clone()), 0)));
        }
        for posting in &postings {
            if let Some(holder) = posting.holder() {
                *active.entry((posting.queue.clone(), holder)).or_default() +=
                    u32::from(posting.kind == Kind::Agents);
            }
        }
        let workers = active.iter().filter_map(|((queue, identity), &count)| worker(queue, identity, count));
        let workers: Vec<_> = workers.collect();
        let is_unserved =
            |queue: &String| pollers.contains_key(queue) && workers.iter().all(|it| it.queue != *queue);
        let stranded: Vec<_> =
            postings.iter().filter(|it| it.id.starts_with(prefix) && is_unserved(&it.queue)).collect();
        let queues: BTreeSet<_> = stranded.iter().map(|posting| posting.queue.clone()).collect();
        let count = |kind| stranded.iter().filter(|posting| posting.kind == kind).count();
        Fleet {
            unserved_queues: queues.into_iter().collect(),
            stranded_agents: count(Kind::Agents),
            stranded_gates: count(Kind::Gates),
            workers,
        }
    }
}
