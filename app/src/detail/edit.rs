//! The form that edits a task.

use api::{Action, ActionKind, Error, TaskEdit, TaskId, TaskView};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::boxed::view;
use crate::navigation::Navigation;
use crate::widgets::{Button, Command, CommandError};

pub(super) fn lines(text: &str) -> Vec<String> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

#[component]
pub(super) fn EditForm(task: TaskView, #[prop(into)] on_done: Callback<()>) -> impl IntoView {
    let (nav, command, id) = (Navigation::current(), Command::new(), task.id);
    let waits_for = task.depends_on.iter().map(TaskId::to_string).collect::<Vec<_>>().join(", ");
    let paths = RwSignal::new(task.paths.join("\n"));
    let [title, objective, criteria, prerequisites] =
        [task.title, task.spec.objective, task.spec.acceptance_criteria.join("\n"), waits_for]
            .map(RwSignal::new);
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        let ids =
            prerequisites.read().split([',', ' ']).filter(|id| !id.is_empty()).map(str::parse).collect();
        let depends_on = match ids {
            Ok(ids) => Some(ids),
            Err(cause) => return command.error.set(Some(Error::bad_request(cause))),
        };
        let acceptance_criteria = Some(lines(&criteria.read()));
        let edit = Some(TaskEdit {
            title: Some(title.get()),
            objective: Some(objective.get()),
            acceptance_criteria,
            depends_on,
            paths: Some(lines(&paths.read())),
            ..TaskEdit::default()
        });
        command.act(nav, Action { edit, ..Action::new(ActionKind::Edit, Some(id)) }, move || on_done.run(()));
    };
    view! {
        <form class="inset stack" on:submit=send>
            <label class="field">"Title" <input bind:value=title /></label>
            <label class="field">"Objective" <textarea rows="4" bind:value=objective></textarea></label>
            <label class="field">
                "Acceptance criteria, one on each line" <textarea rows="3" bind:value=criteria></textarea>
            </label>
            <label class="field">
                "Paths, one on each line" <textarea class="mono" rows="2" bind:value=paths></textarea>
            </label>
            <label class="field">
                "Prerequisites" <input bind:value=prerequisites placeholder="T2, T5" />
            </label>
            <div class="actions"><Button command primary=true>"Save"</Button><CommandError command /></div>
        </form>
    }
}
