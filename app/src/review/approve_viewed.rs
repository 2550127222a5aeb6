//! Approves every change that was marked as viewed, after one confirmation that lists them.

use api::{Approvals, ReadChange, TaskView, text};
use leptos::ev::SubmitEvent;
use leptos::html::Dialog;
use leptos::prelude::*;

use super::reviewer::Reviewer;
use crate::boxed::view;
use crate::control_flow::when;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::snapshot::Snapshot;
use crate::widgets::{Button, Command, CommandError, Output, RiskBadge};

#[component]
pub(super) fn ApproveViewed(waiting: Memo<Vec<TaskView>>, is_confirming: RwSignal<bool>) -> impl IntoView {
    let dialog = NodeRef::<Dialog>::new();
    let viewed = move || Vec::from_iter(waiting.get().into_iter().filter(|task| task.is_viewed));
    // The list is fixed when the dialog opens, so that what is approved is what it showed.
    let listed = Memo::new(move |_| if is_confirming.get() { untrack(viewed) } else { Vec::new() });
    Effect::new(move || match dialog.get() {
        Some(dialog) if !listed.read().is_empty() => drop(dialog.show_modal()),
        Some(dialog) => {
            dialog.close();
            is_confirming.maybe_update(|is_confirming| std::mem::take(is_confirming));
        }
        None => {}
    });
    let opener = move |count: usize| {
        view! {
            <button type="button" class="button primary"  on:click=move |_| is_confirming.set(true)>
                {format!("Approve the {count} viewed…")} <kbd>"a"</kbd>
            </button>
        }
    };
    let form = move |tasks: Vec<TaskView>| {
        (!tasks.is_empty()).then(|| view! { <Confirmation tasks is_confirming /> })
    };
    view! {
        {when(move || viewed().len(), move |count| (count > 0).then(|| opener(count)))}
        <dialog node_ref=dialog class="card" aria-label="Approve the viewed changes" on:close=move |_| is_confirming.set(false)>
            {when(move || listed.get(), form)}
        </dialog>
    }
}

#[component]
fn Confirmation(tasks: Vec<TaskView>, is_confirming: RwSignal<bool>) -> impl IntoView {
    let (snapshot, nav, command, reviewer) =
        (Snapshot::current(), Navigation::current(), Command::new(), Reviewer::new());
    let read = |task: &TaskView| Some(ReadChange { task_id: task.id, commit: task.work.clone()?.commit });
    let changes = Vec::from_iter(tasks.iter().filter_map(read));
    let count = text::count(changes.len(), "change");
    let approve = move |event: SubmitEvent| {
        event.prevent_default();
        let Some(reviewer) = reviewer.name_for(command) else { return };
        command.send(
            server_fns::approve(nav.workspace(), Approvals { reviewer, changes: changes.clone() }),
            move |outcome| {
                snapshot.show_toast(outcome.message);
                is_confirming.set(false);
            },
        );
    };
    let ids = Vec::from_iter(tasks.iter().map(|task| task.id.to_string())).join(" ");
    let row = |TaskView { id, title, risk, .. }| {
        view! { <li class="standing"><span class="id">{id.to_string()}</span>{title}{risk.map(|risk| view! { <RiskBadge risk /> })}</li> }
    };
    view! {
        <div class="stack">
            <h2>"Approve " {count.clone()} "?"</h2>
            <p class="muted">"Each merges into sdlc/integration once all that is beneath it has."</p>
            <ul class="plain confirmed">{tasks.into_iter().map(row).collect_view()}</ul>
            {reviewer.unlock()}
            <div hidden=reviewer.is_unlocked><Output text=format!("sdlc review {ids} --approve") /></div>
            <form class="actions pin" on:submit=approve>
                {reviewer.name_field()}
                <Button command primary=true disabled=Signal::derive(move || !reviewer.is_unlocked.get())>"Approve " {count}</Button>
                <Button command on_press=move || is_confirming.set(false)>"Not yet"</Button>
                <CommandError command />
            </form>
        </div>
    }
}
