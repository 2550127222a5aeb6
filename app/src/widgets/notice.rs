//! Errors, warnings and empty states.

use leptos::prelude::*;

use super::icon::{Glyph, Icon};
use super::text::inline_code;
use crate::boxed::view;

/// An error message. The children are buttons that deal with it.
#[component]
pub(crate) fn Notice(text: String, #[prop(optional)] children: Option<Children>) -> impl IntoView {
    view! {
        <div class="notice" role="alert">
            <Icon glyph=Glyph::Warning />
            <p>{inline_code(&text)}</p>
            {children.map(|children| children())}
        </div>
    }
}

#[component]
pub(crate) fn EmptyState(glyph: Glyph, title: &'static str, children: Children) -> impl IntoView {
    view! {
        <div class="empty">
            <Icon glyph />
            <h2>{title}</h2>
            <p>{children()}</p>
        </div>
    }
}

pub(crate) fn warning_lines(warnings: Vec<String>) -> impl IntoView {
    let caution = |text: String| {
        view! { <p class="caution"><Icon glyph=Glyph::Warning /><span>{inline_code(&text)}</span></p> }
    };
    warnings.into_iter().map(caution).collect_view()
}
