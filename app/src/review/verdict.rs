//! The verdict on a waiting change. The server refuses it unless this browser is unlocked.

use api::{Comment, Review, Verdict, Work, text};
use leptos::prelude::*;

use super::draft::ReviewDraft;
use super::reviewer::Reviewer;
use crate::boxed::view;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::snapshot::Snapshot;
use crate::widgets::{Button, Command, CommandError, Output};

#[component]
pub(super) fn VerdictBox(work: Work, draft: ReviewDraft) -> impl IntoView {
    let reviewer = Reviewer::new();
    let command = format!("sdlc review {} --commit {} --approve", work.run.task, work.commit.short());
    view! {
        <section class="card stack verdict" aria-label="Verdict">
            <h3>"Your verdict on " <code>{work.commit.short().to_owned()}</code></h3>
            // Hidden rather than removed, so that a half-typed comment survives when the unlock expires.
            <div hidden=move || !reviewer.is_unlocked.get()><VerdictForm work draft reviewer /></div>
            {reviewer.unlock()}
            <div hidden=reviewer.is_unlocked><Output text=command /></div>
        </section>
    }
}

#[component]
fn VerdictForm(work: Work, draft: ReviewDraft, reviewer: Reviewer) -> impl IntoView {
    let (snapshot, nav, command) = (Snapshot::current(), Navigation::current(), Command::new());
    let (summary, is_rule, work) =
        (RwSignal::new(String::new()), RwSignal::new(false), StoredValue::new(work));
    let give = move |verdict| {
        move || {
            let Some(reviewer) = reviewer.name_for(command) else { return };
            let Work { run, commit, .. } = work.get_value();
            let comments = vec![Comment { keep_as_rule: is_rule.get(), ..Comment::general(summary.get()) }];
            let review = Review { task_id: run.task, commit, verdict, reviewer, comments };
            command.send(server_fns::give_verdict(nav.workspace(), review), move |outcome| {
                snapshot.show_toast(outcome.message)
            });
        }
    };
    let included = move || {
        let count = Some(draft.get().comments.len()).filter(|&count| count > 0)?;
        Some(format!("A request for changes also sends {}.", text::count(count, "line comment")))
    };
    view! {
        <div class="stack">
            <label class="field">"Comment" <textarea rows="2" bind:value=summary></textarea></label>
            <label class="check"><input type="checkbox" bind:checked=is_rule />"Keep it as a standing rule for agents"</label>
            <p class="muted">{included}</p>
            <div class="actions pin">
                {reviewer.name_field()}
                <Button command primary=true on_press=give(Verdict::Approve)>"Approve"</Button>
                <Button command on_press=give(Verdict::Changes)>"Request changes"</Button>
                <Button command on_press=give(Verdict::Reject)>"Reject"</Button>
                <CommandError command />
            </div>
        </div>
    }
}
