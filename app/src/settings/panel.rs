//! The Settings panel, and the order of its sections.

use api::Host;
use api::config::FILE;
use leptos::prelude::*;

use super::editor::ConfigForm;
use super::host::HostCard;
use super::notifications::Notifications;
use super::pin::PinSection;
use super::workspace::{DiskSection, WorkspaceSection};
use crate::boxed::view;
use crate::control_flow::when;
use crate::load::{Loaded, load};
use crate::navigation::Navigation;
use crate::server_fns;
use crate::server_fns::Settings;
use crate::widgets::Notice;

#[component]
pub(crate) fn SettingsPanel() -> impl IntoView {
    let nav = Navigation::current();
    let loaded = load(None, move || server_fns::config(nav.workspace()));
    let host = load(None, move || server_fns::host(nav.workspace()));
    let form = move |file: Memo<Settings>| {
        let unreadable = move || {
            file.with(|file| file.config.is_null().then(|| file.validation.first().cloned()).flatten())
        };
        when(unreadable, move |problem| match problem {
            None => view! { <ConfigForm loaded file /> },
            Some(problem) => unreadable_notice(&problem.message, loaded),
        })
    };
    let card = move |host: Option<Host>| {
        host.and_then(|Host { agent, model }| Some((agent?, model)))
            .map(|(agent, model)| view! { <HostCard agent model loaded /> })
    };
    view! {
        <div class="settings stack">
            <div>
                <h1>"Settings"</h1>
                <p class="muted">"Saved in " <code>{FILE}</code> ", with its comments and order kept."</p>
            </div>
            {when(move || host.value.get(), card)}
            {loaded.view(form)}
            <PinSection />
            <DiskSection />
            <WorkspaceSection />
            <Notifications />
        </div>
    }
}

fn unreadable_notice(problem: &str, loaded: Loaded<Settings>) -> AnyView {
    view! {
        <Notice text=format!("The file cannot be read as a config. {problem} Correct it in an editor.")>
            <button type="button" class="button" on:click=move |_| loaded.reload()>"Load it again"</button>
        </Notice>
    }
}
