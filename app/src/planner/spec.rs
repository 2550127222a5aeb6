//! The readiness checklist, whose items are the spec's fields, and the summary that submits it.

use domain::api::{ChecklistItem, SpecEdit, SpecField};
use domain::{OutputType, TaskSpec};
use leptos::prelude::*;

use super::Talk;
use crate::api;
use crate::load::{each, when};
use crate::place::{Panel, Place};
use crate::widgets::{Button, Choice, Command, Glyph, Icon, Refusal};

#[component]
pub(super) fn Checklist(talk: Talk) -> impl IntoView {
    let items = move || talk.now.read().checklist.clone();
    view! {
        <section class="card stack checklist" aria-label="Checklist">
            <h2>{move || if talk.now.read().ready { "Ready for the Architect" } else { "Not ready yet" }}</h2>
            {each(items, |item| item.field, move |item| view! { <Item talk item /> })}
            <Refusal command=talk.edits />
        </section>
    }
}

#[component]
fn Item(talk: Talk, item: Memo<ChecklistItem>) -> impl IntoView {
    let ChecklistItem { field, priority, .. } = item.get_untracked();
    let is_names = matches!(field, SpecField::Languages | SpecField::Frameworks);
    let value =
        Memo::new(move |_| talk.now.read().task_spec.entries(field).join(if is_names { ", " } else { "\n" }));
    let save = move |text: String| talk.edit(SpecEdit::typed(field, &text));
    let changed = move |event| save(event_target_value(&event));
    let label = field.label();
    let control = match field {
        SpecField::Workspace => view! { <p class="mono muted">{value}</p> }.into_any(),
        SpecField::OutputType => {
            let project = crate::live::Live::here().project;
            let options = Signal::derive(move || {
                let all = [
                    ("", "Not set"),
                    ("files", "Merged files"),
                    ("report", "A report to read"),
                    ("pr", "A pull request"),
                ];
                let offered = all.into_iter().filter(|&(word, _)| match word {
                    _ if word == *value.read() => true,
                    "pr" => project.read().github.is_some(),
                    _ => !word.is_empty(),
                });
                offered.map(|(word, name)| (word.to_owned(), name.to_owned())).collect::<Vec<_>>()
            });
            view! { <Choice options value on_pick=save attr:aria-label=label /> }.into_any()
        }
        _ if is_names => view! { <input aria-label=label prop:value=value on:change=changed /> }.into_any(),
        _ => view! { <textarea rows="1" aria-label=label prop:value=value on:change=changed></textarea> }
            .into_any(),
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
pub(super) fn Summary(talk: Talk) -> impl IntoView {
    let (place, command) = (Place::here(), Command::new());
    let submit = move || {
        let request = api::submit_conversation(talk.id(), talk.now.read().minimal);
        command.send(talk.after_edits(request), move |made| {
            place.go(format!("{}?task={}", place.href(Panel::Now), made.task_id))
        });
    };
    let label = move || match talk.now.with(|now| (now.minimal, now.task_spec.output_type)) {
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
    let is_ready = move || talk.now.read().ready;
    view! {
        {when(move || talk.now.read().warnings.clone(), move |all| all.into_iter().map(warning).collect_view())}
        <section class="card stack" aria-label="Summary" hidden=move || !is_ready()>
            <h2>"This will be sent"</h2>
            <dl class="facts">{when(move || talk.now.read().task_spec.clone(), facts)}</dl>
            <div class="actions">
                <Button command primary=true on_press=submit>{label}</Button><Refusal command />
            </div>
        </section>
    }
}
