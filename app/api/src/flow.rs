//! The bounded snapshot that the dashboard polls, and how updates are merged into it.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::{Edge, Escalation, Event, State, Status, TaskId, TaskView, Timestamp};

pub const FLOW_TASKS: usize = 200;
pub const FLOW_EVENTS: usize = 100;
pub const FLOW_DECISIONS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct FlowQuery {
    /// The `cursor` of the last answer: only what is newer comes back.
    pub after: Option<i64>,
    /// Keeps this task and its steps in the window first.
    pub task: Option<TaskId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanPageQuery {
    pub plan: TaskId,
    /// If this is one of the plan's steps, its page is given.
    pub step: Option<TaskId>,
    /// Otherwise this page, from 0. Without either, the page of what is stuck or active.
    pub page: Option<usize>,
}

/// The part of a plan that the map draws at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanPage {
    /// Up to [`FLOW_TASKS`] steps, and on the last page the plan's own task.
    pub tasks: Vec<TaskView>,
    pub page: usize,
    pub total_steps: usize,
}

camel_case_types! {
    pub struct Flow {
        #[serde(flatten)]
        pub status: Status,
        pub cursor: i64,
        /// The server's clock.
        pub now: Timestamp,
        /// This is a whole snapshot, not news to merge.
        pub reset: bool,
        /// In the order of their ids.
        pub tasks: Vec<TaskView>,
        pub edges: Vec<Edge>,
        /// Oldest first, as are `decisions`.
        pub events: Vec<Event>,
        pub decisions: Vec<Event>,
        /// A snapshot holds the open ones; news holds those raised or resolved since the cursor.
        pub escalations: Vec<Escalation>,
        pub cut: Cut,
    }

    /// What a snapshot left out.
    #[derive(Default)]
    pub struct Cut {
        pub tasks: usize,
        /// There are older events.
        pub events: bool,
    }
}

/// A task's priority when a snapshot cannot hold all tasks. Lower ranks are kept first.
pub fn window_rank(state: State) -> u8 {
    match state {
        State::Done | State::Cancelled => 3,
        State::Backlog | State::Blocked => 2,
        State::Ready => 1,
        _ => 0,
    }
}

/// The map opens on the first task of the lowest rank.
pub fn attention_rank(state: State) -> u8 {
    match state {
        State::Failed | State::Escalated => 0,
        _ if state.is_running() => 1,
        _ => 2 + window_rank(state),
    }
}

impl Flow {
    pub fn task(&self, id: TaskId) -> Option<&TaskView> {
        self.tasks.get(self.tasks.binary_search_by_key(&id, |task| task.id).ok()?)
    }

    pub fn merge(&mut self, news: Flow) {
        if news.reset {
            *self = news;
            return;
        }
        self.tasks.retain(|task| news.task(task.id).is_none());
        self.tasks.extend(news.tasks);
        self.tasks.sort_unstable_by_key(|task| (window_rank(task.state), Reverse(task.id)));
        self.tasks.truncate(FLOW_TASKS);
        self.tasks.sort_unstable_by_key(|task| task.id);
        self.edges = self.tasks.iter().flat_map(Edge::into_task).collect();

        self.escalations.retain(|known| news.escalations.iter().all(|newer| newer.id != known.id));
        self.escalations.extend(news.escalations.into_iter().filter(|newer| newer.resolution.is_none()));

        self.cut.events |= append(&mut self.events, news.events, FLOW_EVENTS);
        append(&mut self.decisions, news.decisions, FLOW_DECISIONS);
        self.cut.tasks = news.status.totals.tasks.saturating_sub(self.tasks.len());
        (self.status, self.cursor, self.now) = (news.status, news.cursor, news.now);
    }
}

/// Appends the new events, and keeps the newest `most`. Returns whether any were dropped.
fn append(window: &mut Vec<Event>, news: Vec<Event>, most: usize) -> bool {
    let newest = window.last().map_or(0, |event| event.id);
    window.extend(news.into_iter().filter(|event| event.id > newest));
    window.drain(..window.len().saturating_sub(most)).count() > 0
}

/// The nodes and edges that the map draws.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MapGraph {
    pub nodes: Vec<TaskId>,
    /// Prerequisite edges, those of stacks, and one from each last step to its parent.
    pub edges: Vec<(TaskId, TaskId)>,
    pub folded_plans: usize,
    pub folded_steps: usize,
}

impl MapGraph {
    /// With more tasks than this, the steps of finished plans fold into their parent.
    const FOLD_THRESHOLD: usize = 60;

    pub fn of(tasks: &[TaskView], unfold: bool) -> Self {
        let folds = !unfold && tasks.len() > Self::FOLD_THRESHOLD;
        let finished = ids(tasks.iter().filter(|task| task.state.is_final()).map(|task| task.id));
        let is_folded = |task: &&TaskView| folds && task.parent_id.is_some_and(|id| finished.contains(&id));
        let (folded, shown): (Vec<_>, Vec<_>) = tasks.iter().partition(is_folded);
        let nodes = ids(shown.iter().map(|task| task.id));

        let mut edges = Vec::new();
        for task in &shown {
            edges.extend(task.depends_on.iter().map(|&from| (from, task.id)));
            edges.extend(directly_beneath(task, &shown).map(|from| (from, task.id)));
            let is_last_step = !shown
                .iter()
                .any(|next| next.parent_id == task.parent_id && next.depends_on.contains(&task.id));
            edges.extend(task.parent_id.filter(|_| is_last_step).map(|parent| (task.id, parent)));
        }
        edges.retain(|(from, to)| nodes.contains(from) && nodes.contains(to));
        edges.sort_unstable();
        edges.dedup();
        Self {
            nodes,
            edges,
            folded_plans: ids(folded.iter().filter_map(|task| task.parent_id)).len(),
            folded_steps: folded.len(),
        }
    }
}

/// The changes that a task is stacked on, without those that another of them is stacked on already.
fn directly_beneath(task: &TaskView, all: &[&TaskView]) -> impl Iterator<Item = TaskId> {
    let beneath = all.iter().filter(|other| task.stacked_on.contains(&other.id));
    let lower = ids(beneath.flat_map(|other| other.stacked_on.iter().copied()));
    task.stacked_on.iter().copied().filter(move |id| lower.binary_search(id).is_err())
}

/// The ids, sorted and without repeats.
fn ids(ids: impl Iterator<Item = TaskId>) -> Vec<TaskId> {
    let mut ids = Vec::from_iter(ids);
    ids.sort_unstable();
    ids.dedup();
    ids
}
