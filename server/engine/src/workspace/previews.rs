//! The previews of a workspace that are running, and the last one of each task that has stopped.

use api::config::Command;
use std::sync::Arc;

use api::{CommitId, TaskId};
use parking_lot::Mutex;
use runner::logs::LiveOutput;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

/// Each is a whole app with its services, on a machine that also runs agents and gates.
const MAX_RUNNING: usize = 3;
const MAX_REMEMBERED: usize = 20;

#[derive(Clone)]
pub(crate) enum Phase {
    Starting,
    Running { port: u16 },
    Stopped { why: String },
    Failed { why: String },
}

pub(crate) struct PreviewRun {
    /// `None` for `sdlc/proposed`.
    pub task: Option<TaskId>,
    pub commit: CommitId,
    pub command: Command,
    pub phase: watch::Sender<Phase>,
    pub output: LiveOutput,
    pub stop: CancellationToken,
}

impl PreviewRun {
    fn is_alive(&self) -> bool {
        !self.stop.is_cancelled() && matches!(*self.phase.borrow(), Phase::Starting | Phase::Running { .. })
    }
}

/// The oldest comes first.
#[derive(Default)]
pub(crate) struct Previews(Mutex<Vec<Arc<PreviewRun>>>);

impl Previews {
    pub fn of(&self, task: Option<TaskId>) -> Option<Arc<PreviewRun>> {
        self.0.lock().iter().find(|run| run.task == task).cloned()
    }

    /// The task's preview of `commit`, and whether it is new and so must be started. It replaces any other of the task.
    pub fn find_or_add(
        &self,
        task: Option<TaskId>,
        commit: CommitId,
        command: Command,
        stop: CancellationToken,
    ) -> (Arc<PreviewRun>, bool) {
        let mut all = self.0.lock();
        if let Some(same) = all
            .iter()
            .find(|run| run.task == task && run.commit == commit && run.command == command && run.is_alive())
        {
            return (same.clone(), false);
        }
        all.extract_if(.., |run| run.task == task).for_each(|replaced| replaced.stop.cancel());
        all.iter()
            .rev()
            .filter(|run| run.is_alive())
            .skip(MAX_RUNNING - 1)
            .for_each(|oldest| oldest.stop.cancel());
        if all.len() >= MAX_REMEMBERED {
            all.retain(|run| run.is_alive());
        }
        let run = PreviewRun {
            task,
            commit,
            command,
            phase: watch::Sender::new(Phase::Starting),
            output: LiveOutput::default(),
            stop,
        };
        (all.push_mut(Arc::new(run)).clone(), true)
    }
}
