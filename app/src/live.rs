//! The snapshot that every panel shares, and the polling that keeps it fresh.

use std::pin::pin;

use domain::api::{Flow, FlowQuery, Project, Totals};
use domain::{Error, Task, TaskId, Timestamp};
use futures::future::{Either, select};
use gloo_timers::callback::Timeout;
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::api::{self, Refused};
use crate::place::Place;

const BUSY_POLL_MS: u32 = 2_500;
const QUIET_POLL_MS: u32 = 8_000;
/// A server that takes longer counts as not answering.
const PATIENCE_MS: u32 = 20_000;

#[derive(Clone, Copy)]
pub(crate) struct Live {
    pub flow: RwSignal<Flow>,
    pub project: Memo<Project>,
    pub totals: Memo<Totals>,
    /// Changes when there are new events.
    cursor: Memo<i64>,
    /// The server's clock, which changes with every poll.
    pub now: Memo<Timestamp>,
    /// Why the last poll failed. The snapshot is kept meanwhile.
    pub stale: RwSignal<Option<Error>>,
    /// What the last action did.
    pub notice: RwSignal<Option<String>>,
    place: Place,
    /// Only the newest poll schedules the next, so there is never more than one chain of them.
    newest_poll: StoredValue<u32>,
}

impl Live {
    pub fn provide(first: Flow) -> Self {
        let flow = RwSignal::new(first);
        let live = Self {
            flow,
            project: Memo::new(move |_| flow.read().status.project.clone()),
            totals: Memo::new(move |_| flow.read().status.totals.clone()),
            cursor: Memo::new(move |_| flow.read().cursor),
            now: Memo::new(move |_| flow.read().now),
            stale: RwSignal::new(None),
            notice: RwSignal::new(None),
            place: Place::here(),
            newest_poll: StoredValue::new(0),
        };
        Effect::new(move || live.schedule(0));
        provide_context(live);
        live
    }

    pub fn here() -> Self {
        expect_context()
    }

    /// Runs the calling effect again when there are new events.
    pub fn follow_events(self) {
        // `track` is not enough: a memo that is never read never notices a change.
        self.cursor.get();
    }

    /// Runs the calling effect again after each poll.
    pub fn follow_polls(self) {
        self.now.get();
    }

    pub fn task(self, id: TaskId) -> Memo<Option<Task>> {
        Memo::new(move |_| self.flow.read().task(id).cloned())
    }

    pub fn tasks(self, matches: impl Fn(&Task) -> bool) -> Vec<Task> {
        self.flow.read().tasks.iter().filter(|task| matches(task)).cloned().collect()
    }

    pub async fn refresh(self) {
        let Some(poll) =
            self.newest_poll.try_update_value(|newest| std::mem::replace(newest, *newest + 1) + 1)
        else {
            return;
        };
        let query = FlowQuery { after: Some(self.flow.read_untracked().cursor), task: None };
        let request = pin!(api::flow(self.place.workspace(), query));
        let answer = match select(request, TimeoutFuture::new(PATIENCE_MS)).await {
            Either::Left((answer, _)) => answer,
            Either::Right(_) => Err(Refused::unreachable()),
        };
        if self.newest_poll.try_get_value() == Some(poll) {
            self.stale.set(answer.map(|news| self.flow.write().merge(news)).err().map(|refused| refused.0));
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
        Timeout::new(if is_busy { BUSY_POLL_MS } else { QUIET_POLL_MS }, poll).forget();
    }

    pub fn announce(self, message: String) {
        self.notice.set(Some(message.clone()));
        let clear = move || drop(self.notice.try_update(|notice| notice.take_if(|shown| *shown == message)));
        Timeout::new(6_000, clear).forget();
    }
}
