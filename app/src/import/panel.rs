//! The Import panel: takes a plan, previews it, and adds its tasks.

use api::{Import, Imported, PlanFile, text};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::files;
use super::preview::Preview;
use crate::boxed::view;
use crate::control_flow::when;
use crate::drafts::TextDraft;
use crate::navigation::Navigation;
use crate::widgets::{Button, Command, CommandError, DraftBox, Notice, Trial};
use crate::{browser, server_fns};

#[component]
pub(crate) fn ImportPanel() -> impl IntoView {
    let (nav, command) = (Navigation::current(), Command::new());
    let (pasted, files) = (TextDraft::new("plan to import"), RwSignal::new(None::<Vec<PlanFile>>));
    let (leave_out_finished, unreadable) = (RwSignal::new(false), RwSignal::new(None::<String>));
    let source = move || Import {
        content: files.read().is_none().then(|| pasted.get()),
        files: files.get().unwrap_or_default(),
        leave_out_finished: leave_out_finished.get(),
        ..Import::default()
    };
    let preview = Trial::of(command, source);
    let show_preview = move || {
        preview.run(command, |plan| server_fns::import(nav.workspace(), Import { dry_run: true, ..plan }))
    };
    let choose = move |event| {
        let chosen = browser::take_chosen_files(&event);
        files.set(Some(Vec::new()));
        unreadable.set(None);
        spawn_local(async move {
            match files::read(chosen).await {
                Ok(read) if files.try_set(Some(read.clone())).is_none() => show_preview(),
                Ok(_) => {}
                Err(error) => {
                    files.try_set(None);
                    unreadable.try_set(Some(error.detail));
                }
            }
        });
    };
    let paste = move |_| {
        files.set(None);
        unreadable.set(None);
    };
    let toggle = move |event| {
        leave_out_finished.set(event_target_checked(&event));
        if files.read().is_some() || !pasted.get().is_empty() {
            show_preview();
        }
    };
    let add = move || {
        let was_pasted = Vec::from_iter(files.read().is_none().then(|| pasted.key()));
        let request = pasted.drafts.drop_after(was_pasted, server_fns::import(nav.workspace(), source()));
        command.send(request, move |plan| nav.go(nav.plan_href(plan.parent_id)));
    };
    let chosen = move || {
        files
            .read()
            .as_ref()
            .map(|files| format!("Reading {}", text::list(files.iter().map(|file| &file.name))))
    };
    let shown = move |plan: Imported| {
        let (is_empty, label) =
            (plan.tasks.is_empty(), format!("Add {}", text::count(plan.tasks.len(), "task")));
        view! {
            <Preview plan>
                <Button command primary=true disabled=is_empty on_press=add>{label}</Button>
            </Preview>
        }
    };
    view! {
        <div class="import stack">
            <div>
                <h1>"Import a plan"</h1>
                <p class="muted">"Our own plan file, kodr, a task folder, Task Master, Spec Kit or Beads."</p>
            </div>
            <section class="card stack">
                <label class="field">
                    "Paste it" <DraftBox draft=pasted rows=6 attr:class="mono" on:input=paste />
                </label>
                <div class="fields">
                    <label class="field">
                        "Or choose a file" <input type="file" multiple on:change=choose />
                    </label>
                    <label class="field">
                        "Or a folder" <input type="file" prop:webkitdirectory=true on:change=choose />
                    </label>
                </div>
                <p class="muted">{chosen}</p>
                {move || unreadable.get().map(|text| view! { <Notice text /> })}
                <div class="actions">
                    <label class="check origin">
                        <input type="checkbox" on:change=toggle />"Leave out finished tasks"
                    </label>
                    <Button command on_press=show_preview>"Preview"</Button>
                    <CommandError command />
                </div>
            </section>
            {when(move || preview.outcome(), move |plan| plan.map(shown))}
        </div>
    }
}
