//! The goal box, which starts one worker directly.

use api::Goal;
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use crate::boxed::view;
use crate::control_flow::when;
use crate::drafts::{MessageDraft, TextDraft};
use crate::load::load;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::snapshot::Snapshot;
use crate::widgets::{
    Attachable, BasePicker, Button, Command, CommandError, DraftBox, Glyph, Icon, warning_lines,
};

pub(crate) const GOAL_BOX: &str = "goal";

#[component]
pub(super) fn GoalBox() -> impl IntoView {
    let (snapshot, nav, command) = (Snapshot::current(), Navigation::current(), Command::new());
    let goal = MessageDraft::new("goal");
    let is_busy = goal.is_busy();
    let tip = Memo::new(move |_| snapshot.project.read().integration_commit.clone());
    let base = TextDraft::new("goal's base branch");
    let start = load(None, move || {
        tip.with(|_| ());
        server_fns::starting_point(nav.workspace(), base.get())
    });
    let profiles = TextDraft::new("goal's candidates");
    // Once it has opened, it stays open while the field is emptied.
    let has_candidates =
        Memo::new(move |had: Option<&bool>| !profiles.get().is_empty() || had == Some(&true));
    let send = move || {
        let candidates =
            profiles.get().split([',', ' ']).filter(|name| !name.is_empty()).map(str::to_owned).collect();
        let request = Goal {
            goal: goal.text.get(),
            candidates,
            attachments: goal.attachments(),
            base_branch: base.typed(),
            ..Goal::default()
        };
        command.send(goal.drop_after(server_fns::start_goal(nav.workspace(), request)), move |launched| {
            snapshot.show_toast(match snapshot.project.read().paused {
                true => format!("Added {}. Work is paused, so it starts once you resume.", launched.task_id),
                false => format!("Started {}.", launched.task_id),
            });
        });
    };
    let others =
        Signal::derive(move || start.value.get().map(|start| start.other_branches).unwrap_or_default());
    let commit = move || start.value.get().map_or_else(|| tip.get(), |start| start.commit).short().to_owned();
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) && !is_busy.get() {
            send();
        }
    };
    view! {
        <section class="card stack goal">
            <h2><label for=GOAL_BOX>"What should be built next?"</label></h2>
            <Attachable message=goal>
                <DraftBox draft=goal.text rows=3 attr:id=GOAL_BOX on:keydown=on_key on:focus=move |_| start.reload()
                    attr:placeholder="Describe one change, and how to tell that it works" />
            </Attachable>
            {when(move || start.value.get().map(|start| start.warnings).unwrap_or_default(), warning_lines)}
            <details open=move || has_candidates.get()>
                <summary class="muted"><Icon glyph=Glyph::Chevron />"Try several agents"</summary>
                <label class="field">
                    "Two to five profiles. Each tries the goal, and you pick one result."
                    <DraftBox draft=profiles attr:placeholder="claude, codex" />
                </label>
            </details>
            <div class="actions">
                <BasePicker picked=base others />
                <p class="muted origin">
                    "Starts from " <code>{commit}</code> " "
                    {move || start.value.get().map(|start| start.subject)}
                </p>
                <Button command primary=true disabled=is_busy on_press=send>"Start"</Button>
                <CommandError command />
            </div>
        </section>
    }
}
