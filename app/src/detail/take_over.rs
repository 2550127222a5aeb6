//! A task that the person has taken over: where its worktree is, how to open it, and handing it back.

use api::{Action, ActionKind, RunId, TakeOver, TakenWorktree, TaskDetail, TaskId, TaskView, text};
use leptos::prelude::*;
use leptos_router::location::Url;

use crate::boxed::view;
use crate::control_flow::when;
use crate::drafts::TextDraft;
use crate::navigation::Navigation;
use crate::widgets::{
    ActionButton, Button, Command, CommandError, Confirmation, DraftBox, Output, warning_lines,
};
use crate::{browser, server_fns};

/// Each editor's name, and the scheme of the URLs that it opens.
const EDITORS: [(&str, &str); 3] = [("VS Code", "vscode"), ("Cursor", "cursor"), ("Zed", "zed")];

/// Among candidates it asks first, since only one is kept: `candidate`, or else the first.
#[component]
pub(crate) fn TakeButton(
    detail: Memo<TaskDetail>,
    #[prop(optional, into)] candidate: Signal<Option<RunId>>,
) -> impl IntoView {
    let (nav, command, is_open) = (Navigation::current(), Command::new(), RwSignal::new(false));
    let others = move || detail.read().task.candidates.len().saturating_sub(1);
    let kept =
        move || candidate.get().or_else(|| detail.read().task.candidates.iter().find_map(|it| it.run()));
    let take = move || {
        let action = Action { run_id: kept(), ..Action::new(ActionKind::Take, Some(detail.read().task.id)) };
        command.act(nav, action, move || is_open.set(false));
    };
    let press = move || if others() > 0 { is_open.set(true) } else { take() };
    let effect = move || {
        let kept = kept().map_or("the first candidate".to_owned(), |run| run.to_string());
        format!("You get the work of {kept}. This drops {}.", text::count(others(), "other candidate"))
    };
    view! {
        <Button command on_press=press>"Take over"</Button>
        <CommandError command />
        <Confirmation is_open label="Take over this one" command on_confirm=take>
            <h2>"Take over one candidate?"</h2>
            <p>{effect}</p>
        </Confirmation>
    }
}

#[component]
pub(crate) fn TakenOverCard(task: Memo<TaskView>) -> impl IntoView {
    let id = task.read_untracked().id;
    let card = move |taken| {
        view! { <section class="callout is-escalated stack" aria-label="Taken over"><h3>"It is yours"</h3><TakenOver id taken /></section> }
    };
    when(
        move || task.with(|task| task.take_over.clone().filter(|_| !task.state.is_final())),
        move |taken| taken.map(card),
    )
}

#[component]
pub(crate) fn TakenOver(id: TaskId, taken: TakeOver) -> impl IntoView {
    let Some(TakenWorktree { path, resume_command, warnings, .. }) = taken.worktree else {
        // Asking again waits for the same worktree, or makes it if the first request was cut off.
        return view! {
            <div class="actions">
                <p class="muted origin">"The agent is stopping, and the worktree is being set up."</p>
                <ActionButton action=Action::new(ActionKind::Take, Some(id)) label="Ask for it again" />
            </div>
        };
    };
    let in_url = Vec::from_iter(path.split('/').map(Url::escape)).join("/");
    let editor = |(name, scheme)| view! { <a class="button" href=format!("{scheme}://file{in_url}") rel="external">"Open in " {name}</a> };
    let resume = |command| view! { <p class="muted">"To go on with the agent's own session:"</p><Output text=command /> };
    view! {
        <Output text=path />
        <div class="actions">{EDITORS.map(editor).collect_view()}</div>
        {resume_command.map(resume)}
        {warning_lines(warnings)}
        <HandBack id />
    }
}

#[component]
fn HandBack(id: TaskId) -> impl IntoView {
    let (nav, command, note) =
        (Navigation::current(), Command::new(), TextDraft::new(format!("hand back {id}")));
    let hand_back = move || {
        let person = browser::read_stored(browser::PERSON_NAME);
        let action = Action { note: Some(note.get()), person, ..Action::new(ActionKind::HandBack, Some(id)) };
        command.announce(note.drop_after(server_fns::act(nav.workspace(), action)), || ());
    };
    view! {
        <label class="field">"What an agent should do next (optional)" <DraftBox draft=note rows=2 /></label>
        <div class="actions">
            <Button command primary=true on_press=hand_back>"Hand back"</Button>
            <p class="muted origin">"This commits the files as they are. With no note, they go straight to the gates."</p>
            <CommandError command />
        </div>
    }
}
