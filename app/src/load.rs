//! Data that a view fetches for itself, and views that are rebuilt only when their data really changed.

use std::any::Any;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

use domain::Error;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::api::{self, Answer, Pending};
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
    let show = move |value| loaded.value.set(Some(value));
    follow(loaded.again, loaded.error, Box::new(move || api::pending(fetch(), show)));
    loaded
}

fn follow(again: Trigger, error: RwSignal<Option<Error>>, fetch: Box<dyn Fn() -> Pending>) {
    let shown = StoredValue::new(0);
    Effect::new(move |earlier: Option<u32>| {
        again.track();
        let (request, number) = (fetch(), earlier.unwrap_or(0) + 1);
        spawn_local(async move {
            let answer = request.await;
            // An answer that was overtaken, or whose view is gone, is dropped.
            if shown.try_get_value().is_some_and(|shown| shown < number) {
                shown.set_value(number);
                error.set(answer.map(|show| show()).err().map(|refused| refused.0));
            }
        });
        number
    });
}

fn failure(error: RwSignal<Option<Error>>, again: Trigger) -> AnyView {
    let notice = move |error: Error| {
        view! {
            <Notice text=error.detail>
                <button type="button" class="button" on:click=move |_| again.notify()>"Try again"</button>
            </Notice>
        }
    };
    when(move || error.get(), move |error| error.map(notice))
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
        (failure(self.error, self.again), content).into_any()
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

type Source<T> = Box<dyn Fn() -> T + Send + Sync>;
type Render = Box<dyn Fn(&Erased) -> AnyView + Send + Sync>;

/// Renders what `read` gives, and again only when that changes. So a poll leaves focus and typing alone.
pub(crate) fn when<T: Data, V: IntoView + 'static>(
    read: impl Fn() -> T + Send + Sync + 'static,
    render: impl Fn(T) -> V + Send + Sync + 'static,
) -> AnyView {
    fn erased(read: Source<Erased>, render: Render) -> AnyView {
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
    let entry =
        move |item: T| (BuildHasherDefault::<DefaultHasher>::new().hash_one(key(&item)), Erased::new(item));
    keyed(
        Box::new(move || read().into_iter().map(entry).collect()),
        Box::new(move |item| render(Memo::new(move |_| item().get::<T>().clone())).into_any()),
    )
}

fn keyed(
    read: Source<Vec<(u64, Erased)>>,
    render: Box<dyn Fn(Source<Erased>) -> AnyView + Send + Sync>,
) -> AnyView {
    let (items, render) = (Memo::new(move |_| read()), Arc::new(render));
    let keys = move || items.read().iter().map(|(key, _)| *key).collect::<Vec<_>>();
    let item = move |wanted: u64| {
        let find = move || items.read().iter().find(|(key, _)| *key == wanted).map(|(_, item)| item.clone());
        let Some(first) = untrack(find) else { return ().into_any() };
        // An item that has left the list is still read until its elements are gone.
        let item =
            Memo::new(move |last: Option<&Erased>| find().unwrap_or_else(|| last.unwrap_or(&first).clone()));
        untrack(|| render(Box::new(move || item.get())))
    };
    view! { <For each=keys key=|key| *key children=item /> }.into_any()
}
