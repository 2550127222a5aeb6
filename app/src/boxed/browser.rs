//! A boxed view in the browser, which is built, hydrated and updated, but never hydrated asynchronously.

use std::any::{Any, TypeId};

use leptos::attr::Attribute;
use leptos::attr::any_attribute::AnyAttribute;
use leptos::prelude::*;
use leptos::tachys::hydration::Cursor;
use leptos::tachys::renderer::types::{Element, Node};
use leptos::tachys::view::{Position, PositionState};

pub(crate) fn boxed<V: RenderHtml>(view: V) -> AnyView {
    // `AnyView` adds a placeholder for a view with no nodes. The server must make the same choice.
    if V::EXISTS { Boxed(Box::new(view.into_owned())).into_any() } else { view.into_any() }
}

/// All that is compiled for each type of view.
trait View: Any + Send {
    fn build_boxed(self: Box<Self>) -> Shown;

    fn hydrate_boxed(self: Box<Self>, cursor: &Cursor, position: &PositionState) -> Shown;

    /// `state` must come from a view of the same type.
    fn update(self: Box<Self>, state: &mut dyn Any);
}

impl<V: RenderHtml + 'static> View for V {
    fn build_boxed(self: Box<Self>) -> Shown {
        Shown::of::<V>(self.build())
    }

    fn hydrate_boxed(self: Box<Self>, cursor: &Cursor, position: &PositionState) -> Shown {
        Shown::of::<V>(self.hydrate::<true>(cursor, position))
    }

    fn update(self: Box<Self>, state: &mut dyn Any) {
        self.rebuild(state.downcast_mut().expect("a type of view has one type of state"));
    }
}

trait State: Mountable + Any {}

impl<T: Mountable + Any> State for T {}

struct Boxed(Box<dyn View>);

struct Shown {
    state: Box<dyn State>,
    /// Views of two types, such as a `<p>` and an `<h1>`, can have states of one type.
    view: TypeId,
}

impl Shown {
    fn of<V: Render + 'static>(state: V::State) -> Self {
        Self { state: Box::new(state), view: TypeId::of::<V>() }
    }
}

impl Mountable for Shown {
    fn unmount(&mut self) {
        self.state.unmount();
    }

    fn mount(&mut self, parent: &Element, marker: Option<&Node>) {
        self.state.mount(parent, marker);
    }

    fn insert_before_this(&self, child: &mut dyn Mountable) -> bool {
        self.state.insert_before_this(child)
    }

    fn elements(&self) -> Vec<Element> {
        self.state.elements()
    }
}

impl Render for Boxed {
    type State = Shown;

    fn build(self) -> Shown {
        self.0.build_boxed()
    }

    fn rebuild(self, shown: &mut Shown) {
        if (&*self.0 as &dyn Any).type_id() == shown.view {
            return self.0.update(&mut *shown.state);
        }
        let mut new = self.build();
        shown.insert_before_this(&mut new);
        shown.unmount();
        *shown = new;
    }
}

impl RenderHtml for Boxed {
    type AsyncOutput = Self;
    type Owned = Self;

    const MIN_LENGTH: usize = 0;

    fn hydrate<const FROM_SERVER: bool>(self, cursor: &Cursor, position: &PositionState) -> Shown {
        self.0.hydrate_boxed(cursor, position)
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

impl AddAnyAttr for Boxed {
    type Output<A: Attribute> = <AnyView as AddAnyAttr>::Output<A>;

    fn add_any_attr<A: Attribute>(self, attribute: A) -> Self::Output<A> {
        self.into_any().add_any_attr(attribute)
    }
}
