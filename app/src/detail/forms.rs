//! The forms that change a task: editing it, and breaking it into steps.

use domain::api::{Action, ActionKind, Step, TaskEdit};
use domain::{Error, ErrorCode, Task, TaskId};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::place::Place;
use crate::widgets::{Button, Choice, Command, Refusal};

fn lines(text: &str) -> Vec<String> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

#[component]
pub(crate) fn BreakdownForm(
    #[prop(into)] candidates: Signal<Vec<Task>>,
    #[prop(into)] on_done: Callback<()>,
) -> impl IntoView {
    let (place, command, text) = (Place::here(), Command::new(), RwSignal::new(String::new()));
    let picked = RwSignal::new(
        candidates.read_untracked().first().map(|task| task.id.to_string()).unwrap_or_default(),
    );
    let options = Signal::derive(move || {
        candidates
            .read()
            .iter()
            .map(|task| (task.id.to_string(), format!("{} {}", task.id, task.title)))
            .collect::<Vec<_>>()
    });
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        let steps = lines(&text.read()).into_iter().map(|title| Step { title, detail: None }).collect();
        let action = Action { steps, ..Action::new(ActionKind::Breakdown, picked.read().parse().ok()) };
        command.act(place, action, move || on_done.run(()));
    };
    view! {
        <form class="inset stack" on:submit=send>
            <label class="field" hidden=move || { candidates.read().len() < 2 }>
                "Task" <Choice options value=picked on_pick=move |id| picked.set(id) />
            </label>
            <label class="field">
                "Steps, one on each line. They run in this order."
                <textarea rows="4" bind:value=text></textarea>
            </label>
            <div class="actions">
                <Button command primary=true off=Signal::derive(move || text.read().trim().is_empty())>
                    "Create the steps"
                </Button>
                <Refusal command />
            </div>
        </form>
        <ArchitectForm
            task=Signal::derive(move || picked.read().parse().ok())
            kind=ActionKind::Breakdown
            label="Ask the Architect instead"
            on_done
        />
    }
}

#[component]
pub(super) fn EditForm(task: Task, #[prop(into)] on_done: Callback<()>) -> impl IntoView {
    let (place, command, id) = (Place::here(), Command::new(), task.id);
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
        command
            .act(place, Action { edit, ..Action::new(ActionKind::Edit, Some(id)) }, move || on_done.run(()));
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
            <div class="actions"><Button command primary=true>"Save"</Button><Refusal command /></div>
        </form>
    }
}

/// Sends a task to the Architect, by `replan` or by a `breakdown` with no steps.
#[component]
pub(super) fn ArchitectForm(
    #[prop(into)] task: Signal<Option<TaskId>>,
    kind: ActionKind,
    label: &'static str,
    on_done: Callback<()>,
) -> impl IntoView {
    let (place, command) = (Place::here(), Command::new());
    let [note, languages, frameworks] = [(); 3].map(|()| RwSignal::new(String::new()));
    // The stack is asked for only when the manifests did not tell it.
    let lacks_stack = Memo::new(move |asked: Option<&bool>| {
        command.error.get().is_some_and(|error| error.code == ErrorCode::NotReady) || asked == Some(&true)
    });
    let send = move || {
        let named = |text: RwSignal<String>| {
            Some(lines(&text.read().replace(',', "\n"))).filter(|names| !names.is_empty())
        };
        let edit = Some(TaskEdit {
            languages: named(languages),
            frameworks: named(frameworks),
            ..TaskEdit::default()
        });
        command.act(
            place,
            Action { note: Some(note.get()), edit, ..Action::new(kind, task.get()) },
            move || on_done.run(()),
        );
    };
    view! {
        <div class="inset stack">
            <label class="field">
                "A note for the Architect (optional)" <textarea rows="2" bind:value=note></textarea>
            </label>
            <Show when=move || lacks_stack.get()>
                <label class="field">"Languages" <input bind:value=languages /></label>
                <label class="field">"Frameworks" <input bind:value=frameworks placeholder="none" /></label>
            </Show>
            <div class="actions"><Button command on_press=send>{label}</Button><Refusal command /></div>
        </div>
    }
}
