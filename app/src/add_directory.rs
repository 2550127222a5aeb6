//! Adds a directory as a workspace, or makes a new project.

use api::{NewWorkspace, PathCheck, PathStatus};
use leptos::ev::SubmitEvent;
use leptos::html::Input;
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::load::load;
use crate::panel::Panel;
use crate::parts::parts;
use crate::pin::UnlockToAdd;
use crate::widgets::{Button, Command, CommandError, Confirmation, Glyph, Icon};
use crate::{browser, server_fns};

parts! {
    settings: add_directory(create: bool) => view! { <AddDirectory create /> };
}

#[component]
fn AddDirectory(create: bool) -> impl IntoView {
    let (command, input, path) = (Command::new(), NodeRef::<Input>::new(), RwSignal::new(String::new()));
    let (protected, pin) = (RwSignal::new(false), RwSignal::new(String::new()));
    // Picks up what was typed before the wasm loaded.
    Effect::new(move || input.get().into_iter().for_each(|input| path.set(input.value())));
    let checked = load(None, move || {
        let typed = path.get();
        async move { Ok((typed.clone(), server_fns::check_path(typed).await?)) }
    });
    let check = Memo::new(move |_| {
        checked
            .value
            .get()
            .filter(|(typed, _)| *typed == *path.read() && !typed.is_empty())
            .map(|(_, check)| check)
    });
    let needs_init =
        move || !create && check.get().is_some_and(|check| check.status == PathStatus::NotARepository);
    let add = move |init: bool| {
        let new = NewWorkspace {
            path: path.get(),
            protected: protected.get(),
            create,
            init,
            ..NewWorkspace::default()
        };
        let pin = Some(pin.get()).filter(|_| protected.get());
        command
            .send(server_fns::add_workspace(new, pin), |added| browser::go_to(&Panel::Now.href(&added.id)));
    };
    let is_confirming = RwSignal::new(false);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if needs_init() { is_confirming.set(true) } else { add(false) }
    };
    let completions = move || checked.value.get().map(|(_, check)| check.completions).unwrap_or_default();
    let (heading, other_href, other) = match create {
        true => ("Where should the new project go?", "/add", "Add an existing directory"),
        false => ("Which repository should agents work on?", "/create", "Create new project"),
    };
    view! {
        <main class="narrow stack">
            <UnlockToAdd />
            <form class="card stack" method="post" on:submit=submit>
                <a href="/" rel="external"><img src="/icon.svg" alt="SDLC Flow" width="32" height="32" /></a>
                <h1>{heading}</h1>
                <p class="muted" hidden=create>
                    "Agents work in copies of it, and your checkout stays as it is. "
                    "Add only a repository that you trust: its config and its tests will run on this machine."
                </p>
                <label class="field">
                    "Directory"
                    <input node_ref=input class="mono" list="directories"
                        placeholder="~/code/my-project" autofocus
                        autocomplete="off" spellcheck="false"
                        on:input=move |event| path.set(event_target_value(&event)) />
                </label>
                <datalist id="directories">
                    {when(completions, |all| all.into_iter().map(|path| view! {
                        <option value=path></option>
                    }).collect_view())}
                </datalist>
                <div class="feedback" role="status">
                    {when(move || check.get(), move |check| check.map(|check| feedback(check, create)))}
                </div>
                <label class="check">
                    <input type="checkbox" bind:checked=protected />"Protect it: every change needs the PIN"
                </label>
                <Show when=move || protected.get()>
                    <label class="field">
                        "PIN (the first one that you give sets it)"
                        <input type="password" required bind:value=pin />
                    </label>
                </Show>
                <div class="actions">
                    <Button command primary=true>
                        {move || match create {
                            true => "Create the project",
                            false if needs_init() => "Run git init and add",
                            false => "Add directory",
                        }}
                    </Button>
                    <a href=other_href>{other}</a>
                    <a href="/clone">"Clone from GitHub, GitLab or Gitea"</a>
                    <CommandError command />
                </div>
            </form>
            <Confirmation is_open=is_confirming label="Run git init" command on_confirm=move || add(true)>
                <h2>"Make " <code>{check.get_untracked().map(|check| check.resolved)}</code> " a git repository?"</h2>
                <p>"This runs " <code>"git init"</code> " there, and makes an empty first commit. None of its files is committed."</p>
            </Confirmation>
        </main>
    }
}

fn feedback(PathCheck { status, resolved, .. }: PathCheck, create: bool) -> impl IntoView {
    let (is_good, text) = match (status, create) {
        (PathStatus::Relative, _) => (false, "Start the path with / or ~.".to_owned()),
        (PathStatus::File, _) => (false, format!("{resolved} is a file.")),
        (PathStatus::AlreadyAdded, _) => (false, format!("{resolved} is already added.")),
        (PathStatus::Missing, false) => (false, format!("{resolved} does not exist.")),
        (PathStatus::Repository, false) => (true, format!("{resolved} is a git repository.")),
        (PathStatus::NotARepository, false) => {
            (false, format!("{resolved} is not a repository. It can become one; you then commit its files."))
        }
        (PathStatus::Missing, true) => {
            (true, format!("{resolved} will be made, with a first commit and a config."))
        }
        (PathStatus::Repository, true) => {
            (false, format!("{resolved} is a repository already. Add it instead."))
        }
        (PathStatus::NotARepository, true) => {
            (false, format!("{resolved} exists, and can be used only if it is empty."))
        }
    };
    view! {
        <p class="caution" class:good=is_good>
            <Icon glyph=if is_good { Glyph::CircleTick } else { Glyph::Warning } />{text}
        </p>
    }
}
