//! A relative time, with the exact time as its tooltip.

use api::{Timestamp, text};
use leptos::prelude::*;

use crate::boxed::view;
use crate::browser;
use crate::browser::Hydrated;
use crate::snapshot::Snapshot;

#[component]
pub(crate) fn TimeAgo(#[prop(into)] at: Signal<Timestamp>) -> impl IntoView {
    let (now, is_hydrated) = (Snapshot::current().now, Hydrated::signal());
    let relative = move || match (now.get() - at.get()).max(0) as usize / 1000 {
        0..10 => "just now".to_owned(),
        seconds @ 10..60 => format!("{seconds} s ago"),
        seconds @ 60..3600 => format!("{} min ago", seconds / 60),
        seconds @ 3600..86_400 => format!("{} h ago", seconds / 3600),
        seconds => format!("{} ago", text::count(seconds / 86_400, "day")),
    };
    view! { <time title=move || is_hydrated.get().then(|| browser::exact_time(at.get()))>{relative}</time> }
}
