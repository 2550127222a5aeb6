//! Data that a view fetches for itself, with its loading and error states.

use api::Error;
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::boxed::view;
use crate::control_flow::{Data, when};
use crate::server_fns::{self, ApiResult, Pending};
use crate::widgets::Notice;

const RETRY_MS: u32 = 3_000;

/// The last good value is kept while a newer one loads or fails.
pub(crate) struct Loaded<T: Data> {
    pub value: RwSignal<Option<T>>,
    error: RwSignal<Option<Error>>,
    reload: Trigger,
}

impl<T: Data> Clone for Loaded<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Data> Copy for Loaded<T> {}

/// Calls `fetch` in the browser, and again whenever a signal that it read has changed.
/// After an outage or a fault of the server, it keeps trying.
pub(crate) fn load<T: Data, F>(first: Option<T>, fetch: impl Fn() -> F + 'static) -> Loaded<T>
where
    F: Future<Output = ApiResult<T>> + 'static,
{
    let loaded = Loaded { value: RwSignal::new(first), error: RwSignal::new(None), reload: Trigger::new() };
    let show = move |value| loaded.value.set(Some(value));
    run_fetches(loaded.reload, loaded.error, Box::new(move || server_fns::pending(fetch(), show)));
    loaded
}

fn run_fetches(reload: Trigger, error: RwSignal<Option<Error>>, fetch: Box<dyn Fn() -> Pending>) {
    let (newest_sent, newest_shown) = (StoredValue::new(0), StoredValue::new(0));
    Effect::new(move || {
        reload.track();
        let (request, number) = (fetch(), newest_sent.get_value() + 1);
        newest_sent.set_value(number);
        spawn_local(async move {
            let response = request.await;
            // Drop the response if a newer one is already shown, or if the view is gone.
            if newest_shown.try_get_value().is_none_or(|newest_shown| newest_shown > number) {
                return;
            }
            newest_shown.set_value(number);
            let failure = response.map(|show| show()).err().map(|error| error.0);
            let may_pass = failure.as_ref().is_some_and(|error| error.code.http_status() >= 500);
            error.set(failure);
            if may_pass {
                TimeoutFuture::new(RETRY_MS).await;
                if newest_sent.try_get_value() == Some(number) {
                    reload.notify();
                }
            }
        });
    });
}

fn error_notice(error: RwSignal<Option<Error>>, reload: Trigger) -> AnyView {
    let notice = move |error: Error| {
        view! {
            <Notice text=error.detail>
                <button type="button" class="button" on:click=move |_| reload.notify()>"Try again"</button>
            </Notice>
        }
    };
    when(move || error.get(), move |error| error.map(notice))
}

impl<T: Data> Loaded<T> {
    pub fn reload(self) {
        self.reload.notify();
    }

    /// Shows the loading and error states. Calls `render` once, when the first value arrives.
    pub fn view<V: IntoView + 'static>(
        self,
        render: impl Fn(Memo<T>) -> V + Send + Sync + 'static,
    ) -> AnyView {
        let content = when(
            move || (self.value.read().is_some(), self.value.read().is_none() && self.error.read().is_none()),
            move |(has_value, is_loading)| {
                let first = self.value.get().filter(|_| has_value);
                let value =
                    first.map(|first| Memo::new(move |_| self.value.get().unwrap_or_else(|| first.clone())));
                (
                    value.map(|value| render(value).into_any()),
                    is_loading.then(|| view! { <p class="loading" role="status">"Loading…"</p> }),
                )
            },
        );
        (error_notice(self.error, self.reload), content).into_any()
    }
}
