//! The New task panel, which resumes or starts a conversation and shows it.

use api::Conversation;
use leptos::prelude::*;

use super::chat::Chat;
use super::session::Session;
use super::spec::{Checklist, Summary};
use crate::boxed::view;
use crate::control_flow::when;
use crate::load::load;
use crate::navigation::Navigation;
use crate::panel::Panel;
use crate::server_fns::ApiResult;
use crate::snapshot::Snapshot;
use crate::widgets::{Button, Command, CommandError, EmptyState, Glyph};
use crate::{browser, pin, server_fns};

#[component]
pub(crate) fn PlannerPanel() -> impl IntoView {
    let (snapshot, nav) = (Snapshot::current(), Navigation::current());
    let pin = pin::use_pin_state();
    let is_locked = move || {
        snapshot.project.read().protected && pin.value.get().is_none_or(|pin| pin.unlocked_until.is_none())
    };
    let body = move |(session, is_locked): (Option<String>, bool)| match session {
        Some(id) => {
            let loaded = load(None, move || server_fns::conversation(id.clone()));
            loaded.view(move |conversation| {
                let session = Session::new(conversation, loaded);
                view! { <ConversationView session /> }
            })
        }
        None if is_locked => view! {
            <EmptyState glyph=Glyph::Lock title="This workspace is protected">
                "Unlock it above to plan a task."
            </EmptyState>
        },
        None => view! { <ResumeOrStart /> },
    };
    let state = move || {
        let session = nav.param::<String>("session");
        let waits = session.is_none() && is_locked();
        (session, waits)
    };
    view! { <div class="planner stack">{when(state, body)}</div> }
}

fn storage_key(nav: Navigation) -> String {
    format!("conversation {}", nav.workspace())
}

fn show(nav: Navigation, conversation: &Conversation) {
    browser::store(&storage_key(nav), &conversation.session_id);
    nav.replace(format!("{}?session={}", nav.href(Panel::Plan), conversation.session_id));
}

/// Resumes this browser's unfinished conversation, or starts one.
#[component]
fn ResumeOrStart() -> impl IntoView {
    async fn resume_or_open(workspace: String, last: Option<String>) -> ApiResult<Conversation> {
        if let Some(id) = last
            && let Ok(conversation @ Conversation { task_id: None, .. }) = server_fns::conversation(id).await
        {
            return Ok(conversation);
        }
        server_fns::open_conversation(workspace).await
    }
    let nav = Navigation::current();
    let opened = load(None, move || resume_or_open(nav.workspace(), browser::read_stored(&storage_key(nav))));
    Effect::new(move || opened.value.read().iter().for_each(|conversation| show(nav, conversation)));
    opened.view(|_| ())
}

#[component]
fn ConversationView(session: Session) -> impl IntoView {
    let (nav, command) = (Navigation::current(), Command::new());
    let start_over =
        move || command.send(server_fns::open_conversation(nav.workspace()), move |new| show(nav, &new));
    let body = move |submitted: Option<api::TaskId>| match submitted {
        Some(id) => view! {
            <EmptyState glyph=Glyph::CircleTick title="This conversation is submitted">
                <a href=nav.task_href(id)>"Open " {id.to_string()}</a>
            </EmptyState>
        },
        None => view! {
            <div class="planner-body">
                <div class="stack"><Chat session /><Summary session /></div>
                <Checklist session />
            </div>
        },
    };
    view! {
        <div class="actions">
            <h1 class="origin">"New task"</h1>
            <Button command on_press=start_over>"Start over"</Button>
            <CommandError command />
        </div>
        {when(move || session.conversation.read().task_id, body)}
    }
}
