//! The form that edits a task.

use api::{Action, ActionKind, Error, TaskEdit, TaskId, TaskView};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::boxed::view;
use crate::drafts::TextDraft;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::widgets::{Button, Command, CommandError, DraftBox};

pub(super) fn lines(text: &str) -> Vec<String> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

#[component]
pub(super) fn EditForm(task: TaskView, #[prop(into)] on_done: Callback<()>) -> impl IntoView {
    let (nav, command, id) = (Navigation::current(), Command::new(), task.id);
    let waits_for = task.depends_on.iter().map(TaskId::to_string).collect::<Vec<_>>().join(", ");
    let fields @ [title, objective, criteria, paths, prerequisites] = [
        ("title", task.title),
        ("objective", task.spec.objective),
        ("criteria", task.spec.acceptance_criteria.join("\n")),
        ("paths", task.paths.join("\n")),
        ("prerequisites", waits_for),
    ]
    .map(|(name, saved)| TextDraft::over(format!("{name} of {id}"), saved));
    // Only what was edited is sent, so that the rest stays as it is, whoever changed it meanwhile.
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        let ids = |text: String| text.split([',', ' ']).filter(|id| !id.is_empty()).map(str::parse).collect();
        let depends_on = match prerequisites.typed().map(ids).transpose() {
            Ok(ids) => ids,
            Err(cause) => return command.error.set(Some(Error::bad_request(cause))),
        };
        let edit = Some(TaskEdit {
            title: title.typed(),
            objective: objective.typed(),
            acceptance_criteria: criteria.typed().as_deref().map(lines),
            depends_on,
            paths: paths.typed().as_deref().map(lines),
            ..TaskEdit::default()
        });
        let request =
            server_fns::act(nav.workspace(), Action { edit, ..Action::new(ActionKind::Edit, Some(id)) });
        command.announce(title.drafts.drop_after(fields.map(TextDraft::key).into(), request), move || {
            on_done.run(())
        });
    };
    let discard = move || {
        fields.into_iter().for_each(TextDraft::discard);
        on_done.run(());
    };
    view! {
        <form class="inset stack" on:submit=send>
            <label class="field">"Title" <DraftBox draft=title /></label>
            <label class="field">"Objective" <DraftBox draft=objective rows=4 /></label>
            <label class="field">
                "Acceptance criteria, one on each line" <DraftBox draft=criteria rows=3 />
            </label>
            <label class="field">
                "Paths, one on each line" <DraftBox draft=paths rows=2 attr:class="mono" />
            </label>
            <label class="field">
                "Prerequisites" <DraftBox draft=prerequisites attr:placeholder="T2, T5" />
            </label>
            <div class="actions">
                <Button command primary=true>"Save"</Button>
                <Button command on_press=discard>"Discard"</Button>
                <CommandError command />
            </div>
        </form>
    }
}
