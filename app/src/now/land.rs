//! The body of the Land card: lands merged work on the user's branch, or opens a pull request for it.

use api::{Action, ActionKind, Publishable};
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::detail::{action_label, pull_request};
use crate::snapshot::Snapshot;
use crate::widgets::ActionButton;

#[component]
pub(super) fn LandBody(base_branch: Option<String>) -> impl IntoView {
    let project = Snapshot::current().project;
    let base_branch = StoredValue::new(base_branch);
    let row = |Publishable { task, pull_request: pull, can_open, step_count, .. }| {
        let action = Action::new(ActionKind::OpenPullRequest, Some(task.id));
        let label = action_label(action.action);
        let chain = Action { chain: true, ..action.clone() };
        view! {
            <li class="actions">
                <p class="origin"><span class="id">{task.id.to_string()}</span> " " {task.title}</p>
                {pull.map(pull_request)}
                {can_open.then(|| view! { <ActionButton action label /> })}
                {(can_open && step_count > 1).then(|| view! { <ActionButton action=chain label="One for each step" /> })}
            </li>
        }
    };
    let rows = move |offers: Vec<Publishable>| {
        (!offers.is_empty())
            .then(|| view! { <ul class="plain">{offers.into_iter().map(row).collect_view()}</ul> })
    };
    let action = Signal::derive(move || {
        let (project, base_branch) = (project.read(), base_branch.get_value());
        let other = project.other_bases.iter().find(|other| Some(&other.base_branch) == base_branch.as_ref());
        let commit = other.map_or(&project.integration_commit, |other| &other.integration_commit).clone();
        Action { commit: Some(commit), base_branch, ..Action::new(ActionKind::Land, None) }
    });
    let offers = move || {
        Vec::from_iter(
            project.get().publishable.into_iter().filter(|it| it.base_branch == *base_branch.read_value()),
        )
    };
    view! {
        <div class="actions">
            <ActionButton action label=action_label(ActionKind::Land) primary=true />
        </div>
        {when(offers, rows)}
    }
}
