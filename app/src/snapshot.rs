//! The workspace's state, which every panel shares, and the polling that keeps it current.

use std::pin::pin;

use api::{Error, Flow, FlowQuery, Project, TaskView, Timestamp, Totals};
use futures::future::{Either, select};
use gloo_timers::callback::Timeout;
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::navigation::Navigation;
use crate::server_fns::{self, ApiError};

const BUSY_POLL_MS: u32 = 2_500;
const IDLE_POLL_MS: u32 = 8_000;
/// A server that takes longer counts as not answering.
const POLL_TIMEOUT_MS: u32 = 20_000;
const TOAST_MS: u32 = 6_000;

#[derive(Clone, Copy)]
pub(crate) struct Snapshot {
    pub flow: RwSignal<Flow>,
    pub project: Memo<Project>,
    pub totals: Memo<Totals>,
    /// Changes when there are new events.
    cursor: Memo<i64>,
    /// The server's clock, which changes with every poll.
    pub now: Memo<Timestamp>,
    /// Why the last poll failed. The snapshot is kept meanwhile.
    pub stale: RwSignal<Option<Error>>,
    /// A short message about the last action.
    pub toast: RwSignal<Option<String>>,
    nav: Navigation,
    /// Only the newest poll schedules the next, so that an extra refresh does not start a second loop.
    newest_poll: StoredValue<u32>,
}

impl Snapshot {
    pub fn provide(first: Flow) -> Self {
        let flow = RwSignal::new(first);
        let snapshot = Self {
            flow,
            project: Memo::new(move |_| flow.read().status.project.clone()),
            totals: Memo::new(move |_| flow.read().status.totals.clone()),
            cursor: Memo::new(move |_| flow.read().cursor),
            now: Memo::new(move |_| flow.read().now),
            stale: RwSignal::new(None),
            toast: RwSignal::new(None),
            nav: Navigation::current(),
            newest_poll: StoredValue::new(0),
        };
        Effect::new(move || snapshot.schedule(0));
        provide_context(snapshot);
        snapshot
    }

    pub fn current() -> Self {
        expect_context()
    }

    /// Runs the calling effect again when there are new events.
    pub fn track_events(self) {
        // `track` is not enough: a memo that is never read never notices a change.
        self.cursor.get();
    }

    /// Runs the calling effect again after each poll.
    pub fn track_polls(self) {
        self.now.get();
    }

    pub fn tasks(self, matches: impl Fn(&TaskView) -> bool) -> Vec<TaskView> {
        self.flow.read().tasks.iter().filter(|task| matches(task)).cloned().collect()
    }

    pub async fn refresh(self) {
        let Some(poll) =
            self.newest_poll.try_update_value(|newest| std::mem::replace(newest, *newest + 1) + 1)
        else {
            return;
        };
        let query = FlowQuery { after: Some(self.flow.read_untracked().cursor), task: None };
        let request = pin!(server_fns::flow(self.nav.workspace(), query));
        let response = match select(request, TimeoutFuture::new(POLL_TIMEOUT_MS)).await {
            Either::Left((response, _)) => response,
            Either::Right(_) => Err(ApiError::unreachable()),
        };
        if self.newest_poll.try_get_value() == Some(poll) {
            self.stale
                .set(response.map(|update| self.flow.write().merge(update.0)).err().map(|error| error.0));
            self.schedule(poll);
        }
    }

    fn schedule(self, after_poll: u32) {
        let is_busy = self.flow.read_untracked().status.totals.in_flight > 0;
        let poll = move || {
            if self.newest_poll.try_get_value() == Some(after_poll) {
                spawn_local(self.refresh());
            }
        };
        Timeout::new(if is_busy { BUSY_POLL_MS } else { IDLE_POLL_MS }, poll).forget();
    }

    pub fn show_toast(self, message: String) {
        self.toast.set(Some(message.clone()));
        let clear = move || drop(self.toast.try_update(|toast| toast.take_if(|shown| *shown == message)));
        Timeout::new(TOAST_MS, clear).forget();
    }
}
