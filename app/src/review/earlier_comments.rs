//! The comments on earlier versions of a change, and whether what each was about has changed.

use api::{Comment, DraftEdit, EarlierComment, RunId};
use leptos::prelude::*;

use super::draft::ReviewDraft;
use crate::boxed::view;
use crate::control_flow::when;
use crate::load::load;
use crate::navigation::Navigation;
use crate::server_fns;
use crate::widgets::{Button, Command, CommandError};

#[component]
pub(super) fn EarlierComments(run: RunId, draft: ReviewDraft) -> impl IntoView {
    let nav = Navigation::current();
    let comments = load(None, move || server_fns::earlier_comments(nav.workspace(), run));
    let row = move |EarlierComment { run, comment, was_sent, line_text, line_now, has_changed }| {
        let (command, subject) = (Command::new(), if comment.line.is_some() { "line" } else { "file" });
        let fate = has_changed.map(|has_changed| match (has_changed, line_now) {
            (true, _) => format!("Its {subject} has changed"),
            (false, Some(now)) if Some(now) != comment.line => {
                format!("Its line is unchanged, and is now line {now}")
            }
            (false, _) => format!("Its {subject} is unchanged"),
        });
        let again = Comment { line: line_now, removed: false, keep_as_rule: false, ..comment.clone() };
        let add = move || draft.edit(command, DraftEdit::Add(again.clone()), move || comments.reload());
        view! {
            <li class="stack tight">
                <p class="prose">{comment.to_string()}</p>
                {line_text.map(|text| view! { <pre class="output">{text}</pre> })}
                <div class="actions">
                    <span class="tag" class:unchanged=has_changed == Some(false) hidden=fate.is_none()>{fate.clone()}</span>
                    <span class="muted origin">{format!("On {run}, and {}", if was_sent { "sent to the agent" } else { "never sent" })}</span>
                    <span hidden=move || !draft.is_open.get()><Button command on_press=add>"Add to this review"</Button></span>
                    <CommandError command />
                </div>
            </li>
        }
    };
    let card = move |all: Vec<EarlierComment>| {
        (!all.is_empty()).then(|| {
            view! {
                <section class="card stack" aria-label="Earlier comments">
                    <h3>"Earlier comments"</h3>
                    <ul class="stack">{all.into_iter().map(row).collect_view()}</ul>
                </section>
            }
        })
    };
    comments.view(move |all| when(move || all.get(), card))
}
