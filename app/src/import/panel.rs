//! The Import panel: takes a plan, previews it, and adds its tasks.

use crate::load::load;
use crate::panel::Panel;
use api::{Import, Imported, PlanFile, text};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::files;
use super::preview::Preview;
use crate::boxed::view;
use crate::control_flow::when;
use crate::drafts::TextDraft;
use crate::navigation::Navigation;
use crate::widgets::{BasePicker, Button, Command, CommandError, DraftBox, Notice, Trial};
use crate::{browser, server_fns};

#[component]
pub(crate) fn ImportPanel() -> impl IntoView {
    let (nav, command) = (Navigation::current(), Command::new());
    let (pasted, files) = (TextDraft::new("plan to import"), RwSignal::new(None::<Vec<PlanFile>>));
    let (leave_out_finished, unreadable) = (RwSignal::new(false), RwSignal::new(None::<String>));
    let base = TextDraft::new("plan's base branch");
    let start = load(None, move || server_fns::starting_point(nav.workspace(), String::new()));
    let others =
        Signal::derive(move || start.value.get().map(|start| start.other_branches).unwrap_or_default());
    let source = move || Import {
        content: files.read().is_none().then(|| pasted.get()),
        files: files.get().unwrap_or_default(),
        leave_out_finished: leave_out_finished.get(),
        base_branch: base.typed(),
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
    let add = move |architect| {
        let was_pasted = Vec::from_iter(files.read().is_none().then(|| pasted.key()));
        let request = pasted
            .drafts
            .drop_after(was_pasted, server_fns::import(nav.workspace(), Import { architect, ..source() }));
        command.send(request, move |plan| {
            nav.go(if architect {
                format!("{}?task={}", nav.href(Panel::Now), plan.parent_id)
            } else {
                nav.plan_href(plan.parent_id)
            })
        });
    };
    // The offer stays while it is being taken up, so that a refusal has its button beside it.
    let is_offered = Memo::new(move |was: Option<&bool>| match &*command.error.read() {
        Some(error) if error.offers_architect => true,
        error => was == Some(&true) && (error.is_some() || command.is_busy.get()),
    });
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
                <Button command primary=true disabled=is_empty on_press=move || add(false)>{label}</Button>
            </Preview>
        }
    };
    view! {
        <div class="import stack">
            <div>
                <h1>"Import a plan"</h1>
                <p class="muted">"A Markdown task list, a CSV from Jira or Linear, or the files of a tool such as Spec Kit, Task Master or Beads."</p>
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
                    <BasePicker picked=base others />
                    <Button command on_press=show_preview>"Preview"</Button>
                    <Show when=move || is_offered.get()>
                        <Button command primary=true on_press=move || add(true)>"Give it to the Architect"</Button>
                    </Show>
                    <CommandError command />
                </div>
            </section>
            {when(move || preview.outcome(), move |plan| plan.map(shown))}
        </div>
    }
}
