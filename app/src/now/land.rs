//! The body of the Land card: lands merged work on the user's branch, or opens a pull request for it.

use api::{Action, ActionKind, Publishable};
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::detail::{action_label, pull_request};
use crate::snapshot::Snapshot;
use crate::widgets::ActionButton;

#[component]
pub(super) fn LandBody() -> impl IntoView {
    let project = Snapshot::current().project;
    let row = |Publishable { task, pull_request: pull, can_open }| {
        let action = Action::new(ActionKind::OpenPullRequest, Some(task.id));
        let label = action_label(action.action);
        view! {
            <li class="actions">
                <p class="origin"><span class="id">{task.id.to_string()}</span> " " {task.title}</p>
                {pull.map(pull_request)}
                {can_open.then(|| view! { <ActionButton action label /> })}
            </li>
        }
    };
    let rows = move |offers: Vec<Publishable>| {
        (!offers.is_empty())
            .then(|| view! { <ul class="plain">{offers.into_iter().map(row).collect_view()}</ul> })
    };
    let action = Signal::derive(move || Action {
        commit: Some(project.read().integration_commit.clone()),
        ..Action::new(ActionKind::Land, None)
    });
    view! {
        <div class="actions">
            <ActionButton action label=action_label(ActionKind::Land) primary=true />
        </div>
        {when(move || project.read().publishable.clone(), rows)}
    }
}
