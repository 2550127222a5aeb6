//! The goal box, which starts one worker directly.

use api::Goal;
use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::load::load;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::snapshot::Snapshot;
use crate::widgets::{Button, Command, CommandError, Glyph, Icon, warning_lines};

pub(crate) const GOAL_BOX: &str = "goal";

#[component]
pub(super) fn GoalBox() -> impl IntoView {
    let (snapshot, nav, command) = (Snapshot::current(), Navigation::current(), Command::new());
    // The element keeps the text, so that what was typed before the wasm loaded is not lost.
    let text = NodeRef::<Textarea>::new();
    let tip = Memo::new(move |_| snapshot.project.read().integration_commit.clone());
    let start = load(None, move || {
        tip.with(|_| ());
        server_fns::starting_point(nav.workspace())
    });
    let profiles = RwSignal::new(String::new());
    let send = move || {
        let Some(text) = text.get_untracked() else { return };
        let candidates =
            profiles.read().split([',', ' ']).filter(|name| !name.is_empty()).map(str::to_owned).collect();
        command.send(
            server_fns::start_goal(
                nav.workspace(),
                Goal { goal: text.value(), candidates, ..Goal::default() },
            ),
            move |launched| {
                text.set_value("");
                snapshot.show_toast(format!("Started {}.", launched.task_id));
            },
        );
    };
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
            send();
        }
    };
    view! {
        <section class="card stack goal">
            <h2><label for=GOAL_BOX>"What should be built next?"</label></h2>
            <textarea
                id=GOAL_BOX
                node_ref=text
                rows="3"
                placeholder="Describe one change, and how to tell that it works"
                on:keydown=on_key
                on:focus=move |_| start.reload()
            ></textarea>
            {when(move || start.value.get().map(|start| start.warnings).unwrap_or_default(), warning_lines)}
            <details>
                <summary class="muted"><Icon glyph=Glyph::Chevron />"Try several agents"</summary>
                <label class="field">
                    "Two to five profiles. Each tries the goal, and you pick one result."
                    <input placeholder="claude, codex" bind:value=profiles />
                </label>
            </details>
            <div class="actions">
                <p class="muted origin">
                    "Starts from " <code>{move || tip.read().short().to_owned()}</code> " "
                    {move || start.value.get().map(|start| start.subject)}
                </p>
                <Button command primary=true on_press=send>"Start"</Button>
                <CommandError command />
            </div>
        </section>
    }
}
