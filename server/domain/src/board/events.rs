//! The events that a change adds to the workspace's history.

use api::{Event, EventKind, TaskId, Timestamp};

#[derive(Clone)]
pub struct Events {
    now: Timestamp,
    /// The store gives them their ids.
    pub(super) added: Vec<Event>,
}

impl Events {
    pub(super) fn new(now: Timestamp) -> Self {
        Self { now, added: Vec::new() }
    }

    /// A line about the workspace as a whole.
    pub fn note(&mut self, message: impl Into<String>) {
        self.add(EventKind::Workspace, None, message);
    }

    pub fn planner_said(&mut self, session: &str, message: &str) {
        self.add(EventKind::PlannerMessage, None, message).session_id = Some(session.to_owned());
    }

    pub(super) fn decision(&mut self, task: TaskId, message: impl Into<String>) {
        self.add(EventKind::Decision, Some(task), message);
    }

    pub(super) fn add(
        &mut self,
        kind: EventKind,
        task_id: Option<TaskId>,
        message: impl Into<String>,
    ) -> &mut Event {
        let (at, message) = (self.now, message.into());
        self.added.push_mut(Event {
            id: 0,
            at,
            kind,
            task_id,
            run_id: None,
            from: None,
            to: None,
            message,
            session_id: None,
        })
    }
}
