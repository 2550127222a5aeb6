//! A button for each action that the task allows now.

use super::take_over::TakeButton;
use api::{Action, ActionKind, TaskDetail};
use leptos::prelude::*;

use super::breakdown::{ArchitectForm, BreakdownForm};
use super::cancel::cancel_button;
use super::edit::EditForm;
use super::message::MessageForm;
use super::revert::RevertForm;
use crate::boxed::view;
use crate::control_flow::{each, when};
use crate::drafts::TextDraft;
use crate::navigation::Navigation;
use crate::widgets::ActionButton;

pub(crate) const QUEUE_AND_RUN: &str = "Queue and run";

pub(crate) fn action_label(action: ActionKind) -> &'static str {
    match action {
        ActionKind::Queue => "Queue",
        ActionKind::Dispatch => "Run",
        ActionKind::Breakdown => "Break into steps",
        ActionKind::Replan => "Replan",
        ActionKind::Edit => "Edit",
        ActionKind::Unblock => "Go on without it",
        ActionKind::Decide => "Decide",
        ActionKind::Retry => "Retry",
        ActionKind::Cancel => "Cancel the task",
        ActionKind::Message => "Message the agent",
        ActionKind::Revert => "Revert",
        ActionKind::Pause => "Pause",
        ActionKind::Resume => "Resume",
        ActionKind::Land => "Land",
        ActionKind::OpenPullRequest => "Open pull request",
        ActionKind::Take => "Take over",
        ActionKind::HandBack => "Hand back",
        ActionKind::Preview => "Preview",
        ActionKind::StopPreview => "Stop",
        ActionKind::MoveTags => "Move the tags",
    }
}

#[component]
pub(super) fn Actions(detail: Memo<TaskDetail>) -> impl IntoView {
    let (nav, id) = (Navigation::current(), detail.read_untracked().task.id);
    // A draft, so that a half-filled form is open again when the person comes back.
    let opened = TextDraft::new(format!("form {id}"));
    let open_form = Memo::new(move |_| opened.get().parse::<ActionKind>().ok());
    let button = move |kind: Memo<ActionKind>| match kind.get() {
        kind @ (ActionKind::Edit
        | ActionKind::Breakdown
        | ActionKind::Replan
        | ActionKind::Message
        | ActionKind::Revert) => {
            let is_open = move || open_form.get() == Some(kind);
            let toggle = move |_| if is_open() { opened.discard() } else { opened.set(kind.to_string()) };
            view! {
                <button type="button" class="button" aria-expanded=move || is_open().to_string()
                    on:click=toggle>
                    {action_label(kind)}
                </button>
            }
        }
        ActionKind::Cancel => cancel_button(id),
        ActionKind::Take => view! { <TakeButton detail /> },
        // The card of the taken worktree has this button.
        ActionKind::HandBack => ().into_any(),
        kind => {
            let label = if kind == ActionKind::Dispatch && detail.read().task.progress().has_unstarted_plan()
            {
                QUEUE_AND_RUN
            } else {
                action_label(kind)
            };
            let primary = matches!(kind, ActionKind::Dispatch | ActionKind::Retry);
            view! { <ActionButton action=Action::new(kind, Some(id)) label primary /> }
        }
    };
    let review_state =
        move || detail.with(|detail| (detail.task.progress().waits_for_review(), detail.task.work.is_some()));
    let review = move |(waits, has_work): (bool, bool)| {
        let label = if waits { "Open the review" } else { "See the change" };
        has_work.then(|| view! { <a class="button" class:primary=waits href=nav.review_href(id)>{label}</a> })
    };
    let on_done = move || opened.discard();
    let form = move |kind| match kind {
        Some(ActionKind::Edit) => view! { <EditForm task=detail.get().task on_done /> },
        Some(kind @ ActionKind::Replan) => view! {
            <ArchitectForm task=Some(id) kind label="Stop the work and replan" on_done=on_done.into() />
        },
        Some(ActionKind::Message) => view! { <MessageForm id on_done /> },
        Some(ActionKind::Revert) => {
            view! { <RevertForm id dependents=detail.get().dependents on_done /> }
        }
        Some(_) => view! { <BreakdownForm candidates=vec![detail.get().task] on_done /> },
        None => ().into_any(),
    };
    // The button that closes a form is gone once the task has moved on. What was typed can still be copied.
    let outdated_form = move || open_form.get().filter(|kind| !detail.read().actions.contains(kind));
    let close = move |kind| {
        view! {
            <div class="actions">
                <p class="caution origin">{format!("“{}” is not possible now.", action_label(kind))}</p>
                <button type="button" class="button" on:click=move |_| on_done()>"Close the form"</button>
            </div>
        }
    };
    view! {
        <div class="actions">
            {when(review_state, review)}
            {each(move || detail.read().actions.clone(), |kind| *kind, button)}
        </div>
        {when(outdated_form, move |kind| kind.map(close))}
        {when(move || open_form.get(), form)}
    }
}
