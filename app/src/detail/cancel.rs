//! The button that cancels a task. It asks first if steps, or a person's work, go with it.

use api::{Action, ActionKind, TaskDetail, TaskId, text};
use leptos::prelude::*;

use super::load::load_task;
use crate::boxed::view;
use crate::navigation::Navigation;
use crate::parts::parts;
use crate::snapshot::Snapshot;
use crate::widgets::{Button, Command, CommandError, Confirmation};

parts! {
    tasks: cancel_effect(task: TaskId) => view! { <CancelEffect task /> };
}

pub(crate) fn cancel_button(task: TaskId) -> AnyView {
    let command = Command::new();
    view! { <CancelButton task command action=Action::new(ActionKind::Cancel, Some(task)) /> <CommandError command /> }
}

#[component]
pub(super) fn CancelButton(task: TaskId, command: Command, action: Action) -> impl IntoView {
    let (snapshot, nav, is_open) = (Snapshot::current(), Navigation::current(), RwSignal::new(false));
    let action = StoredValue::new(action);
    let cancel = move || command.act(nav, action.get_value(), move || is_open.set(false));
    let press = move || {
        // The snapshot may not hold the task.
        let must_ask =
            snapshot.flow.read().task(task).is_none_or(|task| task.is_parent() || task.take_over.is_some());
        if must_ask { is_open.set(true) } else { cancel() }
    };
    view! {
        <Button command on_press=press>"Cancel the task"</Button>
        <Confirmation is_open label="Cancel it for good" command on_confirm=cancel>
            <h2>"Cancel " {task.to_string()} "?"</h2>
            {cancel_effect(task)}
        </Confirmation>
    }
}

/// What else goes when the task is cancelled.
#[component]
fn CancelEffect(task: TaskId) -> impl IntoView {
    load_task(task).view(|detail: Memo<TaskDetail>| {
        let steps = move || text::count(detail.read().open_steps, "unfinished step");
        view! {
            <p>{move || detail.read().task.title.clone()}</p>
            <p hidden=move || !detail.read().task.is_parent()>
                "This also cancels its " <strong>{steps}</strong> ", and stops their agents. What has merged stays."
            </p>
            <p hidden=move || detail.read().task.take_over.is_none()>
                "You have taken it over. Your files stay in its worktree, and can no longer be handed back."
            </p>
        }
    })
}
