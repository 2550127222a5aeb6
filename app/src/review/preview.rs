//! The project's own app, run on a change and shown beside its diff.

use api::{
    Action, ActionKind, ErrorCode, Preview, PreviewQuery, PreviewStatus, RunId, SetupAnswer, preview_url,
};
use futures::FutureExt;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::boxed::view;
use crate::browser;
use crate::control_flow::when;
use crate::detail::action_label;
use crate::drafts::TextDraft;
use crate::load::{Loaded, load};
use crate::navigation::Navigation;
use crate::server_fns::{self, ApiResult};
use crate::widgets::{
    ActionButton, Button, Command, CommandError, DraftBox, Glyph, Icon, inline_code, warning_lines,
};

const POLL: std::time::Duration = std::time::Duration::from_secs(1);
const PROPOSED: &str = "proposed";

/// The preview that the URL's `preview` names: `proposed`, a task, or one candidate's run.
pub(super) fn open_preview(nav: Navigation) -> Option<PreviewQuery> {
    let run = nav.param::<RunId>("preview");
    let task = run.map(|run| run.task).or(nav.param("preview"));
    (task.is_some() || nav.param::<String>("preview")? == PROPOSED).then_some(PreviewQuery { task, run })
}

fn name_of(PreviewQuery { task, run }: PreviewQuery) -> String {
    run.map(|run| run.to_string()).or(task.map(|task| task.to_string())).unwrap_or(PROPOSED.to_owned())
}

/// Does nothing while no command is set. The pane says so, and shows why an app did not start.
async fn start(workspace: String, query: PreviewQuery) -> ApiResult<()> {
    if server_fns::preview(workspace.clone(), query).await?.command.is_none() {
        return Ok(());
    }
    match server_fns::act(
        workspace,
        Action { run_id: query.run, ..Action::new(ActionKind::Preview, query.task) },
    )
    .await
    {
        Err(error) if error.0.code != ErrorCode::Refused => Err(error),
        _ => Ok(()),
    }
}

#[component]
pub(super) fn PreviewButton(#[prop(into)] query: Signal<PreviewQuery>, label: &'static str) -> impl IntoView {
    let (nav, command) = (Navigation::current(), Command::new());
    let open = move || {
        let query = query.get();
        nav.go(nav.with([("preview", Some(name_of(query)))]));
        command.send(start(nav.workspace(), query), drop);
    };
    view! { <Button command on_press=open>{label}</Button><CommandError command /> }
}

#[component]
pub(super) fn PreviewPane(query: PreviewQuery) -> impl IntoView {
    let nav = Navigation::current();
    let loaded = load(None, move || server_fns::preview(nav.workspace(), query));
    // Proposing a command reads the whole tree, so that is not repeated.
    let poll = move || {
        if loaded
            .value
            .try_get_untracked()
            .flatten()
            .is_some_and(|preview: Preview| preview.command.is_some())
        {
            loaded.reload();
        }
    };
    Effect::new(move || {
        let timer = set_interval_with_handle(poll, POLL);
        on_cleanup(move || timer.into_iter().for_each(|timer| timer.clear()));
    });
    let body = move |preview: Memo<Preview>| {
        when(
            move || preview.read().command.is_some(),
            move |has_command| match has_command {
                true => view! { <RunningApp query preview /> },
                false => view! { <Proposal query loaded proposed=preview.get().proposed_command /> },
            },
        )
    };
    let name = if query.task.is_some() { name_of(query) } else { "sdlc/proposed".to_owned() };
    view! {
        <section class="card stack preview" aria-label="Preview">
            <div class="section-head">
                <h2>"Preview of " {name}</h2>
                <a class="quiet" href=move || nav.with([("preview", None)]) aria-label="Close the preview" data-noscroll>
                    <Icon glyph=Glyph::Cross />
                </a>
            </div>
            {loaded.view(body)}
        </section>
    }
}

#[component]
fn Proposal(query: PreviewQuery, loaded: Loaded<Preview>, proposed: Option<String>) -> impl IntoView {
    let (nav, command) = (Navigation::current(), Command::new());
    let origin = if proposed.is_some() { "This one was detected." } else { "None was detected." };
    let draft = TextDraft::over("preview command", proposed.unwrap_or_default());
    let save = move || {
        let request = server_fns::answer_setup(nav.workspace(), SetupAnswer::UsePreviewCommand(draft.get()));
        command.send(draft.drop_after(request), move |()| {
            loaded.reload();
            // The pane follows it from here, and this form is gone.
            spawn_local(start(nav.workspace(), query).map(drop));
        });
    };
    view! {
        <p class="muted">"A preview needs the command that serves the app on " <code>"$SDLC_PORT"</code> ". " {origin}</p>
        <label class="field">"Command" <DraftBox draft attr:class="mono" attr:spellcheck="false" /></label>
        <div class="actions">
            <Button command primary=true on_press=save>"Save it and start"</Button>
            <CommandError command />
        </div>
    }
}

#[component]
fn RunningApp(query: PreviewQuery, preview: Memo<Preview>) -> impl IntoView {
    let (nav, command, host) = (Navigation::current(), Command::new(), browser::host_name());
    let is_local = ["localhost", "127.0.0.1"].contains(&&*host);
    let is_alive = move || matches!(preview.read().status, PreviewStatus::Starting | PreviewStatus::Running);
    let is_outdated = move || is_alive() && !preview.read().is_current;
    let frame = move |port: u16| {
        let url = preview_url(&host, port);
        let forward = (!is_local).then(|| format!("It listens only on the server's own machine. Forward its port: `ssh -L {port}:localhost:{port} {host}`"));
        view! {
            {warning_lines(Vec::from_iter(forward))}
            <iframe title="The app" src=url.clone() sandbox="allow-scripts allow-same-origin allow-forms allow-modals"></iframe>
            <a href=url target="_blank" rel="external noopener noreferrer">"Open it in a tab"</a>
        }
    };
    let status = move || match preview.get() {
        _ if is_outdated() => {
            "This is another version of the change, or of the command, than the latest.".to_owned()
        }
        Preview { status: PreviewStatus::Running, commit: Some(commit), .. } => {
            format!("Running {}.", commit.short())
        }
        Preview { status: PreviewStatus::Starting, note: None, .. } => "Starting.".to_owned(),
        Preview { note, .. } => note.unwrap_or("It is not running.".to_owned()),
    };
    let needs_attention = move || is_outdated() || preview.read().status == PreviewStatus::Failed;
    view! {
        <div class="actions">
            <p class="origin" class:warned=needs_attention role="status">{when(status, |text| inline_code(&text))}</p>
            <span hidden=move || is_alive() && !is_outdated()>
                <Button command on_press=move || command.send(start(nav.workspace(), query), drop)>"Start the latest"</Button>
            </span>
            <span hidden=move || !is_alive()>
                <ActionButton action=Action::new(ActionKind::StopPreview, query.task) label=action_label(ActionKind::StopPreview) />
            </span>
            <CommandError command />
        </div>
        {when(move || preview.read().port, move |port| port.map(&frame))}
        <div class="output from-end" role="group" aria-label="The preview's log" tabindex="0" hidden=move || preview.read().log.is_empty()>
            <pre>{move || preview.read().log.clone()}</pre>
        </div>
    }
}
