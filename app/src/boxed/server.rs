//! A boxed view on the server, which is only ever written as HTML.

use leptos::attr::Attribute;
use leptos::attr::any_attribute::AnyAttribute;
use leptos::prelude::*;
use leptos::tachys::hydration::Cursor;
use leptos::tachys::view::{Position, PositionState};

pub(crate) fn boxed<V: RenderHtml>(view: V) -> AnyView {
    // `AnyView` adds a placeholder for a view with no nodes. The browser must make the same choice.
    if V::EXISTS { HtmlWriter::new(view.into_owned()).into_any() } else { view.into_any() }
}

/// Has the arguments of [`RenderHtml::to_html_with_buf`].
type WriteHtml = dyn FnOnce(&mut String, &mut Position, bool, bool, Vec<AnyAttribute>) + Send;

struct HtmlWriter(Box<WriteHtml>);

impl HtmlWriter {
    fn new(view: impl RenderHtml + 'static) -> Self {
        Self(Box::new(move |html, position, escape, mark_branches, attributes| {
            view.to_html_with_buf(html, position, escape, mark_branches, attributes);
        }))
    }
}

impl RenderHtml for HtmlWriter {
    type AsyncOutput = Self;
    type Owned = Self;

    const MIN_LENGTH: usize = 0;

    fn to_html_with_buf(
        self,
        html: &mut String,
        position: &mut Position,
        escape: bool,
        mark_branches: bool,
        attributes: Vec<AnyAttribute>,
    ) {
        (self.0)(html, position, escape, mark_branches, attributes);
    }

    fn into_owned(self) -> Self {
        self
    }

    fn dry_resolve(&mut self) {}

    async fn resolve(self) -> Self {
        self
    }

    fn hydrate<const FROM_SERVER: bool>(self, _: &Cursor, _: &PositionState) {
        unreachable!("the server has no DOM");
    }
}

impl Render for HtmlWriter {
    type State = ();

    fn build(self) {
        unreachable!("the server has no DOM");
    }

    fn rebuild(self, (): &mut ()) {
        unreachable!("the server has no DOM");
    }
}

impl AddAnyAttr for HtmlWriter {
    type Output<A: Attribute> = <AnyView as AddAnyAttr>::Output<A>;

    fn add_any_attr<A: Attribute>(self, attribute: A) -> Self::Output<A> {
        self.into_any().add_any_attr(attribute)
    }
}
