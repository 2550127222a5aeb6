//! The pictures that an agent or a gate left in a run's folder.

use api::Screenshot;
use leptos::prelude::*;

use crate::boxed::view;
use crate::navigation::Navigation;
use crate::widgets::picture;

pub(super) fn screenshots(all: Vec<Screenshot>) -> Option<AnyView> {
    let nav = Navigation::current();
    let shown = |Screenshot { run, name }: &Screenshot| {
        picture(nav.file_href("screenshot", &[("run", &run.to_string()), ("name", name)]), name.clone())
    };
    (!all.is_empty()).then(|| {
        view! {
            <section class="card wide" aria-label="Screenshots">
                <h3>"Screenshots"</h3>
                <div class="pictures">{all.iter().map(shown).collect_view()}</div>
            </section>
        }
    })
}
