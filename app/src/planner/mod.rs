//! New task: a chat with the Planner, beside the checklist and the spec that it fills.

mod chat;
mod spec;

use domain::api::{Conversation, SpecEdit, Turn};
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;

use self::chat::Chat;
use self::spec::{Checklist, Summary};
use crate::api::{self, Answer};
use crate::live::Live;
use crate::load::{Loaded, load, when};
use crate::place::{Panel, Place};
use crate::widgets::{Button, Command, Empty, Glyph, Refusal};
use crate::{browser, pin};

/// One open conversation, shared by its parts.
#[derive(Clone, Copy)]
struct Talk {
    now: Memo<Conversation>,
    loaded: Loaded<Conversation>,
    /// Edits by hand that the server has not confirmed yet.
    unsaved: StoredValue<u32>,
    edits: Command,
}

impl Talk {
    fn id(self) -> String {
        self.now.read_untracked().session_id.clone()
    }

    fn edit(self, fields: SpecEdit) {
        let request = api::planner_turn(self.id(), Turn { message: None, fields: Some(fields) });
        self.unsaved.update_value(|count| *count += 1);
        spawn_local(async move {
            let answer = request.await;
            if self.unsaved.try_update_value(|count| *count -= 1).is_some() {
                self.edits
                    .error
                    .set(answer.map(|now| self.loaded.value.set(Some(now))).err().map(|refused| refused.0));
            }
        });
    }

    /// Leaving a field for a button saves the field, and that must arrive first.
    async fn after_edits<T>(self, request: impl Future<Output = T>) -> T {
        while self.unsaved.try_get_value().is_some_and(|count| count > 0) {
            TimeoutFuture::new(20).await;
        }
        request.await
    }
}

#[component]
pub(crate) fn PlannerPanel() -> impl IntoView {
    let (live, place) = (Live::here(), Place::here());
    let pin = pin::follow();
    let is_locked = move || {
        live.project.read().protected && pin.value.get().is_none_or(|pin| pin.unlocked_until.is_none())
    };
    let body =
        move |(session, is_locked): (Option<String>, bool)| match session {
            Some(id) => {
                let loaded = load(None, move || api::conversation(id.clone()));
                loaded.view(move |now| view! {
                <Talking talk=Talk { now, loaded, unsaved: StoredValue::new(0), edits: Command::new() } />
            })
            }
            None if is_locked => view! {
                <Empty glyph=Glyph::Lock title="This workspace is protected">
                    "Unlock it above to plan a task."
                </Empty>
            }
            .into_any(),
            None => view! { <Opening /> }.into_any(),
        };
    let state = move || {
        let session = place.param::<String>("session");
        let waits = session.is_none() && is_locked();
        (session, waits)
    };
    view! { <div class="planner stack">{when(state, body)}</div> }
}

fn memory_key(place: Place) -> String {
    format!("conversation {}", place.workspace())
}

fn show(place: Place, conversation: &Conversation) {
    browser::remember(&memory_key(place), &conversation.session_id);
    place.replace(format!("{}?session={}", place.href(Panel::Plan), conversation.session_id));
}

/// Goes on with this browser's unfinished conversation, or starts one.
#[component]
fn Opening() -> impl IntoView {
    async fn resume_or_open(workspace: String, last: Option<String>) -> Answer<Conversation> {
        if let Some(id) = last
            && let Ok(conversation @ Conversation { task_id: None, .. }) = api::conversation(id).await
        {
            return Ok(conversation);
        }
        api::open_conversation(workspace).await
    }
    let place = Place::here();
    let opened = load(None, move || resume_or_open(place.workspace(), browser::recall(&memory_key(place))));
    Effect::new(move || opened.value.read().iter().for_each(|conversation| show(place, conversation)));
    opened.view(|_| ())
}

#[component]
fn Talking(talk: Talk) -> impl IntoView {
    let (place, command) = (Place::here(), Command::new());
    let start_over =
        move || command.send(api::open_conversation(place.workspace()), move |new| show(place, &new));
    let body = move |submitted: Option<domain::TaskId>| match submitted {
        Some(id) => view! {
            <Empty glyph=Glyph::CircleTick title="This conversation is submitted">
                <a href=place.task_href(id)>"Open " {id.to_string()}</a>
            </Empty>
        }
        .into_any(),
        None => view! {
            <div class="planner-body">
                <div class="stack"><Chat talk /><Summary talk /></div>
                <Checklist talk />
            </div>
        }
        .into_any(),
    };
    view! {
        <div class="actions">
            <h1 class="origin">"New task"</h1>
            <Button command on_press=start_over>"Start over"</Button>
            <Refusal command />
        </div>
        {when(move || talk.now.read().task_id, body)}
    }
}
