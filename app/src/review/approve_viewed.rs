//! Approves every change that was marked as viewed, after one confirmation that lists them.

use super::commit_message;
use crate::drafts::Drafts;
use api::{Approvals, ReadChange, TaskView, text};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::reviewer::Reviewer;
use crate::boxed::view;
use crate::control_flow::when;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::widgets::{Button, Command, CommandError, Dialog, Output, RiskBadge};

#[component]
pub(super) fn ApproveViewed(waiting: Memo<Vec<TaskView>>, is_confirming: RwSignal<bool>) -> impl IntoView {
    let viewed = move || Vec::from_iter(waiting.get().into_iter().filter(|task| task.is_viewed));
    let opener = move |count: usize| {
        view! {
            <button type="button" class="button primary"  on:click=move |_| is_confirming.set(true)>
                {format!("Approve the {count} viewed…")} <kbd>"a"</kbd>
            </button>
        }
    };
    view! {
        {when(move || viewed().len(), move |count| (count > 0).then(|| opener(count)))}
        // The list is fixed when the dialog opens, so that what is approved is what it showed.
        <Dialog is_open=is_confirming label="Approve the viewed changes">
            <ApprovalForm tasks=untrack(viewed) is_confirming />
        </Dialog>
    }
}

#[component]
fn ApprovalForm(tasks: Vec<TaskView>, is_confirming: RwSignal<bool>) -> impl IntoView {
    let (nav, command, reviewer) = (Navigation::current(), Command::new(), Reviewer::new());
    let drafts = Drafts::current();
    let read = |task: &TaskView| {
        Some(ReadChange {
            task_id: task.id,
            commit: task.work.clone()?.commit,
            commit_message: commit_message::edited(drafts, task.id),
        })
    };
    let changes = untrack(|| Vec::from_iter(tasks.iter().filter_map(read)));
    let count = text::count(changes.len(), "change");
    let approve = move |event: SubmitEvent| {
        event.prevent_default();
        let Some(reviewer) = reviewer.name_for(command) else { return };
        let request = server_fns::approve(nav.workspace(), Approvals { reviewer, changes: changes.clone() });
        command.announce(request, move || is_confirming.set(false));
    };
    let ids = Vec::from_iter(tasks.iter().map(|task| task.id.to_string())).join(" ");
    let row = |TaskView { id, title, risk, .. }| {
        view! { <li class="standing"><span class="id">{id.to_string()}</span>{title}{risk.map(|risk| view! { <RiskBadge risk /> })}</li> }
    };
    view! {
        <div class="stack">
            <h2>"Approve " {count.clone()} "?"</h2>
            <p class="muted">"Each merges once all that is beneath it has."</p>
            <ul class="plain confirmed">{tasks.into_iter().map(row).collect_view()}</ul>
            {reviewer.unlock()}
            <div hidden=reviewer.is_unlocked><Output text=format!("sdlc review {ids} --approve") /></div>
            <form class="actions pin" on:submit=approve>
                {reviewer.name_field()}
                <Button command primary=true disabled=Signal::derive(move || !reviewer.is_unlocked.get())>"Approve " {count}</Button>
                <button type="button" class="button" on:click=move |_| is_confirming.set(false)>"Not yet"</button>
                <CommandError command />
            </form>
        </div>
    }
}
