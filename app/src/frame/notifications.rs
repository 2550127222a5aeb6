//! Raises a browser notification when something new needs the user.

use leptos::prelude::*;

use crate::browser;
use crate::snapshot::Snapshot;

pub(super) fn notify_of_new_steps(snapshot: Snapshot) {
    Effect::new(move |known: Option<Vec<String>>| {
        let flow = snapshot.flow.read();
        let needs = flow.status.next_action.steps().filter(|step| step.kind.needs_person());
        let titles: Vec<_> = needs.map(|step| step.title.clone()).collect();
        if let Some(new) =
            titles.iter().find(|title| known.as_ref().is_some_and(|known| !known.contains(title)))
        {
            browser::notify(new, &flow.status.project.name, &flow.status.project.id);
        }
        titles
    });
}
