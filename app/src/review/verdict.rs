//! The verdict on a waiting change. The server refuses it unless this browser is unlocked.

use domain::api::{Comment, Review, Verdict};
use domain::{Error, Work, text};
use leptos::prelude::*;

use super::change::Notes;
use crate::live::Live;
use crate::load::when;
use crate::pin::{self, PinBox};
use crate::place::Place;
use crate::widgets::{Button, Command, Output, Refusal};
use crate::{api, browser};

#[component]
pub(super) fn VerdictBox(work: Work, notes: Notes) -> impl IntoView {
    let (live, state) = (Live::here(), pin::follow());
    let in_browser = Memo::new(move |_| live.project.read().review_in_browser);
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
            // Hidden rather than removed, so that a half-typed comment outlives the unlock.
            <div hidden=move || !is_unlocked.get()><VerdictForm work notes /></div>
            <p class="muted" hidden=is_unlocked>{explanation}</p>
            {when(move || in_browser.get(), move |in_browser| in_browser.then(|| view! { <PinBox state /> }))}
            <div hidden=is_unlocked><Output text=command /></div>
        </section>
    }
}

#[component]
fn VerdictForm(work: Work, notes: Notes) -> impl IntoView {
    let (live, place, command) = (Live::here(), Place::here(), Command::new());
    let [reviewer, summary] = [String::new(), String::new()].map(RwSignal::new);
    let work = StoredValue::new(work);
    Effect::new(move || reviewer.set(browser::recall("reviewer").unwrap_or_default()));
    let give = move |verdict| {
        move || {
            if reviewer.read().trim().is_empty() {
                let refusal = Error::bad_request("A verdict is recorded under a name. Type yours first.");
                return command.error.set(Some(refusal));
            }
            let Work { run, commit, .. } = work.get_value();
            let comments = vec![Comment { path: None, line: None, removed: false, text: summary.get() }];
            browser::remember("reviewer", &reviewer.read());
            let review = Review { task_id: run.task, commit, verdict, reviewer: reviewer.get(), comments };
            command.send(api::give_verdict(place.workspace(), review), move |outcome| {
                live.announce(outcome.message)
            });
        }
    };
    let included = move || {
        let count = Some(notes.get().comments.len()).filter(|&count| count > 0)?;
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
                <Refusal command />
            </div>
        </div>
    }
}
