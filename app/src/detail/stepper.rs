//! The stages from the backlog to the integration branch, and how far a task has come.

use api::{State, TaskDetail};
use leptos::prelude::*;

use crate::boxed::view;
use crate::widgets::state_class;

const STAGES: [&str; 5] = ["Queue", "Work", "Verify", "Merge", "Done"];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Progress {
    stage: usize,
    state: State,
}

impl Progress {
    /// A task that failed, escalated or was cancelled stays at its last stage.
    /// A parent has no stages of its own.
    pub fn of(detail: &TaskDetail) -> Option<Self> {
        let stage = |state| match state {
            State::Backlog | State::Blocked | State::Ready => Some(0),
            State::Assigned | State::InProgress => Some(1),
            State::Verifying => Some(2),
            State::Accepted | State::Merging => Some(3),
            State::Done => Some(4),
            State::Failed | State::Escalated | State::Cancelled => None,
        };
        let latest = detail.events.iter().rev().find_map(|event| stage(event.to?));
        (!detail.task.is_parent()).then_some(Self { stage: latest.unwrap_or(0), state: detail.task.state })
    }
}

#[component]
pub(super) fn Stepper(progress: Progress) -> impl IntoView {
    let stage = |(index, name): (usize, &'static str)| {
        let is_current = index == progress.stage;
        let class = match index {
            _ if is_current => state_class(progress.state),
            _ if index < progress.stage => state_class(State::Done),
            _ => String::new(),
        };
        view! { <li class=class aria-current=is_current.then_some("step")>{name}</li> }
    };
    view! {
        <ol class="stepper" aria-label="Stages">
            {STAGES.into_iter().enumerate().map(stage).collect_view()}
        </ol>
    }
}
