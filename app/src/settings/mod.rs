//! Settings: the workspace's config, this machine's agent, the PIN, and notifications.

mod editor;
mod field;
mod form;
mod lists;
mod workspace;

use domain::api::Host;
use domain::config::FILE;
use leptos::prelude::*;
use leptos::task::spawn_local;

use self::editor::ConfigForm;
use crate::api::{self, Settings};
use crate::browser;
use crate::live::Live;
use crate::load::{Loaded, load, when};
use crate::pin::{self, PinBox, PinForm};
use crate::place::Place;
use crate::widgets::{Button, Command, Notice, Refusal};

pub(crate) fn sandbox_effect(is_on: bool) -> &'static str {
    if is_on {
        "Agents and gates write only their worktree and caches"
    } else {
        "Agents and gates run as you"
    }
}

#[component]
pub(crate) fn SettingsPanel() -> impl IntoView {
    let place = Place::here();
    let loaded = load(None, move || api::config(place.workspace()));
    let host = load(None, move || api::host(place.workspace()));
    let form = move |file: Memo<Settings>| {
        let unreadable = move || {
            file.with(|file| file.config.is_null().then(|| file.validation.first().cloned()).flatten())
        };
        when(unreadable, move |problem| {
            match problem {
            None => view! { <ConfigForm loaded file /> }.into_any(),
            Some(problem) => view! {
                <Notice text=format!("The file cannot be read as a config. {} Correct it in an editor.", problem.message)>
                    <button type="button" class="button" on:click=move |_| loaded.reload()>
                        "Load it again"
                    </button>
                </Notice>
            }
            .into_any(),
        }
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
            <workspace::DiskSection />
            <workspace::WorkspaceSection />
            <Notifications />
        </div>
    }
}

#[component]
fn Section(title: &'static str, about: &'static str, children: Children) -> impl IntoView {
    view! {
        <section class="card stack" aria-label=title>
            <div><h2>{title}</h2><p class="muted">{about}</p></div>
            {children()}
        </section>
    }
}

#[component]
fn HostCard(agent: String, model: Option<String>, loaded: Loaded<Settings>) -> impl IntoView {
    let (live, place, command) = (Live::here(), Place::here(), Command::new());
    let adopt = move || {
        command.send(api::use_host(place.workspace()), move |_| {
            loaded.reload();
            live.announce("All three tiers now use this model.".to_owned());
        });
    };
    view! {
        <Section title="On this machine"
            about="The agent that is installed, and the model that its own settings name.">
            <div class="actions">
                <p class="origin">
                    <strong>{agent}</strong>
                    " with " {model.unwrap_or_else(|| "its default model".to_owned())}
                </p>
                <Button command on_press=adopt>"Use this model"</Button>
                <Refusal command />
            </div>
        </Section>
    }
}

#[component]
fn PinSection() -> impl IntoView {
    let state = pin::follow();
    let is_unlocked = move || state.value.get().is_some_and(|pin| pin.unlocked_until.is_some());
    view! {
        <Section title="Reviewer's PIN"
            about="It unlocks verdicts for 15 minutes. Once it is set, changing agents, gates or review needs it too.">
            <PinBox state />
            {when(is_unlocked, move |is_unlocked| is_unlocked.then(|| view! {
                <PinForm state is_new=true />
            }))}
        </Section>
    }
}

#[component]
fn Notifications() -> impl IntoView {
    let (is_on, was_refused) = (RwSignal::new(false), RwSignal::new(false));
    Effect::new(move || is_on.set(browser::notifies()));
    let toggle = move |event| {
        let wanted = event_target_checked(&event);
        is_on.set(wanted);
        spawn_local(async move {
            let granted = browser::set_notifying(wanted).await;
            is_on.try_set(granted);
            was_refused.try_set(wanted && !granted);
        });
    };
    let refusal =
        "The browser did not allow it. Allow notifications for this site; it must be on HTTPS or localhost.";
    view! {
        <Section title="Notifications"
            about="For this browser only. The tab's title counts what needs you either way.">
            <label class="check">
                <input type="checkbox" prop:checked=is_on on:change=toggle />
                "Notify me when something needs me"
            </label>
            {move || was_refused.get().then(|| view! { <Notice text=refusal.to_owned() /> })}
        </Section>
    }
}
