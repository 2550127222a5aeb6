//! The state of a request that a button sends: whether it is running, and why it failed.

use api::{Action, ActionOutcome, Error};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::typed_answers::typed_answers;
use crate::drafts::Drafts;
use crate::navigation::Navigation;
use crate::server_fns::{self, ApiResult, Pending};
use crate::snapshot::Snapshot;

/// One request at a time, for a button or a group of them.
#[derive(Clone, Copy)]
pub(crate) struct Command {
    pub is_busy: RwSignal<bool>,
    pub error: RwSignal<Option<Error>>,
    snapshot: Option<Snapshot>,
    drafts: Option<Drafts>,
}

impl Command {
    pub fn new() -> Self {
        Self {
            is_busy: RwSignal::new(false),
            error: RwSignal::new(None),
            snapshot: use_context(),
            drafts: use_context(),
        }
    }

    pub fn is_busy(self) -> bool {
        self.is_busy.try_get_untracked() == Some(true)
    }

    /// Stays busy until the snapshot shows the result. `then` runs only if the button is still on the page.
    pub fn send<T: 'static>(
        self,
        request: impl Future<Output = ApiResult<T>> + 'static,
        then: impl FnOnce(T) + 'static,
    ) {
        self.run(server_fns::pending(request, then));
    }

    fn run(self, request: Pending) {
        if self.is_busy.get_untracked() {
            return;
        }
        self.is_busy.set(true);
        self.error.set(None);
        spawn_local(async move {
            let response = request.await;
            if !self.is_busy.is_disposed() {
                self.error.set(response.map(|then| then()).err().map(|error| error.0));
            }
            if let Some(snapshot) = self.snapshot {
                snapshot.refresh().await;
            }
            self.is_busy.try_set(false);
        });
    }

    pub fn act(self, nav: Navigation, action: Action, then: impl FnOnce() + 'static) {
        let workspace = nav.workspace();
        let send_answer = |drafts: Drafts, (key, answer)| {
            drafts.drop_after(vec![key], server_fns::act(workspace.clone(), answer))
        };
        let answers = self.snapshot.zip(self.drafts).map(|(snapshot, drafts)| {
            Vec::from_iter(
                typed_answers(snapshot, drafts, &action)
                    .into_iter()
                    .map(|answer| send_answer(drafts, answer)),
            )
        });
        let request = async move {
            for answer in answers.into_iter().flatten() {
                answer.await?;
            }
            server_fns::act(workspace, action).await
        };
        self.announce(request, then);
    }

    /// Like [`Self::send`], and shows the first line of the server's answer as a toast.
    pub fn announce(
        self,
        request: impl Future<Output = ApiResult<ActionOutcome>> + 'static,
        then: impl FnOnce() + 'static,
    ) {
        let toasted = async move {
            let ActionOutcome { message, .. } = request.await?;
            self.snapshot
                .into_iter()
                .for_each(|snapshot| snapshot.show_toast(message.lines().take(1).collect()));
            Ok(())
        };
        self.send(toasted, |()| then());
    }
}
