//! The readiness checklist, whose items are the spec's fields, and the summary that submits it.

use api::{ChecklistItem, Conversation, OutputType, SpecField, TaskSpec};
use leptos::prelude::*;

use super::session::Session;
use crate::boxed::view;
use crate::control_flow::{each, when};
use crate::drafts::TextDraft;
use crate::navigation::Navigation;
use crate::panel::Panel;
use crate::snapshot::Snapshot;
use crate::widgets::{Button, Command, CommandError, DraftBox, Glyph, Icon, Select, attached_files};

#[component]
pub(super) fn Checklist(session: Session) -> impl IntoView {
    let heading =
        move || if session.conversation.read().ready { "Ready for the Architect" } else { "Not ready yet" };
    let items = move || session.conversation.read().checklist.clone();
    view! {
        <section class="card stack checklist" aria-label="Checklist">
            <h2>{heading}</h2>
            {each(items, |item| item.field, move |item| view! { <Item session item /> })}
            <CommandError command=session.edits />
        </section>
    }
}

#[component]
fn Item(session: Session, item: Memo<ChecklistItem>) -> impl IntoView {
    let ChecklistItem { field, priority, .. } = item.get_untracked();
    let is_names = matches!(field, SpecField::Languages | SpecField::Frameworks);
    let value = Memo::new(move |_| {
        session.conversation.read().task_spec.entries(field).join(if is_names { ", " } else { "\n" })
    });
    let draft = TextDraft::over(session.key(field), value);
    let save = move || session.edit(field);
    // A reload may have come between typing and leaving the field.
    Effect::new(move || untrack(save));
    let pick = move |text| {
        draft.set(text);
        save();
    };
    let label = field.label();
    let control = match field {
        SpecField::Workspace => view! { <p class="mono muted">{value}</p> },
        SpecField::OutputType => {
            let project = Snapshot::current().project;
            let options = Signal::derive(move || {
                let all = [
                    ("", "Not set"),
                    ("files", "Merged files"),
                    ("report", "A report to read"),
                    ("pr", "A pull request"),
                ];
                let offered = all.into_iter().filter(|&(word, _)| match word {
                    _ if word == *value.read() => true,
                    "pr" => project.read().forge.is_some(),
                    _ => !word.is_empty(),
                });
                offered.map(|(word, name)| (word.to_owned(), name.to_owned())).collect::<Vec<_>>()
            });
            view! { <Select options value on_pick=pick attr:aria-label=label /> }
        }
        _ if is_names => {
            view! { <DraftBox draft attr:aria-label=label on:change=move |_| save() on:blur=move |_| save() /> }
        }
        _ => view! { <DraftBox draft rows=1 attr:aria-label=label on:blur=move |_| save() /> },
    };
    let mark = |satisfied| {
        let (class, glyph, word) = if satisfied {
            ("state is-done", Glyph::CircleTick, "done")
        } else {
            ("state is-backlog", Glyph::Dashed, "open")
        };
        view! { <span class=class><Icon glyph /><span class="unseen">{word}</span></span> }
    };
    view! {
        <div class="stack tight" data-field=field.as_str()
            data-satisfied=move || item.read().satisfied.to_string()>
            <div class="standing">
                {when(move || item.read().satisfied, mark)}
                <span class="title">{label}</span>
                {move || item.read().auto_inferred.then(|| view! { <span class="tag">"inferred"</span> })}
                <span class="muted">{priority.as_str()}</span>
            </div>
            {control}
        </div>
    }
}

#[component]
pub(super) fn Summary(session: Session) -> impl IntoView {
    let (nav, command) = (Navigation::current(), Command::new());
    let submit = move || {
        command.send(session.submit(), move |submitted| {
            nav.go(format!("{}?task={}", nav.href(Panel::Now), submitted.task_id))
        });
    };
    let label = move || match session
        .conversation
        .with(|conversation| (conversation.minimal, conversation.task_spec.output_type))
    {
        (true, _) => "Submit anyway",
        (_, Some(OutputType::Report)) => "Start the report",
        _ => "Submit to Architect",
    };
    let facts = |spec: TaskSpec| {
        let filled = SpecField::ALL
            .iter()
            .map(|&field| (field, spec.entries(field)))
            .filter(|(_, entries)| !entries.is_empty());
        filled
            .map(|(field, entries)| {
                view! {
                    <dt>{field.label()}</dt><dd class="prose">{entries.join("; ")}</dd>
                }
            })
            .collect_view()
    };
    let warning = |text| view! { <p class="caution"><Icon glyph=Glyph::Warning />{text}</p> };
    let warnings = move || {
        let Conversation { warnings, ready, .. } = session.conversation.get();
        Vec::from_iter(
            session.reason_to_wait().filter(|_| ready).map(str::to_owned).into_iter().chain(warnings),
        )
    };
    let must_wait = Signal::derive(move || session.reason_to_wait().is_some());
    let is_ready = move || session.conversation.read().ready;
    view! {
        {when(warnings, move |all| all.into_iter().map(warning).collect_view())}
        <section class="card stack" aria-label="Summary" hidden=move || !is_ready()>
            <h2>"This will be sent"</h2>
            <dl class="facts">{when(move || session.conversation.read().task_spec.clone(), facts)}</dl>
            {when(move || session.conversation.read().attachments.clone(), |files| attached_files(&files))}
            <div class="actions">
                <Button command primary=true disabled=must_wait on_press=submit>{label}</Button>
                <CommandError command />
            </div>
        </section>
    }
}
