//! The verdict on a waiting change. The server refuses it unless this browser is unlocked.

use super::commit_message;
use crate::drafts::Drafts;
use api::{Comment, DraftEdit, Review, Verdict, Work, text};
use leptos::prelude::*;

use super::comment_draft::CommentDraft;
use super::draft::ReviewDraft;
use super::reviewer::Reviewer;
use super::typed_lines::Line;
use crate::boxed::view;
use crate::control_flow::each;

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
            <OpenEdits draft />
            <div hidden=move || !reviewer.is_unlocked.get()><VerdictForm draft reviewer /></div>
            {reviewer.unlock()}
            <div hidden=reviewer.is_unlocked><Output text=command /></div>
        </section>
    }
}

#[component]
fn VerdictForm(draft: ReviewDraft, reviewer: Reviewer) -> impl IntoView {
    let (nav, command, drafts) = (Navigation::current(), Command::new(), Drafts::current());
    let summary = CommentDraft::new(&format!("verdict {}", draft.subject.read_value()));
    let give = move |verdict| {
        move || {
            let Some(reviewer) = reviewer.name_for(command) else { return };
            let Work { run, commit, .. } = draft.work.get_value();
            let (mut comments, mut sent) = (vec![summary.general()], Vec::from(summary.keys()));
            for line in written_comments(draft).iter().filter(|_| verdict == Verdict::Changes) {
                comments.push(draft.comment_at(line).on(line, run));
                sent.extend(draft.comment_at(line).keys());
            }
            let message_key = commit_message::key(&draft.subject.read_value());
            let commit_message = drafts.get(&message_key).filter(|_| verdict == Verdict::Approve);
            sent.extend(commit_message.as_ref().map(|_| message_key));
            let review = Review { task_id: run.task, commit, verdict, reviewer, comments, commit_message };
            command
                .announce(drafts.drop_after(sent, server_fns::give_verdict(nav.workspace(), review)), || ());
        }
    };
    let message = summary.message;
    let disabled = Memo::new(move |_| {
        let at_lines = draft.comments.lines.get().into_iter().map(|line| draft.comment_at(&line).message);
        at_lines.chain([message]).any(|message| message.is_busy().get())
    });
    let cannot_approve = Signal::derive(move || disabled.get() || !changed_lines(draft).is_empty());
    view! {
        <div class="stack">
            <Attachable message><label class="field">"Comment" <DraftBox draft=message.text rows=2 /></label></Attachable>
            {summary.rule_box("Keep it as a standing rule for agents")}
            <div class="actions pin">
                {reviewer.name_field()}
                <Button command primary=true disabled=cannot_approve on_press=give(Verdict::Approve)>"Approve"</Button>
                <Button command disabled on_press=give(Verdict::Changes)>"Request changes"</Button>
                <Button command disabled on_press=give(Verdict::Reject)>"Reject"</Button>
                <CommandError command />
            </div>
        </div>
    }
}

fn written_comments(draft: ReviewDraft) -> Vec<Line> {
    draft.comments.lines.get().into_iter().filter(|line| !draft.comment_at(line).message.is_blank()).collect()
}

fn changed_lines(draft: ReviewDraft) -> Vec<Line> {
    draft.edits.lines.get().into_iter().filter(|line| draft.edits.text(line) != line.text).collect()
}

fn row(text: Signal<String>, remove: Callback<()>, command: Command) -> AnyView {
    view! {
        <li class="actions">
            <p class="prose origin">{text}</p>
            <Button command on_press=remove>"Leave out"</Button>
            <CommandError command />
        </li>
    }
}

/// An approval would leave these behind. Their lines may be in a closed file, or no longer in the diff.
#[component]
fn OpenEdits(draft: ReviewDraft) -> impl IntoView {
    let edit = move |line: Memo<Line>| {
        let text =
            move || line.with(|line| format!("{}:{}: {}", line.path, line.number, draft.edits.text(line)));
        row(Signal::derive(text), (move || draft.edits.discard(&line.get())).into(), Command::new())
    };
    view! {
        <div class="stack tight" hidden=move || changed_lines(draft).is_empty()>
            <p class="caution">"These edits are not committed. Commit them or leave them out before you approve."</p>
            <ul class="plain">{each(move || changed_lines(draft), Line::clone, edit)}</ul>
        </div>
    }
}

/// Every line comment, saved or only typed. Its line may be in a closed file, or no longer in the diff.
#[component]
fn CommentsToSend(draft: ReviewDraft) -> impl IntoView {
    let saved = move |comment: Memo<Comment>| {
        let command = Command::new();
        let remove = move || draft.edit(command, DraftEdit::Remove(comment.get()), || ());
        row(comment.get().to_string().into(), remove.into(), command)
    };
    let typed = move |line: Memo<Line>| {
        let comment = draft.comment_at(&line.read());
        let text = Signal::derive(move || comment.on(&line.read(), draft.run()).to_string());
        row(text, (move || comment.discard()).into(), Command::new())
    };
    let count = move || draft.get().comments.len() + written_comments(draft).len();
    view! {
        <div class="stack tight" hidden=move || count() == 0>
            <p class="muted">{move || format!("A request for changes also sends {}.", text::count(count(), "line comment"))}</p>
            <ul class="plain">
                {each(move || draft.get().comments, Comment::to_string, saved)}
                {each(move || written_comments(draft), Line::clone, typed)}
            </ul>
        </div>
    }
}
