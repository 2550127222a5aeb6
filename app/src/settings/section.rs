//! The card around each group of settings.

use leptos::prelude::*;

use crate::boxed::view;

#[component]
pub(super) fn Section(title: &'static str, about: &'static str, children: Children) -> impl IntoView {
    view! {
        <section class="card stack" aria-label=title>
            <div><h2>{title}</h2><p class="muted">{about}</p></div>
            {children()}
        </section>
    }
}
