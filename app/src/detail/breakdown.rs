//! The forms that break a task into steps, by hand or through the Architect.

use api::{Action, ActionKind, ErrorCode, Step, TaskEdit, TaskId, TaskView};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::edit::lines;
use crate::boxed::view;
use crate::drafts::TextDraft;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::widgets::{Button, Command, CommandError, DraftBox, Select};

#[component]
pub(crate) fn BreakdownForm(
    #[prop(into)] candidates: Signal<Vec<TaskView>>,
    #[prop(into)] on_done: Callback<()>,
) -> impl IntoView {
    let (nav, command) = (Navigation::current(), Command::new());
    let only_task = candidates
        .with_untracked(|all| all.first().filter(|_| all.len() == 1).map(|task| task.id.to_string()));
    let text = TextDraft::new(format!("steps {}", only_task.unwrap_or_default()));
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
        let steps = lines(&text.get()).into_iter().map(|title| Step { title, detail: None }).collect();
        let action = Action { steps, ..Action::new(ActionKind::Breakdown, picked.read().parse().ok()) };
        command.announce(text.drop_after(server_fns::act(nav.workspace(), action)), move || on_done.run(()));
    };
    view! {
        <form class="inset stack" on:submit=send>
            <label class="field" hidden=move || { candidates.read().len() < 2 }>
                "Task" <Select options value=picked on_pick=move |id| picked.set(id) />
            </label>
            <label class="field">
                "Steps, one on each line. They run in this order."
                <DraftBox draft=text rows=4 />
            </label>
            <div class="actions">
                <Button command primary=true disabled=Signal::derive(move || text.get().trim().is_empty())>
                    "Create the steps"
                </Button>
                <CommandError command />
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

/// Sends a task to the Architect, by `replan` or by a `breakdown` with no steps.
#[component]
pub(super) fn ArchitectForm(
    #[prop(into)] task: Signal<Option<TaskId>>,
    kind: ActionKind,
    label: &'static str,
    on_done: Callback<()>,
) -> impl IntoView {
    let (nav, command) = (Navigation::current(), Command::new());
    let key = |field| {
        format!("{kind} {field} {}", task.get_untracked().map(|id| id.to_string()).unwrap_or_default())
    };
    let fields @ [note, languages, frameworks] =
        ["note", "languages", "frameworks"].map(key).map(TextDraft::new);
    // Ask for languages and frameworks only after the server has failed to detect them.
    let needs_languages = Memo::new(move |was_shown: Option<&bool>| {
        command.error.get().is_some_and(|error| error.code == ErrorCode::NotReady) || was_shown == Some(&true)
    });
    let send = move || {
        let named =
            |text: TextDraft| Some(lines(&text.get().replace(',', "\n"))).filter(|names| !names.is_empty());
        let edit = Some(TaskEdit {
            languages: named(languages),
            frameworks: named(frameworks),
            ..TaskEdit::default()
        });
        let action = Action { note: Some(note.get()), edit, ..Action::new(kind, task.get()) };
        let request = note
            .drafts
            .drop_after(fields.map(TextDraft::key).into(), server_fns::act(nav.workspace(), action));
        command.announce(request, move || on_done.run(()));
    };
    view! {
        <div class="inset stack">
            <label class="field">
                "A note for the Architect (optional)" <DraftBox draft=note rows=2 />
            </label>
            <Show when=move || needs_languages.get()>
                <label class="field">"Languages" <DraftBox draft=languages /></label>
                <label class="field">"Frameworks" <DraftBox draft=frameworks attr:placeholder="none" /></label>
            </Show>
            <div class="actions"><Button command on_press=send>{label}</Button><CommandError command /></div>
        </div>
    }
}
