//! The profiles that are at a usage limit, and until when.

use api::{LimitedProfile, text};
use leptos::prelude::*;

use crate::boxed::view;
use crate::browser::{self, Hydrated};
use crate::control_flow::when;
use crate::snapshot::Snapshot;
use crate::widgets::{Glyph, Icon};

#[component]
pub(super) fn UsageLimits() -> impl IntoView {
    let (snapshot, is_hydrated) = (Snapshot::current(), Hydrated::signal());
    let line = move |LimitedProfile { profile, until, fallback }| {
        let left =
            move || text::duration(((until - snapshot.now.get()).max(1) as u64).next_multiple_of(1000));
        let exact = move || is_hydrated.get().then(|| format!(", until {}", browser::exact_time(until)));
        let meanwhile = fallback.map_or("Its tasks then go on by themselves.".to_owned(), |name| {
            format!("{name} takes over meanwhile.")
        });
        view! {
            <p class="card caution" role="status">
                <Icon glyph=Glyph::Warning />
                <span>{profile} " is at a usage limit or cannot reach its model. It rests for " {left} {exact} ". " {meanwhile}</span>
            </p>
        }
    };
    when(
        move || snapshot.project.read().usage_limits.clone(),
        move |all| all.into_iter().map(line).collect_view(),
    )
}
