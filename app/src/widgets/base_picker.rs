//! Chooses the branch that new work is for.

use leptos::prelude::*;

use super::select::Select;
use crate::boxed::view;
use crate::control_flow::when;
use crate::drafts::TextDraft;
use crate::snapshot::Snapshot;

/// `picked` is empty for the workspace's own base branch. With no `others` there is nothing to pick.
#[component]
pub(crate) fn BasePicker(picked: TextDraft, #[prop(into)] others: Signal<Vec<String>>) -> impl IntoView {
    let project = Snapshot::current().project;
    let options = Signal::derive(move || {
        // A branch that was picked and is gone since stays in the list, so that the choice in force is seen.
        let mut names = others.get();
        names.extend(picked.typed().filter(|name| !name.is_empty() && !names.contains(name)));
        let usual = (String::new(), project.read().base_branch.clone());
        Vec::from_iter([usual].into_iter().chain(names.into_iter().map(|name| (name.clone(), name))))
    });
    let (value, pick) = (Signal::derive(move || picked.get()), move |name| picked.set(name));
    let has_choice = move || options.read().len() > 1;
    when(has_choice, move |has_choice| {
        has_choice.then(|| view! { <Select options value on_pick=pick attr:aria-label="Base branch" /> })
    })
}
