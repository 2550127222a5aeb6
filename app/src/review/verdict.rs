//! The verdict on a waiting change. The server refuses it unless this browser is unlocked.

use api::{Comment, Error, Review, Verdict, Work, text};
use leptos::prelude::*;

use super::draft::ReviewDraft;
use crate::boxed::view;
use crate::control_flow::when;
use crate::navigation::Navigation;
use crate::pin::{self, PinBox};
use crate::snapshot::Snapshot;
use crate::widgets::{Button, Command, CommandError, Output};
use crate::{browser, server_fns};

#[component]
pub(super) fn VerdictBox(work: Work, draft: ReviewDraft) -> impl IntoView {
    let (snapshot, state) = (Snapshot::current(), pin::use_pin_state());
    let in_browser = Memo::new(move |_| snapshot.project.read().review_in_browser);
    let is_unlocked = Memo::new(move |_| {
        in_browser.get() && state.value.get().is_some_and(|pin| pin.unlocked_until.is_some())
    });
    let command = format!("sdlc review {} --commit {} --approve", work.run.task, work.commit.short());
    let explanation = move || match (in_browser.get(), state.value.get().is_none_or(|pin| pin.is_set)) {
        (false, _) => "This workspace takes verdicts only from the command line.",
        (true, true) => "Unlock with the PIN to give a verdict here, or use the command line.",
        (true, false) => "Set a PIN to give verdicts here, or use the command line.",
    };
    view! {
        <section class="card stack verdict" aria-label="Verdict">
            <h3>"Your verdict on " <code>{work.commit.short().to_owned()}</code></h3>
            // Hidden rather than removed, so that a half-typed comment survives when the unlock expires.
            <div hidden=move || !is_unlocked.get()><VerdictForm work draft /></div>
            <p class="muted" hidden=is_unlocked>{explanation}</p>
            {when(move || in_browser.get(), move |in_browser| in_browser.then(|| view! { <PinBox state /> }))}
            <div hidden=is_unlocked><Output text=command /></div>
        </section>
    }
}

#[component]
fn VerdictForm(work: Work, draft: ReviewDraft) -> impl IntoView {
    let (snapshot, nav, command) = (Snapshot::current(), Navigation::current(), Command::new());
    let [reviewer, summary] = [String::new(), String::new()].map(RwSignal::new);
    let work = StoredValue::new(work);
    Effect::new(move || reviewer.set(browser::read_stored("reviewer").unwrap_or_default()));
    let give = move |verdict| {
        move || {
            if reviewer.read().trim().is_empty() {
                let refusal = Error::bad_request("A verdict is recorded under a name. Type yours first.");
                return command.error.set(Some(refusal));
            }
            let Work { run, commit, .. } = work.get_value();
            let comments = vec![Comment { path: None, line: None, removed: false, text: summary.get() }];
            browser::store("reviewer", &reviewer.read());
            let review = Review { task_id: run.task, commit, verdict, reviewer: reviewer.get(), comments };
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
            <p class="muted">{included}</p>
            <div class="actions pin">
                <label class="field">"Your name" <input bind:value=reviewer autocomplete="name" /></label>
                <Button command primary=true on_press=give(Verdict::Approve)>"Approve"</Button>
                <Button command on_press=give(Verdict::Changes)>"Request changes"</Button>
                <Button command on_press=give(Verdict::Reject)>"Reject"</Button>
                <CommandError command />
            </div>
        </div>
    }
}
