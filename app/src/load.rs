//! Data that a view fetches for itself, and views that are rebuilt only when their data really changed.

use domain::Error;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::api::Answer;
use crate::widgets::Notice;

pub(crate) trait Data: Clone + PartialEq + Send + Sync + 'static {}

impl<T: Clone + PartialEq + Send + Sync + 'static> Data for T {}

/// The last good answer stays while a newer one loads or fails.
pub(crate) struct Loaded<T: Data> {
    pub value: RwSignal<Option<T>>,
    error: RwSignal<Option<Error>>,
    again: Trigger,
}

impl<T: Data> Clone for Loaded<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Data> Copy for Loaded<T> {}

/// Calls `fetch` in the browser, and again whenever a signal that it read has changed.
pub(crate) fn load<T: Data, F>(first: Option<T>, fetch: impl Fn() -> F + 'static) -> Loaded<T>
where
    F: Future<Output = Answer<T>> + 'static,
{
    let loaded = Loaded { value: RwSignal::new(first), error: RwSignal::new(None), again: Trigger::new() };
    let shown = StoredValue::new(0);
    Effect::new(move |earlier: Option<u32>| {
        loaded.again.track();
        let (request, number) = (fetch(), earlier.unwrap_or(0) + 1);
        spawn_local(async move {
            let answer = request.await;
            // An answer that was overtaken, or whose view is gone, is dropped.
            if shown.try_get_value().is_some_and(|shown| shown < number) {
                shown.set_value(number);
                loaded
                    .error
                    .set(answer.map(|value| loaded.value.set(Some(value))).err().map(|refused| refused.0));
            }
        });
        number
    });
    loaded
}

impl<T: Data> Loaded<T> {
    pub fn reload(self) {
        self.again.notify();
    }

    /// The loading and error states, and once there is a value, `render`, which is called only once.
    pub fn view<V: IntoView + 'static>(
        self,
        render: impl Fn(Memo<T>) -> V + Send + Sync + 'static,
    ) -> AnyView {
        let error = when(
            move || self.error.get(),
            move |error| {
                let retry = move |_| self.reload();
                error.map(|error| {
                    view! {
                        <Notice text=error.detail>
                            <button type="button" class="button" on:click=retry>"Try again"</button>
                        </Notice>
                    }
                })
            },
        );
        let content = when(
            move || (self.value.read().is_some(), self.value.read().is_none() && self.error.read().is_none()),
            move |(has_value, is_loading)| {
                let first = self.value.get().filter(|_| has_value);
                let value =
                    first.map(|first| Memo::new(move |_| self.value.get().unwrap_or_else(|| first.clone())));
                (
                    value.map(&render),
                    is_loading.then(|| view! { <p class="loading" role="status">"Loading…"</p> }),
                )
            },
        );
        (error, content).into_any()
    }
}

/// Renders what `read` gives, and again only when that changes. So a poll leaves focus and typing alone.
pub(crate) fn when<T: Data, V: IntoView + 'static>(
    read: impl Fn() -> T + Send + Sync + 'static,
    render: impl Fn(T) -> V + Send + Sync + 'static,
) -> AnyView {
    let value = Memo::new(move |_| read());
    (move || {
        let value = value.get();
        untrack(|| render(value).into_any())
    })
    .into_any()
}

/// A list whose items keep their elements for as long as their key stays. Each follows its own data.
pub(crate) fn each<T: Data, K, V: IntoView + 'static>(
    read: impl Fn() -> Vec<T> + Send + Sync + 'static,
    key: fn(&T) -> K,
    render: impl Fn(Memo<T>) -> V + Clone + Send + Sync + 'static,
) -> AnyView
where
    K: Data + Eq + std::hash::Hash,
{
    let items = Memo::new(move |_| read());
    let item = move |first: T| {
        let current = move |last: Option<&T>| {
            let items = items.read();
            items.iter().find(|item| key(item) == key(&first)).or(last).unwrap_or(&first).clone()
        };
        untrack(|| render(Memo::new(current)).into_any())
    };
    view! { <For each=move || items.get() key=key children=item /> }.into_any()
}
