//! Picks a repository on a forge, or takes any URL, and clones it as a workspace.

use api::{NewWorkspace, Repositories, Repository};
use gloo_timers::future::TimeoutFuture;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::boxed::view;
use crate::control_flow::each;
use crate::load::load;
use crate::panel::Panel;
use crate::parts::parts;
use crate::pin::UnlockToAdd;
use crate::widgets::{Button, Command, CommandError};
use crate::{browser, server_fns};

const TYPING_PAUSE_MS: u32 = 200;
const PROGRESS_POLL_MS: u32 = 400;

parts! {
    settings: clone_page() => view! { <ClonePage /> };
}

#[component]
fn ClonePage() -> impl IntoView {
    let command = Command::new();
    let [url, branch, into, progress] = [(); 4].map(|()| RwSignal::new(String::new()));
    let picked = RwSignal::new(None::<Repository>);
    Effect::new(move || {
        if let Some(repository) = picked.get() {
            url.set(repository.url);
            branch.set(repository.default_branch);
            into.set(format!("~/sdlc/{}", repository.name));
        }
    });
    let branches = load(None, move || {
        let picked = picked.get();
        async move {
            let Some(Repository { forge, name, .. }) = picked else { return Ok(Vec::new()) };
            Ok(server_fns::branches(forge, name).await?.branches)
        }
    });
    let option = |name: Memo<String>| view! { <option value=name></option> };

    let clone = move |event: SubmitEvent| {
        event.prevent_default();
        let typed =
            |text: RwSignal<String>| Some(text.read().trim().to_owned()).filter(|text| !text.is_empty());
        let path = typed(url).into_iter().chain(typed(branch)).collect::<Vec<_>>().join("#");
        let new = NewWorkspace { into: typed(into), clone: true, ..NewWorkspace::at(path.clone()) };
        command
            .send(server_fns::add_workspace(new, None), |added| browser::go_to(&Panel::Now.href(&added.id)));
        spawn_local(async move {
            while command.is_busy() {
                TimeoutFuture::new(PROGRESS_POLL_MS).await;
                progress.try_set(
                    server_fns::clone_progress(path.clone()).await.ok().flatten().unwrap_or_default(),
                );
            }
        });
    };
    view! {
        <main class="narrow stack">
            <UnlockToAdd />
            <form class="card stack" method="post" on:submit=clone>
                <a href="/" rel="external"><img src="/icon.svg" alt="SDLC Flow" width="32" height="32" /></a>
                <h1>"Which repository should be cloned?"</h1>
                <p class="muted">
                    "Clone only a repository that you trust: its config and its tests will run on this machine."
                </p>
                <Picker picked />
                <label class="field">"URL" <input class="mono" required placeholder="Or the path of a repository on this machine" bind:value=url /></label>
                <div class="fields">
                    <label class="field">
                        "Branch" <input list="branches" placeholder="The default" bind:value=branch />
                    </label>
                    <label class="field">
                        "Clone into" <input class="mono" placeholder="~/sdlc/OWNER/NAME" bind:value=into />
                    </label>
                </div>
                <datalist id="branches">
                    {each(move || branches.value.get().unwrap_or_default(), String::clone, option)}
                </datalist>
                <div class="actions">
                    <Button command primary=true>"Clone and add"</Button>
                    <a href="/add">"Add an existing directory"</a>
                    <CommandError command />
                </div>
                <p class="feedback muted mono" role="status">{progress}</p>
            </form>
        </main>
    }
}

#[component]
fn Picker(picked: RwSignal<Option<Repository>>) -> impl IntoView {
    let search = RwSignal::new(String::new());
    let typed = move |event| {
        let (input, text) = (event_target::<web_sys::HtmlInputElement>(&event), event_target_value(&event));
        spawn_local(async move {
            TimeoutFuture::new(TYPING_PAUSE_MS).await;
            if input.value() == text {
                search.try_set(text);
            }
        });
    };
    let found = load(None, move || server_fns::repositories(search.get()));
    let has_several_forges = move || {
        found
            .value
            .read()
            .as_ref()
            .is_some_and(|it| it.repositories.windows(2).any(|two| two[0].forge != two[1].forge))
    };
    let row = move |repository: Memo<Repository>| {
        let Repository { forge, name, is_private, .. } = repository.get();
        let is_picked = move || (picked.get() == Some(repository.get())).then_some("true");
        let pick = move |_| picked.set(Some(repository.get()));
        view! {
            <li>
                <button type="button" class="task-row" aria-current=is_picked on:click=pick>
                    <span class="title">{name}</span>
                    {move || has_several_forges().then(|| view! { <span class="muted">{forge.clone()}</span> })}
                    {is_private.then(|| view! { <span class="tag">"Private"</span> })}
                </button>
            </li>
        }
    };
    let list = move |found: Memo<Repositories>| {
        view! {
            <label class="field">
                "Search your repositories" <input type="search" on:input=typed />
            </label>
            <ul class="rows picker" aria-label="Repositories" data-empty="None matches.">
                {each(move || found.get().repositories, |it| it.url.clone(), row)}
            </ul>
        }
    };
    found.view(list)
}
