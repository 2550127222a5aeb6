//! A picture with its caption, which opens at full size in a tab of its own.

use leptos::prelude::*;

use crate::boxed::view;

pub(crate) fn picture(href: String, caption: String) -> AnyView {
    let (source, alt) = (href.clone(), caption.clone());
    view! {
        <figure class="picture">
            <a href=href target="_blank" rel="external"><img src=source alt=alt loading="lazy" /></a>
            <figcaption class="muted">{caption}</figcaption>
        </figure>
    }
}
