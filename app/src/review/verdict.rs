//! The verdict on a waiting change. The server refuses it unless this browser is unlocked.

use api::{Comment, DraftEdit, Review, Verdict, Work, text};
use leptos::prelude::*;

use super::draft::ReviewDraft;
use super::line_comments::Line;
use super::reviewer::Reviewer;
use crate::boxed::view;
use crate::control_flow::each;
use crate::drafts::MessageDraft;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::widgets::{Attachable, Button, Command, CommandError, DraftBox, Output};

/// `candidate` is the profile that wrote the change, if it is one of several.
#[component]
pub(super) fn VerdictBox(draft: ReviewDraft, candidate: Option<String>) -> impl IntoView {
    let (reviewer, Work { run, commit, .. }) = (Reviewer::new(), draft.work.get_value());
    let command = format!("sdlc review {} --commit {} --approve", run.task, commit.short());
    let effect = candidate.map(|profile| {
        format!(
            "This is the candidate {run}, by {profile}. Approve picks it, and Reject drops only this one."
        )
    });
    view! {
        <section class="card stack verdict" aria-label="Verdict">
            <h3>"Your verdict on " <code>{commit.short().to_owned()}</code></h3>
            <p>{effect}</p>
            <CommentsToSend draft />
            <div hidden=move || !reviewer.is_unlocked.get()><VerdictForm draft reviewer /></div>
            {reviewer.unlock()}
            <div hidden=reviewer.is_unlocked><Output text=command /></div>
        </section>
    }
}

#[component]
fn VerdictForm(draft: ReviewDraft, reviewer: Reviewer) -> impl IntoView {
    let (nav, command, is_rule) = (Navigation::current(), Command::new(), RwSignal::new(false));
    let summary = MessageDraft::new(&format!("verdict {}", draft.subject.read_value()));
    let give = move |verdict| {
        move || {
            let Some(reviewer) = reviewer.name_for(command) else { return };
            let (Work { run, commit, .. }, attachments) = (draft.work.get_value(), summary.attachments());
            let mut comments = vec![Comment {
                keep_as_rule: is_rule.get(),
                attachments,
                ..Comment::general(summary.text.get())
            }];
            let mut sent = vec![summary];
            for line in draft.typed.lines.get().iter().filter(|_| verdict == Verdict::Changes) {
                comments.push(line.comment(*sent.push_mut(draft.typed.draft(line))));
            }
            let review = Review { task_id: run.task, commit, verdict, reviewer, comments };
            let keys = sent.iter().flat_map(|message| [message.text.key(), message.files.key()]).collect();
            command.announce(
                summary.text.drafts.drop_after(keys, server_fns::give_verdict(nav.workspace(), review)),
                || (),
            );
        }
    };
    let disabled = summary.is_uploading();
    view! {
        <div class="stack">
            <Attachable message=summary><label class="field">"Comment" <DraftBox draft=summary.text rows=2 /></label></Attachable>
            <label class="check"><input type="checkbox" bind:checked=is_rule />"Keep it as a standing rule for agents"</label>
            <div class="actions pin">
                {reviewer.name_field()}
                <Button command primary=true disabled on_press=give(Verdict::Approve)>"Approve"</Button>
                <Button command disabled on_press=give(Verdict::Changes)>"Request changes"</Button>
                <Button command disabled on_press=give(Verdict::Reject)>"Reject"</Button>
                <CommandError command />
            </div>
        </div>
    }
}

/// Every line comment, saved or only typed. Its line may be in a closed file, or no longer in the diff.
#[component]
fn CommentsToSend(draft: ReviewDraft) -> impl IntoView {
    let row = |text: Signal<String>, remove: Callback<()>, command| {
        view! {
            <li class="actions">
                <p class="prose origin">{text}</p>
                <Button command on_press=remove>"Leave out"</Button>
                <CommandError command />
            </li>
        }
    };
    let saved = move |comment: Memo<Comment>| {
        let command = Command::new();
        let remove = move || draft.edit(command, DraftEdit::Remove(comment.get()), || ());
        row(comment.get().to_string().into(), remove.into(), command)
    };
    let typed = move |line: Memo<Line>| {
        let message = draft.typed.draft(&line.read());
        let text = Signal::derive(move || line.read().comment(message).to_string());
        row(text, (move || message.discard()).into(), Command::new())
    };
    let count = move || draft.get().comments.len() + draft.typed.lines.read().len();
    view! {
        <div class="stack tight" hidden=move || count() == 0>
            <p class="muted">{move || format!("A request for changes also sends {}.", text::count(count(), "line comment"))}</p>
            <ul class="plain">
                {each(move || draft.get().comments, Comment::to_string, saved)}
                {each(move || draft.typed.lines.get(), Line::clone, typed)}
            </ul>
        </div>
    }
}
