//! The Import panel: takes a plan, previews it, and adds its tasks.

use api::{Import, Imported, PlanFile, text};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::files;
use super::preview::Preview;
use crate::boxed::view;
use crate::control_flow::when;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::widgets::{Button, Command, CommandError};

#[component]
pub(crate) fn ImportPanel() -> impl IntoView {
    let (nav, command) = (Navigation::current(), Command::new());
    let (pasted, files) = (RwSignal::new(String::new()), RwSignal::new(Vec::<PlanFile>::new()));
    let (leave_out_finished, preview) = (RwSignal::new(false), RwSignal::new(None::<Imported>));
    let request = move |dry_run| {
        let files = files.get_untracked();
        let content = files.is_empty().then(|| pasted.get_untracked());
        let leave_out_finished = leave_out_finished.get_untracked();
        server_fns::import(
            nav.workspace(),
            Import { path: None, content, files, dry_run, leave_out_finished },
        )
    };
    let show_preview = move || {
        preview.set(None);
        command.send(request(true), move |plan| preview.set(Some(plan)));
    };
    let choose = move |event| {
        let input = event_target(&event);
        spawn_local(async move {
            match files::read(input).await {
                Ok(chosen) if files.try_set(chosen.clone()).is_none() => show_preview(),
                Ok(_) => {}
                Err(error) => drop(command.error.try_set(Some(error))),
            }
        });
    };
    let paste = move |event| {
        pasted.set(event_target_value(&event));
        files.set(Vec::new());
        preview.set(None);
    };
    let toggle = move |event| {
        leave_out_finished.set(event_target_checked(&event));
        if !(files.read().is_empty() && pasted.read().is_empty()) {
            show_preview();
        }
    };
    let add = move || command.send(request(false), move |plan| nav.go(nav.plan_href(plan.parent_id)));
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
                    "Paste it" <textarea class="mono" rows="6" on:input=paste></textarea>
                </label>
                <div class="fields">
                    <label class="field">
                        "Or choose a file" <input type="file" multiple on:change=choose />
                    </label>
                    <label class="field">
                        "Or a folder" <input type="file" prop:webkitdirectory=true on:change=choose />
                    </label>
                </div>
                <div class="actions">
                    <label class="check origin">
                        <input type="checkbox" on:change=toggle />"Leave out finished tasks"
                    </label>
                    <Button command on_press=show_preview>"Preview"</Button>
                    <CommandError command />
                </div>
            </section>
            {when(move || preview.get(), move |plan| plan.map(shown))}
        </div>
    }
}
