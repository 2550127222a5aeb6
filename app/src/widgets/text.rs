//! Blocks of text: messages with inline code, command output and bulleted lists.

use leptos::prelude::*;

use crate::boxed::view;

/// Shows the text between backticks as code. Text with an odd number of backticks is shown as it is.
pub(crate) fn inline_code(text: &str) -> AnyView {
    if text.matches('`').count() % 2 == 1 {
        return text.to_owned().into_any();
    }
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned().into_any(),
        _ => view! { <code>{part.to_owned()}</code> },
    };
    text.split('`').enumerate().map(part).collect_view().into_any()
}

/// Output or a command, as text. It is focusable so that the keyboard can scroll it.
#[component]
pub(crate) fn Output(text: String) -> impl IntoView {
    view! { <div class="output from-end" tabindex="0"><pre>{text}</pre></div> }
}

/// A headed list, or nothing when there are no items.
pub(crate) fn bullets(heading: &str, items: Vec<String>) -> impl IntoView + use<> {
    let heading = heading.to_owned();
    (!items.is_empty()).then(|| {
        let items = items.into_iter().map(|item| view! { <li>{item}</li> }).collect_view();
        view! { <section><h3>{heading}</h3><ul class="bullets">{items}</ul></section> }
    })
}
