//! Which gate job goes first when they wait for a slot: the one that holds up the most.

use std::cmp::Reverse;

use api::State;

use crate::Task;
use crate::board::Board;
use crate::task::Stage;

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

/// The tasks that wait for a change to pass its gates.
#[derive(Clone, Copy, Debug, Default)]
pub struct Chain {
    length: u32,
    is_longest: bool,
}

impl Chain {
    /// The longest chain behind `task`, without its own plan.
    pub fn behind(task: &Task) -> Self {
        Self {
            length: task.links.chain.saturating_sub(task.links.parent.is_some().into()),
            is_longest: false,
        }
    }

    /// Compared with those behind the other tasks that are on their way to their gates.
    pub fn ranked_on(self, board: &Board) -> Self {
        let is_on_its_way = |task: &&Task| {
            task.state == State::Ready
                || task.state.is_running()
                || task.is_being_checked() && task.stage != Stage::Proven
        };
        let mut others = board.tasks.open().filter(is_on_its_way).map(Self::behind);
        Self { is_longest: self.length > 0 && others.all(|other| other.length <= self.length), ..self }
    }
}

/// How a job waits for a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// The longest chain of tasks cannot go on until it has passed, so it may use a spare slot.
    High,
    #[default]
    Usual,
    /// It leaves a freed slot for a moment, in which the change that has passed its gates there asks for its proof.
    Low,
}

/// The lowest goes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn {
    pub purpose: Purpose,
    chain: Reverse<u32>,
    is_longest: bool,
}

impl Turn {
    pub fn new(purpose: Purpose, chain: Chain) -> Self {
        Self { purpose, chain: Reverse(chain.length), is_longest: chain.is_longest }
    }

    pub fn urgency(self, has_spare_slot: bool) -> Urgency {
        match self.purpose {
            Purpose::Gate if self.is_longest && has_spare_slot => Urgency::High,
            Purpose::Proposed => Urgency::Low,
            _ => Urgency::Usual,
        }
    }
}
