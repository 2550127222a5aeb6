//! The workspace itself: the disk that it takes, protecting it, and removing it.

use leptos::prelude::*;

use super::Section;
use crate::live::Live;
use crate::load::load;
use crate::place::Place;
use crate::widgets::{Button, Command, Refusal};
use crate::{api, browser};

#[component]
pub(super) fn WorkspaceSection() -> impl IntoView {
    let (live, place, command) = (Live::here(), Place::here(), Command::new());
    let is_protected = move || live.project.read().protected;
    let toggle = move || command.send(api::protect(place.workspace(), !is_protected()), drop);
    let remove = move || command.send(api::remove_workspace(place.workspace()), |()| browser::go_to("/"));
    view! {
        <Section
            title="Workspace"
            about="Protected, it needs the PIN for every change. Removing it stops its agents and deletes nothing: add it again, and its history is back."
        >
            <div class="actions">
                <p class="origin mono">{move || live.project.read().path.clone()}</p>
                <Button command on_press=toggle>
                    {move || if is_protected() { "Stop protecting" } else { "Protect" }}
                </Button>
                <Button command on_press=remove>"Remove the workspace"</Button>
                <Refusal command />
            </div>
        </Section>
    }
}

#[component]
pub(super) fn DiskSection() -> impl IntoView {
    let (live, place, command) = (Live::here(), Place::here(), Command::new());
    let storage = load(None, move || api::storage(place.workspace()));
    let free = move || {
        command.send(api::collect(place.workspace()), move |collected| {
            storage.value.set(Some(collected.storage));
            live.announce(format!("Freed {}.", domain::text::size(collected.freed_bytes)));
        });
    };
    view! {
        <Section title="Disk"
            about="Freeing it removes idle worktrees and old gate logs, and never any work.">
            <div class="actions">
                <div class="origin">{storage.view(|storage| move || storage.read().describe())}</div>
                <Button command on_press=free>"Free disk"</Button>
                <Refusal command />
            </div>
        </Section>
    }
}
