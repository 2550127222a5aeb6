//! Data that a view fetches for itself, and views that are rebuilt only when their data really changed.

use std::any::Any;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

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

/// Any `Data`. The reactive code is compiled once for this, where once for each type made the wasm much larger.
#[derive(Clone)]
struct Erased {
    value: Arc<dyn Any + Send + Sync>,
    is_same: fn(&Erased, &Erased) -> bool,
}

impl Erased {
    fn new<T: Data>(value: T) -> Self {
        Self { value: Arc::new(value), is_same: |a, b| a.get::<T>() == b.get::<T>() }
    }

    fn get<T: Data>(&self) -> &T {
        self.value.downcast_ref().expect("it is read as the type that it was made from")
    }
}

impl PartialEq for Erased {
    fn eq(&self, other: &Self) -> bool {
        (self.is_same)(self, other)
    }
}

type Render<T> = Box<dyn Fn(&T) -> AnyView + Send + Sync>;

/// Renders what `read` gives, and again only when that changes. So a poll leaves focus and typing alone.
pub(crate) fn when<T: Data, V: IntoView + 'static>(
    read: impl Fn() -> T + Send + Sync + 'static,
    render: impl Fn(T) -> V + Send + Sync + 'static,
) -> AnyView {
    fn erased(read: Box<dyn Fn() -> Erased + Send + Sync>, render: Render<Erased>) -> AnyView {
        let value = Memo::new(move |_| read());
        (move || {
            let value = value.get();
            untrack(|| render(&value))
        })
        .into_any()
    }
    erased(
        Box::new(move || Erased::new(read())),
        Box::new(move |value| render(value.get::<T>().clone()).into_any()),
    )
}

/// A list whose items keep their elements for as long as their key stays. Each follows its own data.
pub(crate) fn each<T: Data, K: Data + Hash, V: IntoView + 'static>(
    read: impl Fn() -> Vec<T> + Send + Sync + 'static,
    key: fn(&T) -> K,
    render: impl Fn(Memo<T>) -> V + Send + Sync + 'static,
) -> AnyView {
    fn erased(keys: Box<dyn Fn() -> Vec<u64> + Send + Sync>, render: Render<u64>) -> AnyView {
        let render = Arc::new(render);
        view! { <For each=keys key=|key| *key children=move |key| untrack(|| render(&key)) /> }.into_any()
    }
    let hash = move |item: &T| BuildHasherDefault::<DefaultHasher>::new().hash_one(key(item));
    let items = Memo::new(move |_| read().into_iter().map(|item| (hash(&item), item)).collect::<Vec<_>>());
    let item = move |&wanted: &u64| {
        let find = move || items.read().iter().find(|(key, _)| *key == wanted).map(|(_, item)| item.clone());
        let follow = |first: T| {
            Memo::new(move |last: Option<&T>| find().unwrap_or_else(|| last.unwrap_or(&first).clone()))
        };
        find().map(follow).map_or_else(|| ().into_any(), |item| render(item).into_any())
    };
    erased(Box::new(move || items.read().iter().map(|(key, _)| *key).collect()), Box::new(item))
}
