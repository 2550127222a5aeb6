//! `when` and `each`: views that are rebuilt only when their data has changed.

use std::any::Any;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

use leptos::prelude::*;

use crate::boxed::view;

pub(crate) trait Data: Clone + PartialEq + Send + Sync + 'static {}

impl<T: Clone + PartialEq + Send + Sync + 'static> Data for T {}

/// Any `Data`, boxed. The reactive code is then compiled once, not once per type, which keeps the wasm small.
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

/// Renders what `read` gives, and again only when that changes.
/// A poll therefore does not disturb focus or typing.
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

/// A list whose items keep their elements for as long as their key stays. Each item updates on its own.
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
        // A removed item can still be read until its elements are unmounted, so keep its last value.
        let item =
            Memo::new(move |last: Option<&Erased>| find().unwrap_or_else(|| last.unwrap_or(&first).clone()));
        untrack(|| render(Box::new(move || item.get())))
    };
    view! { <For each=keys key=|key| *key children=item /> }
}
