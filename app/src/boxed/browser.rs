//! A boxed view in the browser, which is built, hydrated and updated, but never hydrated asynchronously.

use leptos::attr::Attribute;
use leptos::attr::any_attribute::AnyAttribute;
use leptos::prelude::*;
use leptos::tachys::hydration::Cursor;
use leptos::tachys::view::{Position, PositionState};

pub(crate) fn boxed<V: RenderHtml>(view: V) -> AnyView {
    // `AnyView` adds a placeholder for a view with no nodes. The server must make the same choice.
    if V::EXISTS { SyncView(view.into_owned()).into_any() } else { view.into_any() }
}

/// Leaves `hydrate_async` at its default, so the view's own is not compiled. Only lazy routes call it.
struct SyncView<V>(V);

impl<V: Render> Render for SyncView<V> {
    type State = V::State;

    fn build(self) -> V::State {
        self.0.build()
    }

    fn rebuild(self, state: &mut V::State) {
        self.0.rebuild(state);
    }
}

impl<V: RenderHtml + 'static> RenderHtml for SyncView<V> {
    type AsyncOutput = Self;
    type Owned = Self;

    const MIN_LENGTH: usize = 0;

    fn hydrate<const FROM_SERVER: bool>(self, cursor: &Cursor, position: &PositionState) -> V::State {
        self.0.hydrate::<FROM_SERVER>(cursor, position)
    }

    fn into_owned(self) -> Self {
        self
    }

    fn dry_resolve(&mut self) {}

    async fn resolve(self) -> Self {
        self
    }

    fn to_html_with_buf(self, _: &mut String, _: &mut Position, _: bool, _: bool, _: Vec<AnyAttribute>) {
        unreachable!("only the server writes HTML");
    }
}

impl<V: RenderHtml + 'static> AddAnyAttr for SyncView<V> {
    type Output<A: Attribute> = <AnyView as AddAnyAttr>::Output<A>;

    fn add_any_attr<A: Attribute>(self, attribute: A) -> Self::Output<A> {
        self.into_any().add_any_attr(attribute)
    }
}
