//! The workspace itself: the disk that it takes, protecting it, and removing it.

use leptos::prelude::*;

use super::section::Section;
use crate::boxed::view;
use crate::load::load;
use crate::navigation::Navigation;
use crate::snapshot::Snapshot;
use crate::widgets::{Button, Command, CommandError, Confirmation};
use crate::{browser, server_fns};

#[component]
pub(super) fn WorkspaceSection() -> impl IntoView {
    let (snapshot, nav, command) = (Snapshot::current(), Navigation::current(), Command::new());
    let is_protected = move || snapshot.project.read().protected;
    let toggle = move || command.send(server_fns::protect(nav.workspace(), !is_protected()), drop);
    view! {
        <Section
            title="Workspace"
            about="Protected, it needs the PIN for every change."
        >
            <div class="actions">
                <p class="origin mono">{move || snapshot.project.read().path.clone()}</p>
                <Button command on_press=toggle>
                    {move || if is_protected() { "Stop protecting" } else { "Protect" }}
                </Button>
                <RemoveWorkspace command=Command::new() />
                <CommandError command />
            </div>
        </Section>
    }
}

#[component]
pub(super) fn DiskSection() -> impl IntoView {
    let (snapshot, nav, command) = (Snapshot::current(), Navigation::current(), Command::new());
    let storage = load(None, move || server_fns::storage(nav.workspace()));
    let free = move || {
        command.send(server_fns::collect(nav.workspace()), move |collected| {
            storage.value.set(Some(collected.storage));
            snapshot.show_toast(format!("Freed {}.", api::text::size(collected.freed_bytes)));
        });
    };
    view! {
        <Section title="Disk"
            about="Freeing it removes idle worktrees and old gate logs, and never any work.">
            <div class="actions">
                <div class="origin">{storage.view(|storage| move || storage.read().describe())}</div>
                <Button command on_press=free>"Free disk"</Button>
                <CommandError command />
            </div>
        </Section>
    }
}

#[component]
pub(crate) fn RemoveWorkspace(command: Command) -> impl IntoView {
    let (nav, is_open) = (Navigation::current(), RwSignal::new(false));
    let remove =
        move || command.send(server_fns::remove_workspace(nav.workspace()), |()| browser::go_to("/"));
    view! {
        <Button command on_press=move || is_open.set(true)>"Remove the workspace"</Button>
        <Confirmation is_open label="Stop its agents and remove it" command on_confirm=remove>
            <h2>"Remove the workspace " {nav.workspace()} "?"</h2>
            <p>"Its agents stop, and it leaves the list. Nothing is deleted: add it again, and its history is back."</p>
        </Confirmation>
    }
}
