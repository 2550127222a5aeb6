//! Which gate job goes first when they wait for a slot: the one that holds up the most.

use std::cmp::Reverse;

/// Why gates run, the most urgent first. The name starts the names of the job's logs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Purpose {
    /// No task starts, and no failure is judged, until the base is known to pass.
    Base,
    /// An agent keeps its slot meanwhile, or a person looks on.
    Trial,
    /// One run finishes a whole batch, and frees its paths.
    Merge,
    PullRequest,
    /// Makes a lock file again, before a change's own gates.
    Lock,
    /// A change's own gates. Its dependants can start once they pass.
    #[default]
    Gate,
    /// The two checks of a proof, which no dependant waits for.
    OldTests,
    NewTests,
    /// Looks for what a waiting change clashes with.
    Clash,
    /// The longer `sdlc/proposed` waits, the more changes one run covers.
    Proposed,
}

/// The lowest goes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn {
    pub purpose: Purpose,
    chain: Reverse<u32>,
}

impl Turn {
    /// `chain` is the length of the longest chain of tasks that waits for the job.
    pub fn new(purpose: Purpose, chain: u32) -> Self {
        Self { purpose, chain: Reverse(chain) }
    }

    /// Whether other tasks cannot start until the job has passed.
    pub fn holds_up_tasks(self) -> bool {
        self.purpose == Purpose::Gate && self.chain.0 > 0
    }
}
